// Answers that only a sequence of calls shows: which context a thread is left with, and which of two objections wins.
#include <thread>

#include "runtime/rts/rts.h"
#include "tests/device/program.h"

namespace fakenpu::test {
namespace {

constexpr int kNoContext = ACL_ERROR_RT_CONTEXT_NULL;
constexpr int kBadValue = ACL_ERROR_RT_PARAM_INVALID;
constexpr int kUnsupported = ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
constexpr int kStreamModel = ACL_ERROR_RT_STREAM_MODEL;

struct Sequence {
  const char* name;
  void (*calls)();
  const char* machine = "{}";
  const char* rules = "[]";
  Words findings = {};
};

void PrintTo(const Sequence& sequence, std::ostream* out) { *out << sequence.name; }

void OnAnotherThread(const std::function<void()>& calls) { std::thread(calls).join(); }

// Or the status, if the thread has none.
int CurrentDevice() {
  int32_t id = -1;
  const int status = aclrtGetDevice(&id);
  return status != 0 ? status : id;
}

aclrtContext CurrentContext() {
  aclrtContext context = nullptr;
  OK(aclrtGetCurrentContext(&context));
  return context;
}

aclrtStream StreamWith(uint32_t flags) {
  aclrtStream stream = nullptr;
  OK(aclrtCreateStreamWithConfig(&stream, 0, flags));
  return stream;
}

aclrtEvent EventWith(uint32_t flags, decltype(aclrtCreateEventWithFlag) create = aclrtCreateEventWithFlag) {
  aclrtEvent event = nullptr;
  OK(create(&event, flags));
  return event;
}

// On device 0, with a persistent stream that is not bound yet.
struct Model {
  Model() {
    OK(aclrtSetDevice(0));
    OK(aclmdlRIBuildBegin(&handle, 0));
    stream = StreamWith(ACL_STREAM_PERSISTENT);
  }

  void Complete() const {
    OK(aclmdlRIBindStream(handle, stream, 0));
    OK(aclmdlRIEndTask(handle, stream));
    OK(aclmdlRIBuildEnd(handle, nullptr));
  }

