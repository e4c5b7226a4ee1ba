// Running work late must not change what a correct program sees.
#include <atomic>
#include <thread>
#include <vector>

#include "tests/device/program.h"

namespace fakenpu::test {
namespace {

class Schedule : public testing::TestWithParam<std::string> {};

TEST_P(Schedule, LetsAHostFunctionWaitForAnEarlierOneOfAnotherStream) {
  const auto program = [] {
    const Bench bench;
    std::atomic<bool> ready{false};
    const auto announce = [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; };
    const auto await = [](void* flag) {
      while (!*static_cast<std::atomic<bool>*>(flag)) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    };
    OK(aclrtLaunchHostFunc(bench.other, announce, &ready));
    OK(aclrtLaunchHostFunc(bench.stream, await, &ready));
    OK(aclrtSynchronizeStream(bench.stream));
    OK(aclrtSynchronizeStream(bench.other));
  };
  EXPECT_TRUE(Finds(RunProgram(OnSchedule(GetParam()), program), {}));
}

TEST_P(Schedule, FindsASourceThatIsOverwrittenDuringTheWaitForItsCopy) {
  const auto program = [] {
    const Bench bench;
    bench.Upload(bench.stream);
    OK(aclrtLaunchHostFunc(
        bench.other, [](void* source) { *static_cast<char*>(source) = 9; }, bench.host));
    OK(aclrtSynchronizeDevice());
  };
  EXPECT_TRUE(Finds(RunProgram(OnSchedule(GetParam()), program), {"in-flight"}));
}

TEST_P(Schedule, HasEachDeviceWaitCoverTheStreamsUsedSinceTheLast) {
  const auto program = [] {
    const Bench bench;
    for (int value = 3; value < 7; ++value) {
      bench.Fill(value, value % 3 == 0 ? bench.other : bench.stream);
      OK(aclrtSynchronizeDevice());
      IS(ByteAt(bench.device), value);
    }
    aclmdlRI graph = nullptr;
    OK(aclmdlRICaptureBegin(bench.stream, ACL_MODEL_RI_CAPTURE_MODE_RELAXED));
    EXPECT_NE(aclrtSynchronizeDevice(), 0);
    aclmdlRICaptureEnd(bench.stream, &graph);
    if (graph != nullptr) OK(aclmdlRIDestroy(graph));
  };
  EXPECT_TRUE(Finds(RunProgram(OnSchedule(GetParam()), program), {}));
}

INSTANTIATE_TEST_SUITE_P(, Schedule, testing::Values("late", "eager", "random"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace fakenpu::test
