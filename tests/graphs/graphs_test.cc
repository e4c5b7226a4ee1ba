#include <thread>

#include "fakenpu/kernel.h"
#include "tests/device/program.h"

namespace fakenpu::test {
namespace {

constexpr auto kGlobal = ACL_MODEL_RI_CAPTURE_MODE_GLOBAL;
constexpr auto kThreadLocal = ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL;
constexpr auto kRelaxed = ACL_MODEL_RI_CAPTURE_MODE_RELAXED;
constexpr int kModelFailed = 507011;
constexpr uint32_t kHead = 0;
constexpr uint32_t kNotHead = 0x7fffffff;

// Releases whatever a test made through it.
struct Studio : Bench {
  Studio() {
    for (aclrtEvent* one : {&fork, &join}) OK(aclrtCreateEventExWithFlag(one, ACL_EVENT_SYNC));
    OK(aclrtCreateEventWithFlag(&external, ACL_EVENT_EXTERNAL));
  }
  ~Studio() {
    if (model != nullptr) OK(aclmdlRIDestroy(model));
    for (aclrtStream one : bound) OK(aclrtDestroyStream(one));
    for (aclrtEvent one : {fork, join, external}) OK(aclrtDestroyEvent(one));
  }

  // Appends a digit to the first word of the device buffer, so that its value tells what ran and in which order.
  void Note(uint32_t digit, aclrtStream on) {
    const auto note = [](Kernel& kernel, uint32_t* log, uint32_t one) {
      kernel.Write(log, kernel.Read(log) * 10 + one);
    };
    OK(LaunchKernel("note", 1, on, note, word(0), digit));
  }
  uint32_t* word(size_t index) { return reinterpret_cast<uint32_t*>(device) + index; }
  void Set(size_t index, uint32_t value) { OK(aclrtMemcpy(word(index), 4, &value, 4, kUp)); }
  uint32_t Notes() {
    uint32_t notes = 0;
    OK(aclrtMemcpyAsync(&notes, 4, device, 4, kDown, stream));
    Set(0, 0);
    return notes;
  }

  void Order(aclrtStream first, aclrtEvent through, aclrtStream then) {
    OK(aclrtRecordEvent(through, first));
    OK(aclrtStreamWaitEvent(then, through));
  }
  void Begin(aclmdlRICaptureMode mode = kGlobal) {
    Set(0, 0);
    OK(aclmdlRICaptureBegin(stream, mode));
  }
  aclError End() { return aclmdlRICaptureEnd(stream, &model); }
  void Launch() { OK(aclmdlRIExecuteAsync(model, stream)); }
  aclError Replay() {
    Launch();
    return aclrtSynchronizeStream(stream);
  }

  // The first is the head of a new built model.
  aclrtStream Bind() {
    if (bound.empty()) Set(0, 0);
    if (bound.empty()) OK(aclmdlRIBuildBegin(&model, 0));
    const uint32_t flag = bound.empty() ? kHead : kNotHead;
    OK(aclrtCreateStreamWithConfig(&bound.emplace_back(), 0, ACL_STREAM_PERSISTENT));
    OK(aclmdlRIBindStream(model, bound.back(), flag));
    return bound.back();
  }
  void Finish(aclrtStream on) {
    OK(aclmdlRIEndTask(model, on));
    OK(aclmdlRIBuildEnd(model, nullptr));
  }

