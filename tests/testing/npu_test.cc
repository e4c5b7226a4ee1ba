#include <dlfcn.h>
#include <gtest/gtest-spi.h>

#include <atomic>
#include <memory>
#include <stdexcept>
#include <thread>

#include "fakenpu/testing.h"
#include "tests/support/toolkit.h"

namespace fakenpu {
namespace {

using namespace testing;  // NOLINT(google-build-using-namespace): GoogleMock is written in its terms.

void* Allocate(size_t size = 64) {
  void* memory = nullptr;
  aclrtMalloc(&memory, size, ACL_MEM_MALLOC_HUGE_FIRST);
  return memory;
}

uint32_t DeviceCount() {
  uint32_t count = 0;
  aclrtGetDeviceCount(&count);
  return count;
}

// The one failure that the job must give.
TestPartResult FailureOf(const std::function<void()>& job) {
  TestPartResultArray results;
  {
    const ScopedFakeTestPartResultReporter reporter(&results);
    job();
  }
  EXPECT_EQ(results.size(), 1);
  return results.size() != 0 ? results.GetTestPartResult(0) : TestPartResult(TestPartResult::kSuccess, "", 0, "");
}

template <typename Value, typename Matcher>
std::string Explanation(const Value& value, const Matcher& matcher) {
  StringMatchResultListener listener;
  EXPECT_FALSE(ExplainMatchResult(matcher, value, &listener));
  return listener.str();
}

TEST(Verdict, PointsAtTheLineToBlame) {
  int line = 0;
  const auto blames = [&](const char* text, const std::function<void()>& job) {
    const TestPartResult failure = FailureOf(job);
    EXPECT_THAT(failure.message(), HasSubstr(text));
    EXPECT_THAT(failure.file_name(), EndsWith("npu_test.cc"));
    EXPECT_EQ(failure.line_number(), line) << text;
  };
  blames("double-free", [&] {
    const Npu npu;
    aclrtSetDevice(0);
    void* memory = Allocate();
    aclrtFree(memory);
    line = __LINE__, aclrtFree(memory);
  });
  blames("never fired", [&] {
    Npu npu;
    line = __LINE__, npu.Load("out-of-memory");
  });
  blames("never fired", [&] {
    Scope scope;
    line = __LINE__, scope.SetFuncRet("aclrtFree", 107000);
  });
  blames("kind race", [&] { line = __LINE__, Npu(R"({"expect": {"findings": ["race"]}})"); });
  blames("aclrtMalloc", [&] { line = __LINE__, Npu(R"({"returns": {"aclrtMaloc": 1}})"); });
  blames("aclrtMalloc", [&] { line = __LINE__, Npu().SetFuncRet("aclrtMaloc", 1); });
  blames("aclrtMalloc", [&] { line = __LINE__, Npu().GetFuncRet("aclrtMaloc"); });
  blames("aclrtMalloc", [&] { line = __LINE__, Npu().ClearFuncRet("aclrtMaloc"); });
  blames("aclrtMalloc", [&] { line = __LINE__, Npu().Calls("aclrtMaloc"); });
  blames("as it is", [&] { line = __LINE__, Scope("no-device"); });
}

TEST(Verdict, KeepsChecksAndExpectationsAcrossLoads) {
  const auto leak = [](const char* scenario) {
    Npu npu(scenario);
    npu.Load(R"({"checks": {"race": "off"}})");
    aclrtSetDevice(0);
    Allocate();
  };
  EXPECT_NONFATAL_FAILURE(leak(R"({"checks": {"leak": "error"}})"), "still held when the test ended");
  leak(R"({"checks": {"leak": "error"}, "expect": {"findings": ["leak"]}})");
}

TEST(Verdict, ASuccessThatTheModelRefusesFails) {
  const auto script = [] {
    Npu npu;
    npu.SetFuncRet("aclrtSetDevice", 0);
    EXPECT_EQ(aclrtSetDevice(99), 0);
  };
  EXPECT_NONFATAL_FAILURE(script(), "the model refused");
}

TEST(Npu, NestsAndEndsInAnyOrder) {
  auto first = std::make_unique<Npu>(R"({"machine": {"devices": 2}, "returns": {"aclInit": 500000}})");
  aclrtSetDevice(1);
  {
    const Scope scope;
    int32_t device = 0;
    aclrtGetDevice(&device);
    EXPECT_EQ(device, 1);
    EXPECT_THAT(scope.Calls(), SizeIs(1));
  }
  EXPECT_NONFATAL_FAILURE(first->Load("no-device"), "in use");
  const Npu second;
  EXPECT_EQ(DeviceCount(), 8U);
  EXPECT_EQ(aclInit(nullptr), 500000);
  EXPECT_EQ(first->GetFuncRet("aclInit"), 500000);
  first.reset();
  EXPECT_EQ(aclInit(nullptr), 0);
}

TEST(Npu, RefusesWhatAnEarlierTestLeft) {
  void* memory = nullptr;
  {
    const Npu earlier(R"({"checks": {"leak": "off"}})");
    aclrtSetDevice(0);
    memory = Allocate();
    aclrtMemsetAsync(memory, 64, 0, 64, nullptr);
  }
  const Npu npu(R"({"expect": {"findings": ["use-after-free"]}})");
  aclrtSetDevice(0);
  EXPECT_NE(aclrtMemset(memory, 64, 0, 64), 0);
}

TEST(Npu, WaitsForARunningHostFunction) {
  std::atomic<int> stage{0};
  {
    const Npu npu("lenient");
    const auto slow = [](void* data) {
      ++*static_cast<std::atomic<int>*>(data);
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      ++*static_cast<std::atomic<int>*>(data);
    };
    ASSERT_EQ(aclrtLaunchHostFunc(nullptr, slow, &stage), 0);
    while (stage == 0) std::this_thread::yield();
  }
  EXPECT_EQ(stage, 2);
}

TEST(Npu, LenientTakesAnyDeviceOnAnyThread) {
  const Npu npu("lenient");
  std::thread([] { EXPECT_EQ(aclrtFree(Allocate()), 0); }).join();
  int32_t device = 0;
  EXPECT_EQ(aclrtSetDevice(1234), 0);
  aclrtGetDevice(&device);
  EXPECT_EQ(device, 1234);
  uint64_t index = 0;
  EXPECT_NE(Adx::AdumpGetDFXInfoAddrForStatic(1, index), nullptr);
}

TEST(NpuDeathTest, SaysWhyTheProcessDied) {
  if (test::kSanitized) GTEST_SKIP() << "the sanitizer's handler reports the fault";
  const Npu npu;
  aclrtSetDevice(0);
  void* memory = Allocate();
  EXPECT_DEATH(*static_cast<volatile char*>(memory) = 1, "host-access");
  aclrtFree(memory);
}

void AllocateOrAbort() {
  aclrtSetDevice(0);
  if (Allocate() == nullptr) std::abort();
}

TEST(NpuDeathTest, CountsARuleThatFiredInTheChild) {
  const Npu npu(R"({"returns": {"aclrtMalloc": 207001}})");
  EXPECT_DEATH(AllocateOrAbort(), "");
}

TEST(NpuDeathTest, CountsAResultThatWasReturnedInTheChild) {
  Npu npu;
  npu.SetFuncRet("aclrtMalloc", ACL_ERROR_RT_MEMORY_ALLOCATION);
  EXPECT_DEATH(AllocateOrAbort(), "");
}

TEST(NpuDeathTest, DoesNotHoldItsRulesAgainstAChildThatRunsTheTestAgain) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const Npu npu(R"({"returns": {"aclrtSetDevice": 107001}})");
  EXPECT_EXIT(std::exit(0), ExitedWithCode(0), "");
  aclrtSetDevice(0);
}

TEST(NpuDeathTest, FailsForTheMistakeOfAChildThatLived) {
  const auto free_twice = [] {
    aclrtSetDevice(0);
    void* memory = Allocate();
    aclrtFree(memory);
    _exit(aclrtFree(memory) != 0 ? 0 : 1);
  };
  const TestPartResult failure = FailureOf([&] {
    const Npu npu;
    EXPECT_EXIT(free_twice(), ExitedWithCode(0), "");
  });
  EXPECT_THAT(failure.message(), HasSubstr("double-free"));
}

TEST(Npu, SaysThatAPointerEndedWithAnEarlierOne) {
  void* kept = nullptr;
  {
    const Npu earlier(R"({"checks": {"leak": "off"}})");
    aclrtSetDevice(0);
    kept = Allocate();
  }
  const TestPartResult failure = FailureOf([&] {
    const Npu npu;
    aclrtSetDevice(0);
    aclrtFree(kept);
  });
  EXPECT_THAT(failure.message(), HasSubstr("an earlier Npu"));
}

TEST(Npu, LiesOverARun) {
  if (std::getenv("BENEATH_A_RUN") != nullptr) {
    const Npu npu(R"({"returns": {"aclrtSetDevice": 107001}})");
    EXPECT_EQ(DeviceCount(), 3U);
    EXPECT_EQ(aclInit(nullptr), 500000);
    EXPECT_EQ(aclrtSetDevice(0), 107001);
    return;
  }
  EXPECT_TRUE(test::Exits(test::RunUnder(R"({"machine": {"devices": 3}, "returns": {"aclInit": 500000}})",
                                         {test::DataPath("tests/testing/npu_test"), "--gtest_filter=*.LiesOverARun"},
                                         {}, {{"BENEATH_A_RUN", "1"}}),
                          0, "PASSED  ] 1 test"));
}

TEST(Calls, AreCopiesWithTypes) {
  Npu npu;
  npu.SetFuncRet("aclrtGetSocName", "Ascend1");
  std::string path(1000, 'p');
  aclInit(path.c_str());
  path.assign(1000, 'q');
  aclrtGetSocName();
  aclrtSetDevice(-3);
  uint32_t count = 0;
  aclrtGetDeviceCount(&count);
  const auto calls = npu.Calls();
  ASSERT_THAT(calls, SizeIs(4));
  EXPECT_EQ(calls[0].Arg<std::string>("configPath"), std::string(1000, 'p'));
  EXPECT_STREQ(calls[1].Result<const char*>(), "Ascend1");
  EXPECT_TRUE(calls[1].injected());
  EXPECT_EQ(calls[2].Arg<int>(0), -3);
  EXPECT_EQ(calls[3].Arg<uint32_t*>("count"), &count);
  EXPECT_EQ(calls[3].Out<uint32_t>("count"), 8U);
  EXPECT_THAT(PrintToString(calls[2]), StartsWith("aclrtSetDevice(deviceId=-3) = 107001"));
  EXPECT_NONFATAL_FAILURE(calls[2].Arg<int>("deviceID"), "deviceId");
  EXPECT_NONFATAL_FAILURE(calls[2].Arg<std::string>("deviceId"), "int32_t");
  EXPECT_NONFATAL_FAILURE(calls[2].Result<char>(), "cannot hold");
  npu.ClearCalls();
  EXPECT_THAT(npu.Calls(), IsEmpty());
}

TEST(Calls, ComeFromEveryThread) {
  const Npu npu;
  const auto call = [] {
    for (int count = 0; count < 4000; ++count) DeviceCount();
  };
  std::thread other(call);
  call();
  other.join();
  EXPECT_THAT(npu.Calls("aclrtGetDevice*"), SizeIs(8000));
}

TEST(Mock, FallsBackOnTheScenarioAndThenTheDevice) {
  const Npu npu(R"({"rules": [{"call": "aclrtSetDevice", "nth": 2, "return": 507033}],
                    "expect": {"calls": [{"call": "aclrtSetDevice", "times": 4}]}})");
  NiceMock<mock::aclrtSetDevice> select;
  EXPECT_CALL(select, Call(0)).WillOnce(Return(107001)).WillRepeatedly(DoDefault());
  const auto found = reinterpret_cast<decltype(&aclrtSetDevice)>(dlsym(RTLD_DEFAULT, "aclrtSetDevice"));
  EXPECT_EQ(found(0), 107001);
  EXPECT_EQ(aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL), 107001);
  EXPECT_EQ(found(0), 507033);
  std::thread([] { EXPECT_EQ(aclrtSetDevice(0), 0); }).join();
  testing::Mock::VerifyAndClear(&select);
  EXPECT_EQ(aclrtSetDevice(99), 107001);
}

