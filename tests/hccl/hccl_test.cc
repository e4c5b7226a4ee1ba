#include <gmock/gmock.h>

#include "tests/support/toolkit.h"

namespace fakenpu::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::UnorderedElementsAre;

const Variables kThreads{{"THREADS", "1"}};
const Variables kImpatient{{"IMPATIENT", "1"}};

RunResult Case(const std::string& name, const std::string& scenario = "", const Variables& variables = {}) {
  return RunUnder(scenario, {DataPath("tests/hccl/subject"), name}, {"--timeout", "50"}, variables);
}

std::string Rule(const std::string& keys) { return R"({"rules": [{)" + keys + "}]}"; }

testing::AssertionResult IsClean(const RunResult& run, const std::string& printed = "") {
  if (!run.FindingKinds().empty()) return testing::AssertionFailure() << run;
  return Exits(run, 0, printed);
}

TEST(Collectives, GiveRightResultsAcrossProcessesAndThreads) {
  for (const char* name : {"one-rank", "eight-ranks", "long", "uneven", "arithmetic"}) {
    EXPECT_TRUE(IsClean(Case(name))) << name;
    EXPECT_TRUE(IsClean(Case(name, "", kThreads))) << name;
  }
}

TEST(Transfers, DeliverTheData) {
  EXPECT_TRUE(IsClean(Case("transfer"), "rank 0 wrong 0\nrank 0 async 0"));
  EXPECT_TRUE(IsClean(Case("transfer", "", kThreads), "rank 0 wrong 0"));
}

TEST(Transfers, OrderWhatFollowsOnAnySchedule) {
  for (const std::string schedule : {"late", "eager", "random"}) {
    const std::string scenario = R"({"machine": {"schedule": ")" + schedule + R"("}})";
    EXPECT_TRUE(IsClean(Case("ordered", scenario))) << schedule;
    EXPECT_THAT(Case("racing", scenario).FindingKinds(), ElementsAre("race")) << schedule;
  }
}

TEST(Transfers, NeedTheirBuffersWhetherOrNotThePeerHasCome) {
  for (const char* name : {"freed-first", "freed-last"}) {
    const RunResult run = Case(name);
    EXPECT_TRUE(Exits(run, 123, "before the program has waited for HcclRecv")) << name;
    EXPECT_THAT(run.FindingKinds(), ElementsAre("in-flight")) << name;
  }
}

TEST(Arguments, GetTheRealAnswers) {
  EXPECT_TRUE(IsClean(Case("refusals")));
  const RunResult run = Case("misuse");
  EXPECT_TRUE(Exits(run, 123, "HcclCommSuspend is not modelled"));
  EXPECT_THAT(run.FindingKinds(), UnorderedElementsAre("out-of-bounds", "stale-handle", "unmodelled"));
  EXPECT_TRUE(Exits(Case("transfer", "", {{"HCCL_EXEC_TIMEOUT", "soon"}}), 1, "HcclCommInitRootInfo"));
}

TEST(Rules, FailACallWithoutSettingTheRuntimesLastError) {
  const RunResult run = Case("transfer", R"({"returns": {"HcclSend": "HCCL_E_INTERNAL"}})");
  EXPECT_TRUE(Exits(run, 0, "rank 1 queued 4"));
  EXPECT_TRUE(Contains(run.out, "rank 1 last error 0"));
  EXPECT_TRUE(Contains(run.err, "for rank 1 (which has destroyed its communicator)"));
}

TEST(Rules, CorruptWhatAReceiveDelivers) {
  const std::string corrupt = R"("corrupt": {"offset": 2500000, "xor": 1})";
  EXPECT_TRUE(IsClean(Case("transfer", Rule(R"("call": "HcclRecv", )" + corrupt)), "rank 0 wrong 1\n"));
  EXPECT_TRUE(Exits(Case("transfer", Rule(R"("call": "HcclSend", )" + corrupt)), 123, "rank 0 wrong 0\n"));
}

TEST(Rules, SlowALink) {
  const RunResult run = Case("transfer", Rule(R"("call": "HcclSend", "task": {"delay": "1500ms"})"), kImpatient);
  EXPECT_TRUE(IsClean(run, "at first 507046"));
  EXPECT_TRUE(Contains(run.out, "rank 0 wrong 0"));
}

TEST(Rules, FailATaskAndSoItsPeer) {
  const RunResult run = Case("transfer", Rule(R"("call": "HcclSend", "task": "ACL_ERROR_RT_SYS_DMA")"));
  EXPECT_TRUE(Exits(run, 0, "rank 1 waited 507013"));
  EXPECT_TRUE(Contains(run.out, "rank 0 waited 507048"));
}

