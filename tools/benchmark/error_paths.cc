// A program of about 2,000 calls that copes with any of them failing. compare.py sweeps it.
#include <array>
#include <cstddef>

#include "acl/acl.h"

namespace {

constexpr size_t kSize = 4096;
constexpr int kRounds = 400;

bool RoundTrip(aclrtStream stream) {
  void* memory = nullptr;
  if (aclrtMalloc(&memory, kSize, ACL_MEM_MALLOC_HUGE_FIRST) != 0) return false;
  std::array<char, kSize> bytes{};
  const bool copied = aclrtMemsetAsync(memory, kSize, 1, kSize, stream) == 0 && aclrtSynchronizeStream(stream) == 0 &&
                      aclrtMemcpy(bytes.data(), kSize, memory, kSize, ACL_MEMCPY_DEVICE_TO_HOST) == 0;
  return aclrtFree(memory) == 0 && copied;
}

}  // namespace

int main() {
  aclrtStream stream = nullptr;
  if (aclrtSetDevice(0) != 0 || aclrtCreateStream(&stream) != 0) return 1;
  bool worked = true;
  for (int round = 0; worked && round < kRounds; ++round) worked = RoundTrip(stream);
  worked &= aclrtDestroyStream(stream) == 0;
  return aclrtResetDevice(0) == 0 && worked ? 0 : 1;
}