TEST(Mock, AnActionMayCallTheApiAndThrow) {
  const Npu npu;
  FunctionMock<decltype(aclrtSetDevice)> select("aclrtSetDevice");
  EXPECT_CALL(select, Call)
      .WillOnce([](int32_t id) { return aclrtSetDevice(id - 99); })
      .WillOnce([&](int32_t id) -> aclError { throw std::runtime_error(std::to_string(select.Default(id))); });
  EXPECT_EQ(aclrtSetDevice(99), 0);
  EXPECT_THAT(npu.Calls(), SizeIs(2));
  EXPECT_THROW(aclrtSetDevice(1), std::runtime_error);
  std::thread([] { EXPECT_EQ(DeviceCount(), 8U); }).join();
}

TEST(Mock, MayComeAndGoWhileAnotherThreadCalls) {
  std::atomic<bool> stop{false};
  std::thread caller([&] {
    while (!stop) ASSERT_EQ(DeviceCount(), 8U);
  });
  const std::string verbosity = std::exchange(GMOCK_FLAG(verbose), "error");
  for (int round = 0; round < 200; ++round) {
    const mock::aclrtGetDeviceCount count;
    std::this_thread::yield();
  }
  stop = true;
  caller.join();
  GMOCK_FLAG(verbose) = verbosity;
}