TEST(Disagreement, NamesTheRanksAndFailsThemAll) {
  const std::vector<Words> cases{
      {"other-count", "rank 2 calls HcclAllReduce for 8 int32, sum", "rank 0 507048", "rank 2 507048"},
      {"other-call", "rank 1 calls HcclBarrier", "rank 0 calls HcclAllReduce", "rank 1 507048"},
      {"other-root", "rank 1 calls HcclBroadcast for 4 int32, root 1", "rank 0 507048"},
      {"other-size", "rank 1 counts 3", "rank 0 1\n", "rank 1 1\n"},
      {"same-rank", "rank 0 joins twice", "rank 0 1\n", "rank 1 1\n"},
  };
  for (const Words& expected : cases) {
    const RunResult run = Case(expected[0]);
    for (size_t index = 1; index < expected.size(); ++index) EXPECT_TRUE(Exits(run, 123, expected[index]));
    EXPECT_THAT(run.FindingKinds(), ElementsAre("rank-mismatch")) << run;
  }
}

TEST(MissingRank, ThatNeverJoinsIsNamed) {
  const RunResult run = Case("too-few", R"({"machine": {"time_scale": 0.003}})");
  EXPECT_TRUE(Exits(run, 0, "rank 2 (which has not joined)"));
  EXPECT_TRUE(Contains(run.out, "rank 0 9\n"));
}

TEST(MissingRank, ThatIsLateEndsTheWaitAtTheTimeOut) {
  const RunResult run = Case("late", R"({"machine": {"time_scale": 0.2}})");
  EXPECT_TRUE(Exits(run, 0, "HcclBarrier on rank 0 waits in vain for rank 1"));
  EXPECT_TRUE(Contains(run.out, "pair 507048"));
}

TEST(MissingRank, ThatProvablyCannotComeEndsTheWaitEarly) {
  const RunResult run = Case("forgotten");
  EXPECT_TRUE(Exits(run, 0, "waited 507048"));
  EXPECT_THAT(run.FindingKinds(), ElementsAre("missing-rank"));
}

TEST(MissingRank, ThatDiesLeavesSurvivorsWithTimeOutsAndAWarning) {
  const RunResult run = Case("transfer", Rule(R"("call": "HcclSend", "task": {"signal": "SIGKILL"})"), kImpatient);
  EXPECT_TRUE(Exits(run, 0, "HcclRecv on rank 0 waits in vain for rank 1 (whose process has ended)"));
  for (const char* line : {"at first 507046", "rank 0 waited 507048", "rank 0 async 21"})
    EXPECT_TRUE(Contains(run.out, line));

  const RunResult team =
      Case("all-reduce", Rule(R"("call": "HcclAllReduce", "process": {"env": {"RANK": "2"}}, "signal": "SIGKILL")"));
  EXPECT_TRUE(Exits(team, 0, "rank 0 507048"));
  EXPECT_TRUE(Contains(team.out, "rank 1 507048"));
  EXPECT_THAT(team.FindingKinds(), Each("missing-rank"));
}

TEST(Destroying, CancelsQueuedWorkEvenIfARuleHoldsItBack) {
  for (const std::string& scenario : {std::string(), Rule(R"("call": "HcclRecv", "task": "hang")")}) {
    const RunResult run = Case("cancelled", scenario);
    EXPECT_TRUE(Exits(run, 0, "HcclRecv on rank 0 is cancelled while it waits for rank 1"));
    EXPECT_TRUE(Contains(run.out, "waited 107023"));
  }
}

TEST(P2P, ASenderNeedNotWait) { EXPECT_TRUE(IsClean(Case("read"), "read 0")); }

TEST(P2P, RecoveryIsAtMostAWarning) {
  const std::string dies = Rule(R"("call": "P2PSend", "nth": 2, "task": {"signal": "SIGKILL"})");
  for (const RunResult& run : {Case("refused-read", "", kImpatient), Case("read", dies, kImpatient)}) {
    EXPECT_TRUE(Exits(run, 0, "read 507047"));
    EXPECT_THAT(run.FindingKinds(), ElementsAre("missing-rank")) << run;
  }
}

TEST(Libraries, AreFoundByNameAndTheHeaderIsC) {
  const std::string program = CompileC(R"(
      #include <dlfcn.h>
      #include <hccl/hccl.h>
      int main(void) {
        void* library = dlopen("libp2p_transfer.so", RTLD_NOW | RTLD_LOCAL);
        return library == 0 || dlsym(library, "P2PSend") == 0 || HcclCommDestroy(0) != HCCL_E_PTR;
      })",
                                       FreshPath("program"), {"-lhccl", "-ldl"});
  EXPECT_TRUE(IsClean(RunUnder("", {program})));
}

}  // namespace
}  // namespace fakenpu::test
