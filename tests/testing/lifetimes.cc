// Tests whose Npu does not end inside them. With $MISTAKE, each frees its buffer twice.
#include <cstdlib>
#include <memory>
#include <string>

#include "fakenpu/testing.h"

namespace {

std::string Variable(const char* name) { return std::getenv(name) != nullptr ? std::getenv(name) : ""; }

std::unique_ptr<fakenpu::Npu> NpuIf(const std::string& where) {
  return Variable("WHERE") == where ? std::make_unique<fakenpu::Npu>(Variable("SCENARIO")) : nullptr;
}

const auto kGlobal = NpuIf("global");

TEST(Buffer, IsFreed) {
  static const auto kLocal = NpuIf("static");
  [[maybe_unused]] static const auto* volatile const kNeverDeleted = NpuIf("never-deleted").release();
  const auto exiting = NpuIf("exit");
  void* memory = nullptr;
  aclrtSetDevice(0);
  aclrtMalloc(&memory, 64, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtFree(memory);
  if (!Variable("MISTAKE").empty()) aclrtFree(memory);
  if (exiting != nullptr) std::exit(0);
}

}  // namespace

int main(int count, char** words) {
  testing::InitGoogleTest(&count, words);
  const auto around = NpuIf("main");
  return RUN_ALL_TESTS();
}
