// Stacks are remembered by where their return addresses lie, which each processor decides in its own way.
#include <array>

#include "tests/device/program.h"

namespace fakenpu::test {
namespace {

// Its locals hold its first caller's return address, as stale ones may.
[[gnu::noinline]] aclError CountDevices() {
  static void* const first_caller = __builtin_return_address(0);
  std::array<void* volatile, 16> locals{};
  for (void* volatile& local : locals) local = first_caller;
  uint32_t count = 0;
  return aclrtGetDeviceCount(&count);
}

// Their frames are alike, so only the return address tells them apart.
[[gnu::noinline]] bool Spared() { return CountDevices() == 0; }
[[gnu::noinline]] bool Failed() { return CountDevices() == 507899; }

TEST(CallSites, AreToldApartDespiteCopiesOfAReturnAddress) {
  const char* scenario = R"({"rules": [{"call": "aclrtGetDeviceCount", "caller": "*Failed*", "return": 507899}]})";
  const RunResult run = RunProgram(scenario, [] {
    for (bool (*caller)() : {Spared, Failed, Spared, Failed}) EXPECT_TRUE(caller());
  });
  EXPECT_TRUE(Finds(run, {}));
  EXPECT_EQ(run.report["/injected"], "2");
}

}  // namespace
}  // namespace fakenpu::test
