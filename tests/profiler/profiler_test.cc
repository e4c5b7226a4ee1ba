// The profiler's states and answers.
#include "acl/acl_prof.h"
#include "profiling/aprof_pub.h"
#include "tests/device/program.h"

namespace fakenpu::test {
namespace {

constexpr int kFailed = -1;

aclprofConfig* NewConfig(uint64_t switches, uint32_t device = 0) {
  return aclprofCreateConfig(&device, 1, ACL_AICORE_NONE, nullptr, switches);
}

TEST(Profiler, ASessionGoesThroughItsStates) {
  const RunResult run = RunProgram("", [] {
    EXPECT_EQ(NewConfig(ACL_PROF_ACL_API, 8), nullptr);
    aclprofConfig* config = NewConfig(ACL_PROF_ACL_API);
    aclprofConfig* other = NewConfig(ACL_PROF_TASK_TIME);
    aclprofConfig* unknown = NewConfig(uint64_t{1} << 50);
    OK(aclprofStop(config));
    OK(aclprofFinalize());
    IS(aclprofInit("out", 2), ACL_ERROR_INVALID_PARAM);
    OK(aclprofInit("out", 3));
    IS(aclprofInit("out", 3), ACL_ERROR_REPEAT_INITIALIZE);
    OK(aclprofSetConfig(ACL_PROF_SYS_IO_FREQ, "100", 3));
    IS(aclprofSetConfig(ACL_PROF_SYS_IO_FREQ, "101", 3), ACL_ERROR_INVALID_PROFILING_CONFIG);
    IS(aclprofSetConfig(ACL_PROF_ARGS_MAX, "1", 1), ACL_ERROR_INVALID_PARAM);
    IS(aclprofStart(unknown), ACL_ERROR_PROF_MODULES_UNSUPPORTED);
    OK(aclprofStart(config));
    OK(aclprofStart(config));
    EXPECT_EQ(aclprofCreateStamp(), nullptr);
    IS(aclprofStart(other), ACL_ERROR_INVALID_PROFILING_CONFIG);
    IS(aclprofStop(other), ACL_ERROR_INVALID_PROFILING_CONFIG);
    OK(aclprofStop(config));
    OK(aclprofStart(other));
    OK(aclprofFinalize());
    OK(aclprofInit("out", 3));
    for (aclprofConfig* one : {config, other, unknown}) OK(aclprofDestroyConfig(one));
  });
  EXPECT_TRUE(Finds(run, {}));
}

TEST(Profiler, StampsAndSteps) {
  const RunResult run = RunProgram("", [] {
    aclprofConfig* config = NewConfig(ACL_PROF_MSPROFTX);
    OK(aclprofStart(config));
    std::vector<void*> stamps;
    while (void* stamp = aclprofCreateStamp()) stamps.push_back(stamp);
    ASSERT_EQ(stamps.size(), 100U);
    uint32_t range = 0;
    IS(aclprofSetStampTraceMessage(stamps[0], std::string(128, 'm').c_str(), 128), kFailed);
    OK(aclprofMark(stamps[0]));
    IS(aclprofMark(nullptr), kFailed);
    OK(aclprofPush(stamps[0]));
    OK(aclprofPop());
    IS(aclprofPop(), kFailed);
    OK(aclprofRangeStart(stamps[1], &range));
    IS(aclprofRangeStop(range + 1), kFailed);
    OK(aclprofRangeStop(range));
    aclprofStepInfo* step = aclprofCreateStepInfo();
    OK(aclprofGetStepTimestamp(step, ACL_STEP_START, nullptr));
    IS(aclprofGetStepTimestamp(step, ACL_STEP_START, nullptr), ACL_ERROR_INVALID_PARAM);
    OK(aclprofGetStepTimestamp(step, ACL_STEP_END, nullptr));
    aclprofDestroyStepInfo(step);
    OK(aclprofFinalize());
    IS(aclprofMark(stamps[0]), kFailed);
    for (void* stamp : stamps) aclprofDestroyStamp(stamp);
    OK(aclprofDestroyConfig(config));
  });
  EXPECT_TRUE(Finds(run, {}));
}

TEST(Profiler, AConfigurationCanBeLeakedOrStale) {
  const RunResult run = RunProgram("", [] {
    aclprofConfig* config = NewConfig(ACL_PROF_ACL_API);
    OK(aclprofDestroyConfig(config));
    IS(aclprofStart(config), ACL_ERROR_INVALID_PARAM);
    NewConfig(ACL_PROF_ACL_API);
  });
  EXPECT_TRUE(Finds(run, {"stale-handle", "leak"}));
}

TEST(Profiler, ASubscribersPipeEndsEmpty) {
  const RunResult run = RunProgram("", [] {
    int ends[2];
    OK(pipe(ends));
    aclprofSubscribeConfig* config = aclprofCreateSubscribeConfig(1, ACL_AICORE_NONE, &ends[1]);
    IS(aclprofModelSubscribe(1, config), ACL_ERROR_INVALID_MODEL_ID);
    for (const uint32_t model : {1, 2}) {
      OK(MsprofSetDeviceIdByGeModelIdx(model, 0));
      OK(aclprofModelSubscribe(model, config));
    }
    IS(aclprofModelSubscribe(1, config), ACL_ERROR_PROF_REPEAT_SUBSCRIBE);
    IS(aclprofInit("out", 3), ACL_ERROR_PROF_API_CONFLICT);
    OK(aclprofModelUnSubscribe(1));
    EXPECT_NE(ends[1], -1);
    OK(aclprofModelUnSubscribe(2));
    char record[80] = {};
    IS(read(ends[0], record, sizeof(record)), 0);
    uint32_t count = 0;
    IS(aclprofGetOpNum(record, sizeof(record), &count), ACL_ERROR_INVALID_PARAM);
    OK(aclprofInit("out", 3));
    IS(aclprofModelSubscribe(1, config), ACL_ERROR_PROF_API_CONFLICT);
    OK(aclprofDestroySubscribeConfig(config));
  });
  EXPECT_TRUE(Finds(run, {}));
}

TEST(Profiler, ModulesAreToldAndMayReport) {
  const RunResult run = RunProgram("", [] {
    static std::vector<uint32_t> heard;
    const auto module = [](uint32_t /*type*/, void* data, uint32_t /*size*/) {
      const auto& command = *static_cast<MsprofCommandHandle*>(data);
      heard.push_back(command.type);
      if (command.type != PROF_COMMANDHANDLE_TYPE_START) return 0;
      EXPECT_TRUE(command.devNums == 1 && command.devIdList[0] == 3 && (command.profSwitch & ACL_PROF_ACL_API) != 0);
      return MsprofRegTypeInfo(0, 1, "from the callback");
    };
    const MsprofApi api{};
    IS(MsprofRegisterCallback(1, nullptr), kFailed);
    OK(MsprofRegisterCallback(1, module));
    IS(MsprofReportApi(0, &api), MSPROF_ERROR_UNINITIALIZE);
    aclprofConfig* config = NewConfig(ACL_PROF_ACL_API, 3);
    OK(aclprofStart(config));
    OK(MsprofReportApi(0, &api));
    IS(MsprofReportApi(0, nullptr), kFailed);
    OK(aclprofStop(config));
    OK(aclprofFinalize());
    OK(aclprofDestroyConfig(config));
    EXPECT_THAT(heard, testing::ElementsAre(PROF_COMMANDHANDLE_TYPE_INIT, PROF_COMMANDHANDLE_TYPE_START,
                                            PROF_COMMANDHANDLE_TYPE_STOP, PROF_COMMANDHANDLE_TYPE_FINALIZE));
    EXPECT_STREQ(MsprofId2Str(MsprofGetHashId("name!", 4)), "name");
  });
  EXPECT_TRUE(Finds(run, {}));
  EXPECT_EQ(run.report["/calls/MsprofRegTypeInfo"], "1");
}

}  // namespace
}  // namespace fakenpu::test