  aclmdlRI handle = nullptr;
  aclrtStream stream;
};

int TaskUpdateOffline() {
  int32_t value = -1;
  OK(aclrtGetDeviceCapability(64, ACL_FEATURE_TSCPU_TASK_UPDATE_SUPPORT_AIC_AIV, &value));
  return value;
}

const Sequence kSequences[] = {
    {"ClosingAnotherDeviceTakesTheThreadsContext",
     [] {
       for (const auto reset : {aclrtResetDevice, aclrtResetDeviceForce}) {
         OK(aclrtSetDevice(0));
         OK(aclrtSetDevice(1));
         OK(reset(0));
         IS(CurrentDevice(), kNoContext);
         OK(reset(1));
       }
     }},
    {"AResetThatClosesNothingDoesNot",
     [] {
       for (const int id : {0, 0, 1}) OK(aclrtSetDevice(id));
       OK(aclrtResetDevice(0));
       IS(aclrtResetDevice(2), ACL_ERROR_RT_CONTEXT_RELEASE_ERROR);
       OnAnotherThread([] { OK(aclrtResetDevice(0)); });
       IS(CurrentDevice(), 1);
     }},
    {"ANamedContextOutlastsAnotherDevice",
     [] {
       OK(aclrtSetDevice(0));
       OK(aclrtSetDevice(1));
       OK(aclrtSetCurrentContext(CurrentContext()));
       OK(aclrtResetDevice(0));
       IS(CurrentDevice(), 1);
       aclrtContext context = nullptr;
       OK(aclrtCreateContext(&context, 2));
       OK(aclrtResetDevice(1));
       IS(CurrentDevice(), 2);
     }},
    {"WaitingForAnotherContextsStreamNamesOnesOwn",
     [] {
       OK(aclrtSetDevice(0));
       aclrtStream stream = NewStream();
       OK(aclrtSetDevice(1));
       OK(aclrtSynchronizeStream(stream));
       OK(aclrtResetDevice(0));
       IS(CurrentDevice(), 1);
     }},
    {"TheThreadThatClosesADeviceDoesNotGetItBack",
     [] {
       for (const bool named : {false, true}) {
         OK(aclrtSetDevice(0));
         if (named) OK(aclrtSetCurrentContext(CurrentContext()));
         OK(aclrtResetDeviceForce(0));
         OnAnotherThread([] { OK(aclrtSetDevice(0)); });
         IS(CurrentDevice(), kNoContext);
       }
     }},
    {"AnotherThreadDoesUnlessItLooksMeanwhile",
     [] {
       for (const bool looks : {false, true}) {
         OK(aclrtSetDevice(0));
         OnAnotherThread([] { OK(aclrtResetDeviceForce(0)); });
         if (looks) IS(CurrentDevice(), kNoContext);
         OnAnotherThread([] { OK(aclrtSetDevice(0)); });
         IS(CurrentDevice(), looks ? kNoContext : 0);
       }
     }},
    {"ADefaultContextsHandleWorksAgainButIsReported",
     [] {
       OK(aclrtSetDevice(0));
       aclrtContext old = CurrentContext();
       OK(aclrtResetDevice(0));
       OK(aclrtSetDevice(0));
       OK(aclrtSetDevice(1));
       OK(aclrtSetCurrentContext(old));
       IS(CurrentDevice(), 0);
     },
     "{}",
     "[]",
     {"stale-handle"}},
    {"WithNoContext",
     [] {
       const Model model;
       aclrtNotify notify = NewNotify();
       OnAnotherThread([&] {
         IS(aclrtDestroyNotify(notify), kNoContext);
         OK(aclrtSynchronizeStream(model.stream));
         OK(rtStreamQuery(model.stream));
         IS(aclrtStreamAbort(nullptr), kBadValue);
         IS(aclrtSetStreamFailureMode(nullptr, 1), kBadValue);
         IS(aclmdlRIBindStream(model.handle, nullptr, 0), kBadValue);
         IS(aclmdlRIUnbindStream(model.handle, nullptr), kBadValue);
         IS(aclmdlRIEndTask(model.handle, nullptr), kBadValue);
         IS(aclmdlRIEndTask(model.handle, model.stream), kNoContext);
       });
       OK(aclrtDestroyNotify(notify));
     }},
    {"InAnotherContext",
     [] {
       const Model model;
       aclrtEvent timed = EventWith(ACL_EVENT_TIME_LINE);
       aclrtEvent reusable = EventWith(ACL_EVENT_SYNC, aclrtCreateEventExWithFlag);
       OK(aclrtSetDevice(1));
       OK(aclrtSetStreamFailureMode(model.stream, 0));
       IS(aclrtSetStreamFailureMode(model.stream, 1), ACL_ERROR_RT_STREAM_CONTEXT);
       IS(aclrtResetEvent(timed, model.stream), kUnsupported);
       IS(aclrtResetEvent(reusable, model.stream), kUnsupported);
       IS(aclmdlRIEndTask(model.handle, model.stream), ACL_ERROR_RT_STREAM_CONTEXT);
       IS(aclmdlRIUnbindStream(model.handle, model.stream), ACL_ERROR_RT_MODEL_CONTEXT);
     }},
    {"HandlesAreCheckedBeforeContexts",
     [] {
       const Model model;
       OK(aclrtSetDevice(1));
       IS(aclmdlRIExecuteAsync(model.handle, model.handle), ACL_ERROR_RT_INVALID_HANDLE);
       IS(aclmdlRIEndTask(model.handle, model.handle), ACL_ERROR_RT_INVALID_HANDLE);
       IS(aclmdlRIUnbindStream(model.handle, model.handle), ACL_ERROR_RT_INVALID_HANDLE);
       IS(aclmdlRIBindStream(model.stream, nullptr, 0), ACL_ERROR_RT_INVALID_HANDLE);
     },
     "{}",
     "[]",
     {"stale-handle", "stale-handle", "stale-handle", "stale-handle"}},
    {"OlderChipsTakeNoNullStreamForThese",
     [] {
       OK(aclrtSetDevice(0));
       IS(aclrtSetStreamFailureMode(nullptr, 1), kBadValue);
     },
     R"({"soc": "Ascend310P3"})"},
    {"ABoundStreamIsTheModels",
     [] {
       const Model model;
       OK(aclmdlRIBindStream(model.handle, model.stream, 0));
       IS(aclrtDestroyStream(model.stream), kStreamModel);
       IS(aclrtDestroyStreamForce(model.stream), kStreamModel);
       IS(aclrtStreamAbort(model.stream), ACL_ERROR_RT_INTERNAL_ERROR);
       IS(aclrtSetStreamFailureMode(model.stream, 0), kUnsupported);
       OK(aclmdlRIUnbindStream(model.handle, model.stream));
       OK(aclrtDestroyStream(model.stream));
     }},
    {"OnlyAnEventsLatestRecordPutsItInAModel",
     [] {
       const Model model;
       aclrtEvent event = EventWith(ACL_EVENT_SYNC);
       OK(aclmdlRIBindStream(model.handle, model.stream, 0));
       OK(aclrtRecordEvent(event, nullptr));
       OK(aclrtStreamWaitEvent(model.stream, event));
       OK(aclrtSynchronizeEvent(event));
       OK(aclrtRecordEvent(event, model.stream));
       IS(aclrtSynchronizeEvent(event), kBadValue);
       OK(aclrtRecordEvent(event, nullptr));
       OK(aclrtSynchronizeEvent(event));
       OK(aclrtRecordEvent(event, model.stream));
       OK(aclmdlRIUnbindStream(model.handle, model.stream));
       IS(aclrtSynchronizeEvent(event), kUnsupported);
     },
     "{}",
     "[]",
     {"unmodelled"}},
    {"AModelNeedsAStream",
     [] {
       const Model model;
       IS(aclmdlRIBindStream(model.handle, nullptr, 0), kUnsupported);
       IS(aclmdlRIBuildEnd(model.handle, nullptr), kStreamModel);
       model.Complete();
       OK(aclmdlRIUnbindStream(model.handle, model.stream));
       IS(aclmdlRIBuildEnd(model.handle, nullptr), kStreamModel);
     }},
    {"APersistentStreamLaunchesAModel",
     [] {
       const Model model;
       model.Complete();
       IS(aclmdlRIExecuteAsync(model.handle, model.stream), kBadValue);
       OK(aclmdlRIExecuteAsync(model.handle, StreamWith(ACL_STREAM_PERSISTENT)));
     }},
    {"ButNotOnThe950",
     [] {
       const Model model;
       model.Complete();
       IS(aclmdlRIExecuteAsync(model.handle, StreamWith(ACL_STREAM_PERSISTENT)), kBadValue);
     },
     R"({"soc": "Ascend950PR_9579"})"},
    {"WhatIsForTheDevicesUse",
     [] {
       OK(aclrtSetDevice(0));
       IS(aclrtSetStreamFailureMode(StreamWith(ACL_STREAM_DEVICE_USE_ONLY), 1), kUnsupported);
       OK(aclrtSynchronizeEvent(EventWith(ACL_EVENT_DEVICE_USE_ONLY)));
     }},
    {"ACaptureBarsPageableCopiesOnOtherStreams",
     [] {
       const Bench bench;
       uint8_t pageable[8] = {};
       aclmdlRI model = nullptr;
       for (const auto mode : {ACL_MODEL_RI_CAPTURE_MODE_GLOBAL, ACL_MODEL_RI_CAPTURE_MODE_RELAXED}) {
         const bool barred = mode == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL;
         const int answer = barred ? ACL_ERROR_RT_CAPTURE_MODE_BLOCK_ASYNC : 0;
         OK(aclmdlRICaptureBegin(bench.stream, mode));
         IS(aclrtMemcpyAsync(bench.device, 8, pageable, 8, kUp, bench.other), answer);
         IS(aclrtMemcpy2dAsync(bench.device, 4, pageable, 4, 4, 2, kUp, bench.other), answer);
         IS(aclrtMemset(bench.device, 1, 0, 2), barred ? ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT : kBadValue);
         OK(aclmdlRICaptureEnd(bench.stream, &model));
       }
     }},
    {"EventsOfAStoppedContext",
     [] {
       const Bench bench;
       aclrtEvent unrecorded = NewEvent();
       OK(aclrtSetStreamFailureMode(bench.stream, ACL_STOP_ON_FAILURE));
       bench.Fill(3, bench.stream);
       OK(aclrtRecordEvent(bench.event, bench.stream));
       IS(aclrtSynchronizeEvent(bench.event), 507013);
       IS(aclrtSynchronizeEvent(unrecorded), 507013);
       aclrtEventRecordedStatus status{};
       IS(aclrtQueryEventStatus(unrecorded, &status), 507013);
       OK(aclrtStreamWaitEvent(bench.other, bench.event));
     },
     "{}", R"([{"call": "aclrtMemsetAsync", "task": 507013}])"},
    {"ATimeOutIsCheckedBeforeTheHandle",
     [] {
       IS(aclrtSynchronizeEventWithTimeout(nullptr, -2), kBadValue);
       IS(aclrtSynchronizeEventWithTimeout(nullptr, 0), ACL_ERROR_INVALID_PARAM);
       IS(aclrtSynchronizeStreamWithTimeout(reinterpret_cast<void*>(0x1234), -2), kBadValue);
     }},
    {"DeviceIds",
     [] {
       int32_t id = 0;
       IS(aclrtGetLogicDevIdByUserDevId(-1, &id), kBadValue);
       IS(aclrtGetUserDevIdByLogicDevId(-1, &id), kBadValue);
       IS(rtGetLogicDevIdByUserDevId(-1, &id), ACL_ERROR_RT_INVALID_DEVICEID);
       OK(aclrtGetPhyDevIdByLogicDevId(0, &id));
       IS(TaskUpdateOffline(), 0);
       OK(aclrtSetDevice(0));
       OK(aclrtResetDevice(0));
       IS(TaskUpdateOffline(), 1);
     }},
    {"CpuKernelModes",
     [] {
       const std::string path = WriteFile(FreshPath("kernels.json"), "{}");
       for (const int mode : {-1, 0, 1, 2, 3}) {
         aclrtBinaryLoadOption option{ACL_RT_BINARY_LOAD_OPT_CPU_KERNEL_MODE, {}};
         option.value.cpuKernelMode = mode;
         aclrtBinaryLoadOptions options{&option, 1};
         aclrtBinHandle binary = nullptr;
         IS(aclrtBinaryLoadFromFile(path.c_str(), &options, &binary), mode == 0 || mode == 1 ? 0 : kBadValue);
         IS(aclrtBinaryLoadFromData("so", 2, &options, &binary), mode == 2 ? 0 : kBadValue);
       }
     }},
    {"LastErrorsThatDependOnTheFunction",
     [] {
       const auto leaves = [](int status, int expected_status, int expected_last_error) {
         IS(status, expected_status);
         IS(aclrtGetLastError(ACL_RT_THREAD_LEVEL), expected_last_error);
       };
       void* handle = nullptr;
       int32_t value = 0;
       leaves(aclrtCreateNotify(&handle, 0), kNoContext, 0);
       leaves(aclrtResetDeviceForce(1000), ACL_ERROR_RT_INVALID_DEVICEID, 0);
       const Model model;
       leaves(aclrtSynchronizeStreamWithTimeout(nullptr, -2), kBadValue, 0);
       leaves(aclrtSynchronizeStreamWithTimeout(nullptr, 0), kBadValue, kBadValue);
       leaves(aclmdlRIBuildBegin(&handle, 1), kBadValue, 0);
       leaves(aclmdlRIBindStream(model.handle, model.stream, 1), kBadValue, 0);
       leaves(aclmdlRIBindStream(model.handle, nullptr, 0), kUnsupported, kUnsupported);
       leaves(aclrtGetDeviceCapability(0, static_cast<aclrtDevFeatureType>(0), &value), kBadValue, 0);
       leaves(aclrtGetDeviceCapability(0, static_cast<aclrtDevFeatureType>(-1), &value), kBadValue, kBadValue);
     }},
    {"StopModeOfAStreamThatHasStopped",
     [] {
       OK(aclrtSetDevice(0));
       aclrtStream stream = NewStream();
       OK(aclrtSetStreamFailureMode(stream, ACL_STOP_ON_FAILURE));
       OK(aclrtSetStreamFailureMode(stream, ACL_STOP_ON_FAILURE));
       OK(aclrtMemsetAsync(OnDevice(0), kSize, 0, kSize, stream));
       IS(aclrtSynchronizeStream(stream), 507001);
       IS(aclrtSetStreamFailureMode(stream, ACL_STOP_ON_FAILURE), kUnsupported);
     },
     "{}", R"([{"call": "aclrtMemsetAsync", "task": 507001}])"},
    {"OutputsOfFailedCalls",
     [] {
       size_t size = 1;
       size_t index = 7;
       IS(aclrtMemcpyBatch(nullptr, nullptr, nullptr, &size, 1, nullptr, nullptr, 1, &index), ACL_ERROR_INVALID_PARAM);
       IS(index, 7);
       aclrtBinHandle binary = &size;
       IS(aclrtBinaryLoadFromFile("/no/such/file", nullptr, &binary), kBadValue);
       EXPECT_EQ(binary, nullptr);
     }},
};

class Sequences : public testing::TestWithParam<Sequence> {};

TEST_P(Sequences, AreAnsweredAsByTheRuntime) {
  const Sequence& sequence = GetParam();
  const std::string scenario = std::string(R"({"checks": {"leak": "off"}, "machine": )") + sequence.machine +
                               R"(, "rules": )" + sequence.rules + "}";
  EXPECT_TRUE(Finds(RunProgram(scenario, sequence.calls), sequence.findings));
}

INSTANTIATE_TEST_SUITE_P(, Sequences, testing::ValuesIn(kSequences), testing::PrintToStringParamName());

}  // namespace
}  // namespace fakenpu::test