TEST(Matchers, ExplainThemselves) {
  const Npu npu;
  const Checkpoint before;
  aclrtSetDevice(2);
  void* memory = Allocate(4);
  aclrtMemset(memory, 4, 0xf1, 4);
  EXPECT_EQ(Explanation(memory, HoldsBytes({0xf1, 2})), "where byte 1 is 0xf1, not 0x02");
  EXPECT_THAT(Explanation(memory, HoldsBytes(std::vector<int>(2))), HasSubstr("ends sooner"));
  aclrtMemsetAsync(memory, 4, 0, 4, nullptr);
  EXPECT_THAT(Explanation(nullptr, IsIdle()), HasSubstr("1 task that nothing has waited for"));
  EXPECT_THAT(Explanation(memory, IsIdle()), HasSubstr("not a live stream"));
  EXPECT_THAT(Explanation(before, ContextIsUnchanged()),
              HasSubstr("had no context, and now has context#1 on device 2"));
  EXPECT_THAT(Explanation(before, NothingNewIsLive()), HasSubstr("from aclrtMalloc at npu_test.cc"));
  EXPECT_EQ(Explanation(npu.Calls(), CalledInOrder({"aclrtMemset", "aclrtMalloc"})),
            "with no aclrtMalloc after aclrtMemset");
  aclrtSynchronizeDevice();
  aclrtFree(memory);
  EXPECT_THAT(Explanation(memory, HoldsBytes({0})), HasSubstr("released"));
}

}  // namespace
}  // namespace fakenpu