  aclmdlRI model = nullptr;
  aclrtEvent fork = nullptr;
  aclrtEvent join = nullptr;
  aclrtEvent external = nullptr;
  std::vector<aclrtStream> bound;
};

void OnAnotherThread(const std::function<void()>& body) {
  aclrtContext context = nullptr;
  OK(aclrtGetCurrentContext(&context));
  std::thread([&] {
    OK(aclrtSetCurrentContext(context));
    body();
  }).join();
}

struct Case {
  const char* name;
  void (*program)(Studio& studio, bool wrong);
  const char* kind = nullptr;  // What the program's mistake raises, if it can be told to make one.
  const char* more = "";       // Of the scenario.
};

const Case kCases[] = {
    {"CaptureRunsNothingAndEachReplayRunsAll",
     [](Studio& studio, bool) {
       studio.Begin();
       studio.Note(1, studio.stream);
       studio.Order(studio.stream, studio.fork, studio.other);
       studio.Note(2, studio.other);
       studio.Order(studio.other, studio.join, studio.stream);
       studio.Note(3, studio.stream);
       OK(studio.End());
       IS(studio.Notes(), 0);
       studio.Launch();
       studio.Note(9, studio.stream);
       studio.Launch();
       IS(studio.Notes(), 1239123);
       OK(aclmdlRIExecuteAsync(studio.model, studio.other));
       studio.Launch();
       IS(studio.Notes(), 123123);
     }},
    {"CaptureForbidsWaits",
     [](Studio& studio, bool) {
       uint8_t pageable = 0;
       aclrtStreamStatus status{};
       aclrtEventRecordedStatus recorded{};
       aclmdlRI model = nullptr;
       OK(aclrtRecordEvent(studio.join, studio.other));
       IS(studio.End(), 107029);
       IS(aclrtRecordEventWithFlag(studio.fork, studio.stream, 2), 100000);
       studio.Begin();
       IS(aclmdlRICaptureBegin(studio.stream, kGlobal), 107027);
       IS(aclrtMemcpyAsync(studio.device, 1, &pageable, 1, kUp, studio.stream), 107000);
       IS(aclrtDestroyStream(studio.stream), 107027);
       IS(aclrtSynchronizeStream(studio.stream), 107027);
       IS(aclrtStreamQuery(studio.stream, &status), 107027);
       IS(aclrtSynchronizeDevice(), 107027);
       IS(aclrtRecordEvent(studio.event, studio.stream), 207000);
       IS(aclrtStreamWaitEvent(studio.stream, studio.join), 107024);
       OK(aclrtRecordEvent(studio.fork, studio.stream));
       IS(aclrtSynchronizeEvent(studio.fork), 107028);
       IS(aclrtQueryEventStatus(studio.fork, &recorded), 107028);
       IS(aclrtStreamWaitEvent(nullptr, studio.fork), 107031);
       IS(aclrtSynchronizeEvent(studio.external), 207000);
       OK(aclmdlRICaptureGetInfo(studio.stream, nullptr, &model));
       IS(aclmdlRIDestroy(model), 107026);
       OK(studio.End());
       IS(model == studio.model, true);
       IS(aclmdlRIExecute(model, -1), 107000);
     }},
    {"ACaptureThatCannotEndIsThrownAway",
     [](Studio& studio, bool) {
       aclmdlRI second = nullptr;
       aclmdlRICaptureStatus status{};
       studio.Begin();
       studio.Order(studio.stream, studio.fork, studio.other);
       IS(aclmdlRICaptureEnd(studio.other, &second), 107036);
       IS(studio.End(), 107025);
       studio.Begin();
       OnAnotherThread([&] { IS(studio.End(), 107038); });
       studio.Begin();
       OK(aclmdlRICaptureBegin(studio.other, kGlobal));
       OK(aclrtRecordEvent(studio.fork, studio.stream));
       IS(aclrtStreamWaitEvent(studio.other, studio.fork), 107032);
       OK(aclmdlRICaptureGetInfo(studio.other, &status, nullptr));
       IS(status, ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED);
       IS(studio.End(), 507903);
       IS(aclmdlRICaptureEnd(studio.other, &second), 507903);
       OK(aclrtSynchronizeDevice());
     }},
    {"ModesBarSynchronousCalls",
     [](Studio& studio, bool) {
       const struct {
         aclmdlRICaptureMode capture, thread;
         bool bars_own, bars_others;
       } rows[] = {{kGlobal, kGlobal, true, true},
                   {kGlobal, kThreadLocal, true, false},
                   {kGlobal, kRelaxed, false, false},
                   {kThreadLocal, kGlobal, true, false},
                   {kRelaxed, kGlobal, false, false}};
       for (const auto& row : rows) {
         const auto attempt = [&](bool barred) {
           aclmdlRICaptureMode mode = row.thread;
           OK(aclmdlRICaptureThreadExchangeMode(&mode));
           IS(aclrtMemset(studio.device, 1, 0, 1), barred ? 107030 : 0);
           IS(aclrtMemcpy(studio.device, 1, studio.host, 1, kUp), barred ? 107030 : 0);
           OK(aclmdlRICaptureThreadExchangeMode(&mode));
         };
         studio.Begin(row.capture);
         attempt(row.bars_own);
         OnAnotherThread([&] { attempt(row.bars_others); });
         OK(studio.End());
         OK(aclmdlRIDestroy(std::exchange(studio.model, nullptr)));
       }
     }},
    {"AnUpdateReachesAReplayThatWaitsForIt",
     [](Studio& studio, bool) {
       aclrtTaskGrp group = nullptr;
       studio.Begin();
       OK(aclrtStreamWaitEvent(studio.stream, studio.external));
       OK(aclrtResetEvent(studio.external, studio.stream));
       IS(aclmdlRICaptureTaskGrpEnd(studio.stream, &group), 107033);
       OK(aclmdlRICaptureTaskGrpBegin(studio.stream));
       studio.Note(1, studio.stream);
       OK(aclmdlRICaptureTaskGrpEnd(studio.stream, &group));
       OK(studio.End());
       for (const uint32_t digit : {5, 6}) {
         studio.Launch();
         OK(aclmdlRICaptureTaskUpdateBegin(studio.other, group));
         studio.Note(digit, studio.other);
         OK(aclmdlRICaptureTaskUpdateEnd(studio.other));
         OK(aclrtRecordEvent(studio.external, studio.other));
         IS(studio.Notes(), digit);
       }
       OK(aclmdlRICaptureTaskUpdateBegin(studio.other, group));
       IS(aclmdlRICaptureTaskUpdateEnd(studio.other), 507000);
     }},
    {"AResetAheadOfItsRecordStillCounts",
     [](Studio& studio, bool) {
       studio.Set(0, 0);
       for (int round = 0; round < 2; ++round) {
         OK(aclrtStreamWaitEvent(studio.stream, studio.external));
         OK(aclrtResetEvent(studio.external, studio.stream));
         studio.Note(2, studio.stream);
         studio.Note(1, studio.other);
         OK(aclrtRecordEvent(studio.external, studio.other));
         IS(studio.Notes(), 12);
       }
     }},
    {"LabelsChooseByIndex",
     [](Studio& studio, bool) {
       aclrtStream head = studio.Bind();
       aclrtLabel labels[2];
       aclrtLabelList list = nullptr;
       for (aclrtLabel& label : labels) OK(aclrtCreateLabel(&label));
       IS(aclrtSetLabel(labels[0], head), 507000);
       OK(aclrtCreateLabelList(labels, 2, &list));
       IS(aclrtSwitchLabelByIndex(studio.word(1), 2, list, studio.stream), 107005);
       OK(aclrtSwitchLabelByIndex(studio.word(1), 2, list, head));
       for (const uint32_t index : {0, 1}) {
         studio.Note(9, head);
         OK(aclrtSetLabel(labels[index], head));
         studio.Note(index + 1, head);
       }
       IS(aclmdlRIBuildEnd(studio.model, nullptr), kModelFailed);
       studio.Finish(head);
       for (const auto& [index, notes] : {std::pair(0, 192), {1, 2}, {7, 2}}) {
         studio.Set(1, index);
         OK(aclmdlRIExecute(studio.model, -1));
         IS(studio.Notes(), notes);
       }
       OK(aclrtDestroyLabelList(list));
       for (aclrtLabel label : labels) OK(aclrtDestroyLabel(label));
     }},
    {"SwitchesAndActivationsMakeALoop",
     [](Studio& studio, bool) {
       aclrtStream head = studio.Bind();
       aclrtStream body = studio.Bind();
       IS(aclmdlRIBindStream(studio.model, body, 0), 107005);
       IS(aclmdlRIBindStream(studio.model, studio.other, 0), 107000);
       IS(aclmdlRIUnbindStream(studio.model, body) + aclmdlRIUnbindStream(studio.model, body), 107005);
       OK(aclmdlRIBindStream(studio.model, body, kNotHead));
       studio.Set(1, 300);
       studio.Set(2, 1);
       OK(aclrtSwitchStream(studio.word(0), ACL_RT_LESS, studio.word(1), ACL_RT_SWITCH_INT32, body, nullptr, head));
       studio.Note(7, head);
       OK(aclrtReduceAsync(studio.word(0), studio.word(2), 4, ACL_RT_MEMCPY_SDMA_AUTOMATIC_SUM, ACL_INT32, body,
                           nullptr));
       OK(aclrtActiveStream(head, body));
       studio.Finish(head);
       studio.Launch();
       studio.Launch();
       IS(studio.Notes(), 30077);
     }},
    {"ACapturedFaultFailsEachReplay",
     [](Studio& studio, bool) {
       studio.Begin();
       studio.Note(1, studio.stream);
       studio.Fill(0, studio.stream);
       studio.Note(2, studio.stream);
       OK(studio.End());
       for (int twice = 0; twice < 2; ++twice) IS(studio.Replay(), kModelFailed);
       OK(aclrtSynchronizeDevice());
       IS(studio.Notes(), 11);
     },
     nullptr, R"("rules": [{"call": "aclrtMemsetAsync", "task": 507015}])"},
    {"AFailedLaunchRunsNothing",
     [](Studio& studio, bool) {
       studio.Begin();
       studio.Note(1, studio.stream);
       OK(studio.End());
       IS(studio.Replay(), 507015);
       OK(studio.Replay());
       IS(studio.Notes(), 1);
     },
     nullptr, R"("rules": [{"call": "aclmdlRIExecuteAsync", "nth": 1, "task": 507015}])"},
    {"AbortEndsAReplayThatWaits",
     [](Studio& studio, bool) {
       studio.Begin();
       OK(aclrtStreamWaitEvent(studio.stream, studio.external));
       studio.Note(1, studio.stream);
       OK(studio.End());
       studio.Launch();
       IS(aclrtSynchronizeStreamWithTimeout(studio.stream, 1), 507046);
       OK(aclrtStreamAbort(studio.stream));
       OK(aclrtRecordEvent(studio.external, studio.other));
       OK(studio.Replay());
       IS(studio.Notes(), 1);
     }},
    {"AbortEndsAnEndlessLoop",
     [](Studio& studio, bool) {
       aclrtStream head = studio.Bind();
       OK(aclrtActiveStream(head, head));
       studio.Finish(head);
       studio.Launch();
       OK(aclmdlRIAbort(studio.model));
       IS(aclrtSynchronizeStream(studio.stream), kModelFailed);
     }},
    {"ModelsHaveNamesAndCanBePrinted",
     [](Studio& studio, bool) {
       char name[8] = "";
       const std::string path = FreshPath("model.json");
       studio.Begin();
       OK(LaunchKernel("a \"kernel\"", 1, studio.stream, [](Kernel& /*kernel*/) {}));
       studio.Fill(0, studio.stream);
       OK(studio.End());
       OK(aclmdlRISetName(studio.model, "decoder"));
       IS(aclmdlRIGetName(studio.model, 7, name), 507000);
       OK(aclmdlRIGetName(studio.model, 8, name));
       EXPECT_STREQ(name, "decoder");
       IS(aclmdlRIDebugJsonPrint(studio.model, "/no/such/folder/model.json", 0), 107000);
       OK(aclmdlRIDebugJsonPrint(studio.model, path.c_str(), 0));
       EXPECT_EQ(Json{ReadFile(path)}.Each("", "/name"), (Words{"a \"kernel\"", "aclrtMemsetAsync"}));
     }},
    {"FreedBeforeAReplay",
     [](Studio& studio, bool wrong) {
       studio.Begin();
       studio.Fill(0, studio.stream);
       OK(studio.End());
       OK(studio.Replay());
       OK(aclrtFree(std::exchange(studio.device, nullptr)));
       if (wrong) OK(studio.Replay());
     },
     "use-after-free"},
    {"FreedDuringAReplay",
     [](Studio& studio, bool wrong) {
       studio.Begin();
       studio.Fill(0, studio.stream);
       OK(studio.End());
       studio.Launch();
       if (!wrong) OK(aclmdlRIDestroy(std::exchange(studio.model, nullptr)));  // Which waits.
       OK(aclrtFree(std::exchange(studio.device, nullptr)));
     },
     "in-flight"},
    {"FreedBeforeItsBranchIsTaken",
     [](Studio& studio, bool wrong) {
       aclrtStream head = studio.Bind();
       aclrtStream branch = studio.Bind();
       OK(aclrtActiveStream(branch, head));
       studio.Fill(0, branch);
       studio.Finish(branch);
       studio.Launch();
       if (!wrong) OK(aclrtSynchronizeStream(studio.stream));
       OK(aclrtFree(std::exchange(studio.device, nullptr)));
       OK(aclrtSynchronizeStream(studio.stream));
     },
     "in-flight"},
    {"SourceOverwrittenDuringAReplay",
     [](Studio& studio, bool wrong) {
       studio.Begin();
       studio.Upload(studio.stream);
       OK(studio.End());
       studio.host[0] = 5;
       studio.Launch();
       if (wrong) studio.host[0] = 6;
       OK(aclrtSynchronizeStream(studio.stream));
     },
     "in-flight"},
    {"ABuiltModelDestroyedDuringAReplay",
     [](Studio& studio, bool wrong) {
       studio.Finish(studio.Bind());
       studio.Launch();
       if (!wrong) OK(aclrtSynchronizeStream(studio.stream));
       OK(aclmdlRIDestroy(std::exchange(studio.model, nullptr)));
     },
     "in-flight"},
    {"ARaceBetweenItsStreams",
     [](Studio& studio, bool wrong) {
       studio.Begin();
       if (!wrong) studio.Fill(1, studio.stream);
       studio.Order(studio.stream, studio.fork, studio.other);
       if (wrong) studio.Fill(1, studio.stream);
       studio.Download(studio.other);
       studio.Order(studio.other, studio.join, studio.stream);
       OK(studio.End());
       OK(studio.Replay());
     },
     "race"},
    {"ARaceWithAStreamOutside",
     [](Studio& studio, bool wrong) {
       studio.Begin();
       studio.Fill(7, studio.stream);
       OK(aclrtRecordEventWithFlag(studio.fork, studio.stream, ACL_EVENT_RECORD_EXTERNAL));
       OK(studio.End());
       studio.Launch();
       if (!wrong) OK(aclrtStreamWaitEvent(studio.other, studio.fork));
       studio.Download(studio.other);
       OK(aclrtSynchronizeStream(studio.other));
       if (!wrong) IS(studio.host[0], 7);
       OK(aclrtSynchronizeDevice());
     },
     "race"},
    {"AnExternalWaitForADestroyedEvent",
     [](Studio& studio, bool wrong) {
       aclrtEvent event = nullptr;
       OK(aclrtCreateEventExWithFlag(&event, ACL_EVENT_SYNC));
       studio.Begin();
       OK(aclrtStreamWaitEventWithFlag(studio.stream, event, 0, ACL_EVENT_WAIT_EXTERNAL));
       studio.Note(2, studio.stream);
       OK(studio.End());
       studio.Note(1, studio.other);
       OK(aclrtRecordEvent(event, studio.other));
       studio.Launch();
       IS(studio.Notes(), 12);
       OK(aclrtDestroyEvent(event));
       if (wrong) OK(studio.Replay());
     },
     "stale-handle"},
    {"NeverDestroyed",
     [](Studio& studio, bool wrong) {
       studio.Begin();
       OK(studio.End());
       if (wrong) studio.model = nullptr;
     },
     "leak"},
};

struct Trial {
  const Case* about;
  bool wrong;
  const char* schedule;
};

std::vector<Trial> Trials() {
  std::vector<Trial> trials;
  for (const Case& about : kCases) {
    for (const char* schedule : {"late", "eager", "random"}) {
      trials.push_back({&about, false, schedule});
      if (about.kind != nullptr) trials.push_back({&about, true, schedule});
    }
  }
  return trials;
}

class Graphs : public testing::TestWithParam<Trial> {};
INSTANTIATE_TEST_SUITE_P(All, Graphs, testing::ValuesIn(Trials()), [](const auto& info) {
  return std::string(info.param.about->name) + (info.param.wrong ? "_" : "_right_") + info.param.schedule;
});

TEST_P(Graphs, GiveTheirResultsAndFindings) {
  const Trial& trial = GetParam();
  const RunResult run = RunProgram(OnSchedule(trial.schedule, trial.about->more), [&] {
    Studio studio;
    trial.about->program(studio, trial.wrong);
  });
  EXPECT_TRUE(Finds(run, trial.wrong ? Words{trial.about->kind} : Words{}));
}

TEST(BuiltModel, ThatNeverReachesItsEndIsADeadlock) {
  const RunResult run = RunProgram("", [] {
    Studio studio;
    studio.Bind();
    studio.Finish(studio.Bind());
    studio.Replay();
  });
  EXPECT_EQ(run.FindingKinds(), Words{"deadlock"}) << run;
  EXPECT_TRUE(Contains(run.err, "short of its end task"));
}

}  // namespace
}  // namespace fakenpu::test
