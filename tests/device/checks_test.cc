// Each mistake is found on every schedule, at its own line, and its corrected twin is not.
#include <sys/wait.h>

#include <atomic>
#include <climits>
#include <mutex>
#include <thread>
#include <utility>

#include "tests/device/program.h"

namespace fakenpu::test {
namespace {

using testing::ElementsAre;

struct Mistake {
  const char* name;
  const char* kind;
  void (*program)(bool fixed);
  bool ends_the_program = false;
};

void Order(const Bench& bench, aclrtStream first, aclrtStream then) {
  OK(aclrtRecordEvent(bench.event, first));
  OK(aclrtStreamWaitEvent(then, bench.event));
}

int Descend(int depth) {
  volatile char frame[1024] = {};
  return depth == 0 ? 0 : Descend(depth - 1) + frame[0];
}

void FreeDevice(Bench& bench) { OK(aclrtFree(std::exchange(bench.device, nullptr))); }

const Mistake kMistakes[] = {
    {"LeakedAtReset", "leak",
     [](bool fixed) {
       Bench bench;
       if (!fixed) bench.device = nullptr;
     }},
    {"LeakedAtExit", "leak",
     [](bool fixed) {
       Bench bench;
       if (!fixed) bench.host = nullptr;
     }},
    {"StreamLeakedWithItsContext", "leak",
     [](bool fixed) {
       aclrtContext context = nullptr;
       OK(aclrtCreateContext(&context, 0));
       aclrtStream stream = NewStream();
       if (fixed) OK(aclrtDestroyStream(stream));
       OK(aclrtDestroyContext(context));
     }},
    {"FreedTwiceAfterManyOthers", "double-free",
     [](bool fixed) {
       const Bench bench;
       uint8_t* first = OnDevice(0);
       OK(aclrtFree(first));
       for (int round = 0; round < 500; ++round) OK(aclrtFree(OnDevice(0)));
       if (!fixed) IS(aclrtFree(first), ACL_ERROR_RT_PARAM_INVALID);
     }},
    {"PinnedFreedAsDevice", "invalid-free",
     [](bool fixed) {
       Bench bench;
       if (!fixed) OK(aclrtFree(std::exchange(bench.host, nullptr)));
     }},
    {"InnerPointerFreed", "invalid-free",
     [](bool fixed) {
       const Bench bench;
       if (!fixed) IS(aclrtFree(bench.device + 64), ACL_ERROR_RT_PARAM_INVALID);
     }},
    {"ForeignPointerFreed", "invalid-free",
     [](bool fixed) {
       Bench bench;
       if (!fixed) IS(aclrtFreeHost(&bench), ACL_ERROR_RT_PARAM_INVALID);
     }},
    {"CopyFromFreed", "use-after-free",
     [](bool fixed) {
       Bench bench;
       uint8_t* device = bench.device;
       if (!fixed) FreeDevice(bench);
       EXPECT_EQ(aclrtMemcpy(bench.host, kSize, device, kSize, kDown), fixed ? 0 : ACL_ERROR_RT_PARAM_INVALID);
     }},
    {"CopyIntoThePadding", "out-of-bounds",
     [](bool fixed) {
       const Bench bench;
       OK(aclrtMemcpy(bench.device + 1, kSize, bench.host, fixed ? kSize - 1 : kSize, kUp));
     }},
    {"FillWithANegativeSize", "out-of-bounds",
     [](bool fixed) {
       const Bench bench;
       EXPECT_EQ(aclrtMemset(bench.device, SIZE_MAX, 0, fixed ? 1 : SIZE_MAX), fixed ? 0 : ACL_ERROR_RT_PARAM_INVALID);
     }},
    {"DestroyedStream", "stale-handle",
     [](bool fixed) {
       Bench bench;
       aclrtStream stream = bench.stream;
       if (!fixed) OK(aclrtDestroyStream(std::exchange(bench.stream, nullptr)));
       EXPECT_EQ(aclrtSynchronizeStream(stream), fixed ? 0 : ACL_ERROR_RT_INVALID_HANDLE);
     }},
    {"EventForAStream", "stale-handle",
     [](bool fixed) {
       const Bench bench;
       EXPECT_EQ(aclrtSynchronizeStream(fixed ? bench.stream : bench.event), fixed ? 0 : ACL_ERROR_RT_INVALID_HANDLE);
     }},
    {"FreedInFlight", "in-flight",
     [](bool fixed) {
       Bench bench;
       bench.Fill(3, bench.stream);
       OK(aclrtSynchronizeStream(fixed ? bench.stream : bench.other));
       FreeDevice(bench);
     }},
    {"FreedAfterSleepingInsteadOfWaiting", "in-flight",
     [](bool fixed) {
       Bench bench;
       bench.Download(bench.stream);
       EXPECT_TRUE(Eventually([&] { return ByteAt(bench.host) == 2; }));
       for (aclrtStreamStatus status = ACL_STREAM_STATUS_NOT_READY; fixed && status != ACL_STREAM_STATUS_COMPLETE;) {
         OK(aclrtStreamQuery(bench.stream, &status));
       }
       FreeDevice(bench);
     }},
    {"FreedAfterAnEventThatCameTooEarly", "in-flight",
     [](bool fixed) {
       Bench bench;
       if (fixed) bench.Fill(3, bench.stream);
       Order(bench, bench.stream, bench.other);
       if (!fixed) bench.Fill(3, bench.stream);
       OK(aclrtSynchronizeStream(bench.other));
       FreeDevice(bench);
     }},
    {"NotifyDestroyedInFlight", "in-flight",
     [](bool fixed) {
       const Bench bench;
       aclrtNotify notify = NewNotify();
       OK(aclrtRecordNotify(notify, bench.stream));
       if (fixed) OK(aclrtSynchronizeDevice());
       OK(aclrtDestroyNotify(notify));
     }},
    {"PinnedSourceOverwritten", "in-flight",
     [](bool fixed) {
       const Bench bench;
       bench.Upload(bench.stream);
       if (fixed) OK(aclrtSynchronizeStream(bench.stream));
       bench.host[kSize - 1] = 9;
     }},
    {"SourceOverwrittenInARoundTripBesideAHostFunction", "in-flight",
     [](bool fixed) {
       const Bench bench;
       bench.Upload(bench.stream);
       OK(aclrtLaunchHostFunc(
           bench.other, [](void*) {}, nullptr));
       OK(aclrtSynchronizeStream(fixed ? bench.stream : bench.other));
       bench.host[0] = 9;
       bench.Download(bench.stream);
     }},
    {"RaceWithManyWaitsInBetween", "race",
     [](bool fixed) {
       const Bench bench;
       bench.Download(bench.stream);
       if (fixed) Order(bench, bench.stream, bench.other);
       bench.Fill(3, bench.other);
       for (int round = 0; round < 100; ++round) {
         OK(aclrtRecordEvent(bench.event, bench.other));
         OK(aclrtSynchronizeStream(bench.other));
       }
     }},
    {"ChildOverflowsItsStack", "crash",
     [](bool fixed) {
       if (fork() == 0) {
         const Bench bench;
         Descend(fixed ? 10 : INT_MAX);
         return;
       }
       EXPECT_GT(wait(nullptr), 0);
     }},
    {"DeviceSourceOverwritten", "in-flight",
     [](bool fixed) {
       const Bench bench;
       bench.Download(bench.stream);
       if (fixed) OK(aclrtSynchronizeStream(bench.stream));
       OK(aclrtMemset(bench.device, kSize, 0, 1));
     }},
    {"ReadRacesWithWrite", "race",
     [](bool fixed) {
       const Bench bench;
       bench.Fill(3, bench.other);
       if (fixed) Order(bench, bench.other, bench.stream);
       bench.Download(bench.stream);
     }},
    {"WaitThatCameAfterBothWereQueued", "race",
     [](bool fixed) {
       const Bench bench;
       bench.Fill(3, bench.other);
       if (!fixed) bench.Fill(4, bench.stream);
       std::thread([&] {
         OK(aclrtSetDevice(0));
         OK(aclrtSynchronizeStream(bench.other));
         OK(aclrtResetDevice(0));
       }).join();
       if (fixed) bench.Fill(4, bench.stream);
     }},
    {"HalvesThatOverlap", "race",
     [](bool fixed) {
       const Bench bench;
       OK(aclrtMemsetAsync(bench.device, kSize, 3, fixed ? 100 : 101, bench.stream));
       OK(aclrtMemsetAsync(bench.device + 100, kSize, 4, 100, bench.other));
     }},
    {"ColumnsThatOverlap", "race",
     [](bool fixed) {
       const Bench bench;
       OK(aclrtMemcpy2dAsync(bench.device, 64, bench.host, 64, fixed ? 32 : 33, 8, kUp, bench.stream));
       OK(aclrtMemcpy2dAsync(bench.device + 32, 64, bench.host, 64, 32, 8, kUp, bench.other));
     }},
    {"NotifyRecordedBeforeTheWrite", "race",
     [](bool fixed) {
       const Bench bench;
       aclrtNotify notify = NewNotify();
       OK(aclrtWaitAndResetNotify(notify, bench.stream, 0));
       bench.Download(bench.stream);
       if (fixed) bench.Fill(3, bench.other);
       OK(aclrtRecordNotify(notify, bench.other));
       if (!fixed) bench.Fill(3, bench.other);
       OK(aclrtSynchronizeDevice());
       OK(aclrtDestroyNotify(notify));
     }},
    {"KindThatThePointersBelie", "wrong-direction",
     [](bool fixed) {
       const Bench bench;
       OK(aclrtMemcpy(bench.host, kSize, bench.device, kSize, fixed ? ACL_MEMCPY_DEFAULT : kUp));
       EXPECT_EQ(bench.host[0], 2);
     }},
    {"FreedAfterFinalize", "after-finalize",
     [](bool fixed) {
       OK(aclInit(nullptr));
       OK(aclrtSetDevice(0));
       uint8_t* memory = OnDevice(0);
       if (!fixed) OK(aclFinalize());
       OK(aclrtFree(memory));
       if (fixed) OK(aclFinalize());
     }},
    {"DeviceUsedInAForkedChild", "fork-after-init",
     [](bool fixed) {
       if (!fixed) OK(aclInit(nullptr));
       if (fork() == 0) {
         const Bench bench;
         return;
       }
       int status = 0;
       EXPECT_GT(wait(&status), 0);
       OK(status);
     }},
    {"HostReadsTheDevice", "host-access",
     [](bool fixed) {
       const Bench bench;
       EXPECT_EQ(fixed ? ByteAt(bench.device) : *static_cast<volatile uint8_t*>(bench.device), 2);
     },
     true},
    {"ChildCrashesUnnoticed", "crash",
     [](bool fixed) {
       if (fork() == 0) {
         const Bench bench;
         *(fixed ? bench.host : reinterpret_cast<volatile uint8_t*>(64)) = 1;
         return;
       }
       EXPECT_GT(wait(nullptr), 0);
     }},
    {"NotifyThatNobodyRecords", "deadlock",
     [](bool fixed) {
       const Bench bench;
       aclrtNotify notify = NewNotify();
       OK(aclrtWaitAndResetNotify(notify, bench.stream, 0));
       // While another thread lives, nothing is proved.
       std::thread late([&] {
         std::this_thread::sleep_for(std::chrono::milliseconds(150));
         OK(aclrtSetDevice(0));
         if (fixed) OK(aclrtRecordNotify(notify, bench.other));
       });
       OK(aclrtSynchronizeStream(bench.stream));
       late.join();
       OK(aclrtDestroyNotify(notify));
     },
     true},
    {"HostFunctionWaitsForItsOwnStream", "deadlock",
     [](bool fixed) {
       Bench bench;
       OK(aclrtLaunchHostFunc(
           bench.stream, [](void* stream) { OK(aclrtSynchronizeStream(stream)); }, fixed ? bench.other : bench.stream));
     },
     true},
};

using Case = std::tuple<Mistake, std::string>;
class Check : public testing::TestWithParam<Case> {};

TEST_P(Check, FindsTheMistake) {
  const Mistake& mistake = std::get<0>(GetParam());
  const RunResult run = RunProgram(OnSchedule(std::get<1>(GetParam())), [&] { mistake.program(false); });
  if (mistake.ends_the_program) {
    EXPECT_NE(run.status, 0);
    EXPECT_THAT(run.FindingKinds(), ElementsAre(mistake.kind)) << run.err;
  } else {
    EXPECT_TRUE(Finds(run, {mistake.kind}));
  }
  EXPECT_TRUE(Contains(run.err, "checks_test.cc:"));
  EXPECT_TRUE(Contains(run.err, "hint: "));
}

TEST_P(Check, PassesItsCorrectedTwin) {
  EXPECT_TRUE(
      Finds(RunProgram(OnSchedule(std::get<1>(GetParam())), [&] { std::get<0>(GetParam()).program(true); }), {}));
}

INSTANTIATE_TEST_SUITE_P(, Check,
                         testing::Combine(testing::ValuesIn(kMistakes), testing::Values("late", "eager", "random")),
                         [](const auto& info) {
                           return std::get<0>(info.param).name + ("_" + std::get<1>(info.param));
                         });

TEST(NoFalseAlarm, WhenEarlierWorkFillsTheSourceAndLaterWorkOverwritesIt) {
  EXPECT_TRUE(Finds(RunProgram("",
                               [] {
                                 const Bench bench;
                                 bench.Download(bench.stream);
                                 bench.Upload(bench.stream);
                                 OK(aclrtLaunchHostFunc(
                                     bench.stream, [](void* host) { *static_cast<uint8_t*>(host) = 7; }, bench.host));
                                 bench.Upload(bench.stream);
                                 OK(aclrtMemsetAsync(bench.host, kSize, 8, kSize, bench.stream));
                                 OK(aclrtSynchronizeStream(bench.stream));
                                 EXPECT_EQ(ByteAt(bench.device), 7);
                               }),
                    {}));
}

TEST(NoFalseAlarm, WhenACallbackTellsTheHostThatWorkIsFinished) {
  EXPECT_TRUE(Finds(RunProgram("",
                               [] {
                                 Bench bench;
                                 std::atomic<bool> finished{false};
                                 bench.Upload(bench.stream);
                                 OK(aclrtLaunchHostFunc(
                                     bench.stream, [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; },
                                     &finished));
                                 EXPECT_TRUE(Eventually([&] { return finished.load(); }));
                                 bench.host[0] = 5;
                                 FreeDevice(bench);
                               }),
                    {}));
}

TEST(NoFalseAlarm, WhenAValueOrdersTwoStreamsAndIsSoonOverwritten) {
  EXPECT_TRUE(Finds(RunProgram("",
                               [] {
                                 const Bench bench;
                                 uint8_t* flag = OnDevice(0);
                                 OK(aclrtValueWait(flag, 1, ACL_STREAM_WAIT_VALUE_EQ, bench.stream));
                                 bench.Download(bench.stream);
                                 bench.Fill(3, bench.other);
                                 OK(aclrtValueWrite(flag, 1, 0, bench.other));
                                 OK(aclrtValueWrite(flag, 2, 0, bench.other));
                                 OK(aclrtSynchronizeStream(bench.other));
                                 OK(aclrtSynchronizeStream(bench.stream));
                                 EXPECT_EQ(bench.host[0], 3);
                                 OK(aclrtFree(flag));
                               }),
                    {}));
}

TEST(NoFalseAlarm, WhenANotifyIsUsedRoundAfterRound) {
  EXPECT_TRUE(Finds(RunProgram("",
                               [] {
                                 const Bench bench;
                                 aclrtNotify notify = NewNotify();
                                 for (int round = 0; round < 3; ++round) {
                                   OK(aclrtRecordNotify(notify, bench.other));
                                   OK(aclrtWaitAndResetNotify(notify, bench.stream, 0));
                                 }
                                 OK(aclrtSynchronizeStream(bench.other));
                                 OK(aclrtSynchronizeStream(bench.stream));
                                 OK(aclrtDestroyNotify(notify));
                               }),
                    {}));
}

TEST(NoFalseAlarm, WhenTheHostFillsASourceBeforeItLetsTheStreamGoOn) {
  EXPECT_TRUE(Finds(RunProgram("",
                               [] {
                                 const Bench bench;
                                 aclrtNotify gate = NewNotify();
                                 OK(aclrtWaitAndResetNotify(gate, bench.stream, 0));
                                 bench.Upload(bench.stream);
                                 bench.host[0] = 7;
                                 OK(aclrtRecordNotify(gate, bench.other));
                                 OK(aclrtSynchronizeDevice());
                                 EXPECT_EQ(ByteAt(bench.device), 7);
                                 OK(aclrtDestroyNotify(gate));
                               }),
                    {}));
}

class AfterAFault : public testing::TestWithParam<std::string> {};

TEST_P(AfterAFault, CleaningUpABrokenDeviceIsNoMistake) {
  const char* rule = R"("rules": [{"call": "aclrtMemsetAsync", "task": 507015, "sticky": "reset"}])";
  EXPECT_TRUE(Finds(RunProgram(OnSchedule(GetParam(), rule),
                               [] {
                                 OK(aclrtSetDevice(0));
                                 aclrtStream first = NewStream();
                                 aclrtStream second = NewStream();
                                 uint8_t* host = Pinned(1);
                                 OK(aclrtMemcpyAsync(OnDevice(0), kSize, host, kSize, kUp, second));
                                 OK(aclrtMemsetAsync(OnDevice(0), kSize, 0, kSize, first));
                                 for (aclrtStream stream : {first, second})
                                   EXPECT_EQ(aclrtSynchronizeStream(stream), 507015);
                                 OK(aclrtFreeHost(host));
                                 OK(aclrtResetDevice(0));
                               }),
                    {}));
}

TEST_P(AfterAFault, TheCallbackDoesNotRunInsideTheLaunch) {
  EXPECT_TRUE(Finds(RunProgram(OnSchedule(GetParam(), R"("rules": [{"call": "aclrtMemsetAsync", "task": 507015}])"),
                               [] {
                                 static std::mutex mutex;
                                 static int told = 0;
                                 const Bench bench;
                                 OK(aclrtSetExceptionInfoCallback([](aclrtExceptionInfo*) {
                                   const std::lock_guard lock(mutex);
                                   ++told;
                                 }));
                                 {
                                   const std::lock_guard lock(mutex);
                                   bench.Fill(3, bench.stream);
                                 }
                                 EXPECT_EQ(aclrtSynchronizeStream(bench.stream), 507015);
                                 EXPECT_EQ(told, 1);
                               }),
                    {}));
}

INSTANTIATE_TEST_SUITE_P(, AfterAFault, testing::Values("late", "eager", "random"));

void LeakThreeAtOneSite() {
  const Bench bench;
  for (int round = 0; round < 3; ++round) NewEvent();
}

TEST(Findings, AreOnePerSite) {
  const RunResult run = RunProgram("", LeakThreeAtOneSite);
  EXPECT_TRUE(Finds(run, {"leak"}));
  EXPECT_TRUE(Exits(run, 0, "(3 times here)"));
}

TEST(Findings, FailTheRunAtErrorLevel) {
  EXPECT_TRUE(Exits(RunProgram(R"({"checks": {"leak": "error"}})", LeakThreeAtOneSite), 123));
}

TEST(Findings, CanBeTurnedOff) {
  EXPECT_TRUE(Finds(RunProgram(R"({"checks": {"leak": "off"}})", LeakThreeAtOneSite), {}));
}

TEST(Findings, AreSuppressedByAFunctionOnTheStack) {
  EXPECT_TRUE(
      Finds(RunProgram(R"({"suppress": [{"kind": "leak", "function": "LeakThree*"}]})", LeakThreeAtOneSite), {}));
}

TEST(Findings, AreNotSuppressedByAnotherKindOrFunction) {
  EXPECT_TRUE(Finds(RunProgram(R"({"suppress": [{"kind": "race"}, {"function": "Elsewhere"}]})", LeakThreeAtOneSite),
                    {"leak"}));
}

TEST(Findings, ThatAreExpectedPass) {
  EXPECT_TRUE(
      Exits(RunProgram(R"({"checks": {"leak": "error"}, "expect": {"findings": ["leak"]}})", LeakThreeAtOneSite), 0));
}

TEST(Findings, ThatAreExpectedMustAppear) {
  EXPECT_TRUE(Exits(RunProgram(R"({"expect": {"findings": ["race"]}})", LeakThreeAtOneSite), 123, "of kind race"));
}

}  // namespace
}  // namespace fakenpu::test
