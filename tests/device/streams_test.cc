// The runtime's answers for streams, events, notifies and callbacks, and the faults that a scenario gives their tasks.
#include <pthread.h>

#include <thread>

#include "tests/device/program.h"

namespace fakenpu::test {
namespace {

struct Answer {
  const char* situation;
  int expected;
  int (*call)(const Bench& bench);
};

void Nothing(void* /*data*/) {}

aclrtEvent EventWith(uint32_t flag, bool reusable = false) {
  aclrtEvent event = nullptr;
  OK(reusable ? aclrtCreateEventExWithFlag(&event, flag) : aclrtCreateEventWithFlag(&event, flag));
  return event;
}

template <typename Call>
int InAnotherContext(const Call& call) {
  OK(aclrtSetDevice(1));
  const int status = call();
  OK(aclrtSetDevice(0));
  return status;
}

template <typename Call>
int WithNoContext(const Call& call) {
  int status = 0;
  std::thread([&] { status = call(); }).join();
  return status;
}

template <typename Status>
int StatusFrom(aclError (*query)(void*, Status*), void* handle) {
  Status status{};
  OK(query(handle, &status));
  return status;
}

int Subscribed(const Bench& bench) { return aclrtSubscribeReport(pthread_self(), bench.stream); }

#define ANSWER(situation, expected, ...)                                                     \
  {                                                                                          \
#situation, expected, []([[maybe_unused]] const Bench& b) -> int { return __VA_ARGS__; } \
  }

const Answer kAnswers[] = {
    ANSWER(CreateStreamIntoNull, 100000, aclrtCreateStream(nullptr)),
    ANSWER(CreateStreamWithNoContext, 107002, WithNoContext([] {
             aclrtStream stream;
             return aclrtCreateStream(&stream);
           })),
    ANSWER(PriorityIsClamped, 7,
           [] {
             rtStream_t stream;
             OK(rtStreamCreate(&stream, 99));
             return StatusFrom(aclrtStreamGetPriority, stream);
           }()),
    ANSWER(UnknownFlagsAreDropped, ACL_STREAM_FAST_SYNC,
           [] {
             aclrtStream stream;
             OK(aclrtCreateStreamWithConfig(&stream, 0, 0x1002));
             return StatusFrom(aclrtStreamGetFlags, stream);
           }()),
    ANSWER(DestroyNullStream, 100000, aclrtDestroyStream(nullptr)),
    ANSWER(DestroyStreamOfAnotherContext, 107003, InAnotherContext([&] { return aclrtDestroyStream(b.stream); })),
    ANSWER(DestroyStreamWithNoContext, 107002, WithNoContext([&] { return aclrtDestroyStream(b.stream); })),
    ANSWER(DestroyStreamWaits, 3,
           [&] {
             aclrtStream stream = NewStream();
             b.Fill(3, stream);
             OK(aclrtDestroyStream(stream));
             return ByteAt(b.device);
           }()),
    ANSWER(HandleIsCheckedBeforeContext, 107017, WithNoContext([&] { return aclrtSynchronizeStream(b.event); })),
    ANSWER(WildHandle, 107017, aclrtSynchronizeStream(reinterpret_cast<void*>(0x1234))),
    ANSWER(NullStreamWaitsForTheDefaultOnly, 2, b.Fill(3, b.stream), aclrtSynchronizeStream(nullptr), ByteAt(b.device)),
    ANSWER(NullStreamIsTheDefault, 3, b.Fill(3, nullptr), aclrtSynchronizeStream(nullptr), ByteAt(b.device)),
    ANSWER(WaitForStreamOfAnotherContext, 0, InAnotherContext([&] { return aclrtSynchronizeStream(b.stream); })),
    ANSWER(WaitWithNoContext, 107002, WithNoContext([&] { return aclrtSynchronizeStream(b.stream); })),
    ANSWER(TimeoutOfZero, 107000, aclrtSynchronizeStreamWithTimeout(b.stream, 0)),
    ANSWER(TimeoutBelowMinusOne, 107000, aclrtSynchronizeDeviceWithTimeout(-2)),
    ANSWER(QueryOfPendingWork, ACL_STREAM_STATUS_NOT_READY, b.Fill(3, b.stream),
           StatusFrom(aclrtStreamQuery, b.stream)),
    ANSWER(QueryOfAnIdleStream, ACL_STREAM_STATUS_COMPLETE, StatusFrom(aclrtStreamQuery, b.stream)),
    ANSWER(RtQueryOfPendingWork, 507004, b.Fill(3, b.stream), rtStreamQuery(b.stream)),
    ANSWER(RtQueryLeavesNoLastError, 0, b.Fill(3, b.stream), rtStreamQuery(b.stream),
           aclrtGetLastError(ACL_RT_THREAD_LEVEL)),
    ANSWER(QueryIntoNull, 100000, aclrtStreamQuery(b.stream, nullptr)),
    ANSWER(DeviceWaitIsForThisContextOnly, 2, b.Fill(3, b.stream), InAnotherContext(aclrtSynchronizeDevice),
           ByteAt(b.device)),
    ANSWER(DeviceWaitWithNoContext, 107002, WithNoContext(aclrtSynchronizeDevice)),
    ANSWER(AbortDropsWork, 2, b.Fill(3, b.stream), aclrtStreamAbort(b.stream), aclrtSynchronizeStream(b.stream),
           ByteAt(b.device)),
    ANSWER(StopThenContinue, 207000, aclrtSetStreamFailureMode(b.stream, 1), aclrtSetStreamFailureMode(b.stream, 0)),
    ANSWER(StopAgainWithExtraBits, 0, aclrtSetStreamFailureMode(b.stream, 1), aclrtSetStreamFailureMode(b.stream, 3)),
    ANSWER(CreateEventIntoNull, 100000, aclrtCreateEvent(nullptr)),
    ANSWER(CreateEventWithNoContext, 107002, WithNoContext([] {
             aclrtEvent event;
             return aclrtCreateEvent(&event);
           })),
    ANSWER(EventFlagOfZero, 107000,
           [] {
             aclrtEvent event;
             return aclrtCreateEventWithFlag(&event, 0);
           }()),
    ANSWER(ExternalWithOtherFlags, 107000,
           [] {
             aclrtEvent event;
             return aclrtCreateEventWithFlag(&event, ACL_EVENT_EXTERNAL | ACL_EVENT_SYNC);
           }()),
    ANSWER(DestroyEventWithRecordPending, 0,
           [&] {
             aclrtEvent event = NewEvent();
             OK(aclrtRecordEvent(event, b.stream));
             return WithNoContext([&] { return aclrtDestroyEvent(event); });
           }()),
    ANSWER(RecordNullEvent, 100000, aclrtRecordEvent(nullptr, b.stream)),
    ANSWER(RecordOnStreamOfAnotherContext, 107003,
           InAnotherContext([&] { return aclrtRecordEvent(b.event, b.stream); })),
    ANSWER(StatusOfUnrecordedEvent, ACL_EVENT_RECORDED_STATUS_NOT_READY, StatusFrom(aclrtQueryEventStatus, b.event)),
    ANSWER(StatusOfUnrecordedExEvent, ACL_EVENT_RECORDED_STATUS_COMPLETE,
           StatusFrom(aclrtQueryEventStatus, EventWith(ACL_EVENT_SYNC, true))),
    ANSWER(StatusOfPendingRecord, ACL_EVENT_RECORDED_STATUS_NOT_READY, aclrtRecordEvent(b.event, b.stream),
           WithNoContext([&] { return StatusFrom(aclrtQueryEventStatus, b.event); })),
    ANSWER(OldQueryOfUnrecordedEvent, ACL_EVENT_STATUS_COMPLETE, StatusFrom(aclrtQueryEvent, b.event)),
    ANSWER(RtQueryOfPendingRecord, 507006, aclrtRecordEvent(b.event, b.stream), rtEventQuery(b.event)),
    ANSWER(ResetOfExEvent, 207000, aclrtResetEvent(EventWith(ACL_EVENT_SYNC, true), b.stream)),
    ANSWER(WaitStatusWithNoWait, ACL_EVENT_WAIT_STATUS_COMPLETE, StatusFrom(aclrtQueryEventWaitStatus, b.event)),
    ANSWER(HostWaitForUnrecordedEvent, 0, aclrtSynchronizeEvent(b.event)),
    ANSWER(EventTimeoutOfZero, 107000, aclrtSynchronizeEventWithTimeout(b.event, 0)),
    ANSWER(StreamWaitForUnrecordedEvent, 107000, aclrtStreamWaitEvent(b.stream, b.event)),
    ANSWER(StreamWaitForUnrecordedExEvent, 0, aclrtStreamWaitEvent(b.stream, EventWith(ACL_EVENT_SYNC, true)),
           aclrtSynchronizeStream(b.stream)),
    ANSWER(StreamWaitHoldsUntilALaterRecord, 0,
           [&] {
             aclrtEvent event = EventWith(ACL_EVENT_SYNC);
             OK(aclrtStreamWaitEvent(b.stream, event));
             EXPECT_EQ(aclrtSynchronizeStreamWithTimeout(b.stream, 5), 507046);
             OK(aclrtRecordEvent(event, b.other));
             return aclrtSynchronizeStream(b.stream);
           }()),
    ANSWER(StreamWaitForTimingEvent, 207000, aclrtStreamWaitEvent(b.stream, EventWith(ACL_EVENT_TIME_LINE))),
    ANSWER(WaitThatTimesOutFailsTheNextSync, 107020, aclrtSetOpWaitTimeout(10),
           aclrtStreamWaitEvent(b.stream, EventWith(ACL_EVENT_SYNC)), aclrtSynchronizeStream(b.stream)),
    ANSWER(ElapsedTimeIntoNull, 100000, aclrtEventElapsedTime(nullptr, b.event, b.event)),
    ANSWER(ElapsedTimeOfUnrecordedEvents, 507000,
           [&] {
             float time;
             return aclrtEventElapsedTime(&time, b.event, b.event);
           }()),
    ANSWER(ElapsedTimeBeforeTheWait, 107006,
           [&] {
             float time;
             OK(aclrtRecordEvent(b.event, b.stream));
             return aclrtEventElapsedTime(&time, b.event, b.event);
           }()),
    ANSWER(ElapsedTimeBackwards, true,
           [&] {
             aclrtEvent later = NewEvent();
             OK(aclrtRecordEvent(b.event, b.stream));
             OK(aclrtRecordEvent(later, b.stream));
             OK(aclrtSynchronizeEvent(later));
             float time = 1;
             OK(aclrtEventElapsedTime(&time, later, b.event));
             return time <= 0;
           }()),
    ANSWER(NullNotify, 100000, aclrtRecordNotify(nullptr, b.stream)),
    ANSWER(NotifyOnStreamOfAnotherContext, 107003,
           InAnotherContext([&] { return aclrtRecordNotify(NewNotify(), b.stream); })),
    ANSWER(TwoRecordsAreOneSignal, 107020,
           [&] {
             aclrtNotify notify = NewNotify();
             for (int round = 0; round < 2; ++round) OK(aclrtRecordNotify(notify, b.stream));
             for (int round = 0; round < 2; ++round) OK(aclrtWaitAndResetNotify(notify, b.stream, 10));
             return aclrtSynchronizeStream(b.stream);
           }()),
    ANSWER(SubscribeTwice, 107011, Subscribed(b), Subscribed(b)),
    ANSWER(SubscribeOnTwoDevices, 107012, Subscribed(b),
           InAnotherContext([] { return aclrtSubscribeReport(pthread_self(), NewStream()); })),
    ANSWER(SubscribeToTwoStreams, 0, Subscribed(b), aclrtSubscribeReport(pthread_self(), b.other)),
    ANSWER(UnsubscribeWithoutSubscribing, 107011, aclrtUnSubscribeReport(pthread_self(), b.stream)),
    ANSWER(UnsubscribeAnotherThread, 107012, Subscribed(b), aclrtUnSubscribeReport(1, b.stream)),
    ANSWER(CallbackWithoutSubscribing, 107015, aclrtLaunchCallback(Nothing, nullptr, ACL_CALLBACK_BLOCK, b.stream)),
    ANSWER(NullHostFunction, 107000, aclrtLaunchHostFunc(b.stream, nullptr, nullptr)),
    ANSWER(BadBlockType, 100000,
           aclrtLaunchCallback(Nothing, nullptr, static_cast<aclrtCallbackBlockType>(5), b.stream)),
    ANSWER(ReportTimeoutOfZero, 100000, aclrtProcessReport(0)),
    ANSWER(ReportWithoutSubscribing, 107012, aclrtProcessReport(-1)),
    ANSWER(NoCallbackInTime, 507012, Subscribed(b), aclrtProcessReport(5), aclrtGetLastError(ACL_RT_THREAD_LEVEL)),
    ANSWER(CallbackRunsOnTheCallingThread, true,
           [&] {
             pthread_t thread{};
             OK(Subscribed(b));
             OK(aclrtLaunchCallback([](void* out) { *static_cast<pthread_t*>(out) = pthread_self(); }, &thread,
                                    ACL_CALLBACK_BLOCK, b.stream));
             OK(aclrtProcessReport(-1));
             return thread == pthread_self();
           }()),
    ANSWER(HostFunctionRunsOnAnotherThread, true,
           [&] {
             pthread_t thread = pthread_self();
             OK(aclrtLaunchHostFunc(
                 b.stream, [](void* out) { *static_cast<pthread_t*>(out) = pthread_self(); }, &thread));
             OK(aclrtSynchronizeStream(b.stream));
             return thread != pthread_self();
           }()),
    ANSWER(HostFunctionOnASubscribedStream, 107011, Subscribed(b), aclrtLaunchHostFunc(b.stream, Nothing, nullptr)),
    ANSWER(SubscribeAfterAHostFunction, 107011, aclrtLaunchHostFunc(b.stream, Nothing, nullptr), Subscribed(b)),
    ANSWER(NullExceptionInfo, -1, aclrtGetTaskIdFromExceptionInfo(nullptr)),
};

class Runtime : public testing::TestWithParam<Answer> {};

TEST_P(Runtime, Answers) {
  const RunResult run = RunProgram(R"({"machine": {"time_scale": 0.001}})", [] {
    const Bench bench;
    EXPECT_EQ(GetParam().call(bench), GetParam().expected);
  });
  EXPECT_EQ(run.report["/exit"], "0") << run;
}

INSTANTIATE_TEST_SUITE_P(, Runtime, testing::ValuesIn(kAnswers), [](const auto& info) { return info.param.situation; });

TEST(Limits, CountDefaultStreamsAndEventsThatNeedAnId) {
  EXPECT_TRUE(Exits(RunProgram(R"({"machine": {"limits": {"streams": 3, "events": 1, "notifies": 1}}})",
                               [] {
                                 const Bench bench;
                                 void* handle = nullptr;
                                 EXPECT_EQ(aclrtCreateStream(&handle), ACL_ERROR_RT_NO_STREAM_RESOURCE);
                                 EventWith(ACL_EVENT_SYNC);
                                 EXPECT_EQ(aclrtCreateEventWithFlag(&handle, ACL_EVENT_SYNC),
                                           ACL_ERROR_RT_NO_EVENT_RESOURCE);
                                 aclrtNotify notify = NewNotify();
                                 EXPECT_EQ(aclrtCreateNotify(&handle, 0), ACL_ERROR_RT_NO_NOTIFY_RESOURCE);
                                 OK(aclrtDestroyNotify(notify));
                                 NewNotify();
                               }),
                    0));
}

std::string FirstFill(const std::string& keys) {
  return R"({"machine": {"time_scale": 0.001}, "rules": [{"call": "aclrtMemsetAsync", "nth": 1, )" + keys + "}]}";
}

TEST(TaskFault, IsReturnedOnceAndLaterTasksRun) {
  EXPECT_TRUE(Finds(RunProgram(FirstFill(R"("task": 507015)"),
                               [] {
                                 static aclrtExceptionInfo seen;
                                 const Bench bench;
                                 OK(aclrtSetExceptionInfoCallback([](aclrtExceptionInfo* info) { seen = *info; }));
                                 bench.Fill(3, bench.stream);
                                 uint32_t task = 0;
                                 OK(aclrtGetThreadLastTaskId(&task));
                                 bench.Download(bench.stream);
                                 EXPECT_EQ(aclrtSynchronizeStream(bench.stream), 507015);
                                 OK(aclrtSynchronizeStream(bench.stream));
                                 EXPECT_EQ(bench.host[0], 2);
                                 EXPECT_EQ(aclrtGetErrorCodeFromExceptionInfo(&seen), 507015U);
                                 EXPECT_EQ(aclrtGetTaskIdFromExceptionInfo(&seen), task);
                                 EXPECT_EQ(aclrtGetThreadIdFromExceptionInfo(&seen), static_cast<uint32_t>(gettid()));
                                 EXPECT_EQ(static_cast<int>(aclrtGetStreamIdFromExceptionInfo(&seen)),
                                           StatusFrom(aclrtStreamGetId, bench.stream));
                               }),
                    {}));
}

TEST(TaskFault, SticksToTheContextInStopMode) {
  EXPECT_TRUE(Finds(RunProgram(FirstFill(R"("task": 507015)"),
                               [] {
                                 const Bench bench;
                                 OK(aclrtSetStreamFailureMode(bench.other, ACL_STOP_ON_FAILURE));
                                 bench.Fill(3, bench.stream);
                                 bench.Download(bench.stream);
                                 for (aclrtStream stream : {bench.stream, bench.stream, bench.other})
                                   EXPECT_EQ(aclrtSynchronizeStream(stream), 507015);
                                 EXPECT_EQ(aclrtMemsetAsync(bench.device, kSize, 0, kSize, bench.other), 507015);
                                 EXPECT_EQ(bench.host[0], 1);
                               }),
                    {}));
}

TEST(TaskFault, HangsUntilTheStreamIsAbortedOnAShortenedClock) {
  EXPECT_TRUE(Finds(
      RunProgram(FirstFill(R"("task": "hang")"),
                 [] {
                   const Bench bench;
                   bench.Fill(3, bench.stream);
                   OK(aclrtRecordEvent(bench.event, bench.stream));
                   EXPECT_EQ(aclrtSynchronizeStreamWithTimeout(bench.stream, 40'000), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
                   EXPECT_EQ(aclrtSynchronizeEventWithTimeout(bench.event, 40'000), ACL_ERROR_RT_EVENT_SYNC_TIMEOUT);
                   EXPECT_EQ(aclrtSynchronizeDeviceWithTimeout(40'000), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
                   OK(aclrtStreamAbort(bench.stream));
                   bench.Fill(4, bench.stream);
                   OK(aclrtSynchronizeStream(bench.stream));
                   EXPECT_EQ(ByteAt(bench.device), 4);
                 }),
      {}));
}

TEST(TaskFault, TakesItsTime) {
  EXPECT_TRUE(Finds(RunProgram(FirstFill(R"("task": {"delay": "500s"})"),
                               [] {
                                 const Bench bench;
                                 bench.Fill(3, bench.stream);
                                 EXPECT_EQ(aclrtSynchronizeStreamWithTimeout(bench.stream, 1),
                                           ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
                                 OK(aclrtSynchronizeStream(bench.stream));
                                 EXPECT_EQ(ByteAt(bench.device), 3);
                               }),
                    {}));
}

TEST(TaskFault, KillsTheProcessWhenTheTaskRuns) {
  const RunResult run = RunProgram(FirstFill(R"("task": {"signal": "SIGKILL"})"), [] {
    const Bench bench;
    bench.Fill(3, bench.stream);
    OK(aclrtSynchronizeStream(bench.stream));
  });
  EXPECT_TRUE(Exits(run, 137));
  EXPECT_EQ(run.CallNames().back(), "aclrtSynchronizeStream");
}

TEST(TaskFault, OnACallThatQueuesNothingFailsTheRun) {
  EXPECT_TRUE(Exits(RunProgram(R"({"rules": [{"call": "aclrtMemset", "task": 507015}]})", [] { const Bench bench; }),
                    123, "queued no task"));
}

TEST(TaskFault, BreaksOnlyItsOwnDeviceUntilTheCure) {
  EXPECT_TRUE(Finds(RunProgram(FirstFill(R"("task": 507054, "sticky": "force-reset")"),
                               [] {
                                 void* memory = nullptr;
                                 OK(aclrtSetDevice(0));
                                 OK(aclrtMemsetAsync(OnDevice(0), kSize, 0, kSize, nullptr));
                                 EXPECT_EQ(aclrtSynchronizeDevice(), 507054);
                                 OK(aclrtResetDevice(0));
                                 { const Bench healthy(1); }
                                 OK(aclrtSetDevice(0));
                                 EXPECT_EQ(aclrtMallocHost(&memory, kSize), 507054);
                                 OK(aclrtResetDeviceForce(0));
                                 const Bench cured;
                               }),
                    {}));
}

}  // namespace
}  // namespace fakenpu::test
