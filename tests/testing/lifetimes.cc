// Tests whose Npu does not end inside them. With $MISTAKE, each frees its buffer twice.
#include <sys/wait.h>
#include <unistd.h>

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
  const auto exiting_in_a_task = NpuIf("exit-in-a-task");
  void* memory = nullptr;
  aclrtSetDevice(0);
  aclrtMalloc(&memory, 64, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtFree(memory);
  if (!Variable("MISTAKE").empty()) aclrtFree(memory);
  if (exiting != nullptr) std::exit(0);
  if (exiting_in_a_task != nullptr) {
    aclrtLaunchHostFunc(
        nullptr, [](void* /*data*/) { std::exit(0); }, nullptr);
    aclrtSynchronizeStream(nullptr);
    std::abort();
  }
}

}  // namespace

int main(int count, char** words) {
  testing::InitGoogleTest(&count, words);
  const auto around = NpuIf("main");
  // A helper, which destroys its copy of a static Npu before any rule has fired.
  const pid_t child = fork();
  if (child == 0) std::exit(0);
  if (int status = 0; waitpid(child, &status, 0) != child || status != 0) return 1;
  return RUN_ALL_TESTS();
}
