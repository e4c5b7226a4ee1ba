// Every key of a rule and of an expectation, through `fakenpu run`.
#include <algorithm>

#include "tests/harness/subject.h"
#include "tests/support/toolkit.h"

namespace fakenpu::test {
namespace {

// A rule that has aclrtMalloc run out of memory, and a scenario of that rule alone.
std::string NoMemoryRule(const std::string& keys) {
  return R"({"call": "aclrtMalloc", "return": 207001, )" + keys + "}";
}
std::string Rules(const std::string& rules) { return R"({"rules": [)" + rules + "]}"; }
std::string NoMemory(const std::string& keys) { return Rules(NoMemoryRule(keys)); }
std::string Expect(const std::string& keys) { return R"({"expect": {)" + keys + "}}"; }

struct Row {
  std::string scenario;
  Words command;
  std::string out;
  int status = 0;
  std::string says{};
};

void CheckRows(const std::vector<Row>& rows) {
  for (const Row& row : rows) {
    SCOPED_TRACE(row.scenario);
    const RunResult run = RunUnder(row.scenario, row.command);
    EXPECT_TRUE(Exits(run, row.status, row.says));
    EXPECT_EQ(run.out, row.out);
  }
}

Words Six() { return Subject("allocations", "6"); }

TEST(Rules, ChooseWhichOfTheMatchingCalls) {
  CheckRows({
      {NoMemory(R"("nth": 2)"), Six(), ".M....", 0, "1 injected"},
      {NoMemory(R"("nth": [5, 1])"), Six(), "M...M."},
      {NoMemory(R"("from": 4)"), Six(), "...MMM"},
      {NoMemory(R"("every": 3)"), Six(), "..M..M"},
      {NoMemory(R"("every": 3, "from": 1)"), Six(), "M..M.."},
      {NoMemory(R"("limit": 2)"), Six(), "MM...."},
      {NoMemory(R"("every": 2, "limit": 2)"), Six(), ".M.M.."},
      {NoMemory(R"("probability": 1)"), Six(), "MMMMMM"},
      {Rules(R"({"call": "aclrtMalloc", "sequence": [0, 207001, "ACL_ERROR_RT_DRV_INTERNAL_ERROR"]})"), Six(),
       ".MD..."},
  });
}

TEST(Rules, AreRefusedWhereGlobsMultiplyThemPastTheLimit) {
  std::string results = "1";
  for (int index = 0; index < 200'000; ++index) results += ",1";
  const std::string scenario =
      WriteFile(FreshPath("wide.json"), Rules(R"({"call": "*", "sequence": [)" + results + "]}"));
  if (kSanitized) GTEST_SKIP() << "unoptimized, it takes long to reach the limit";
  EXPECT_TRUE(Exits(Fakenpu({"check", scenario}), 125, "with its globs written out"));
}

TEST(Rules, SelectCalls) {
  CheckRows({
      {Rules(R"({"call": ["rtMalloc", "aclrtMall?c"], "return": "0x32899", "nth": 3})"), Six(), "..M..."},
      {NoMemory(R"("when": {"size": "2KiB"})"), Six(), ".M...."},
      {NoMemory(R"("when": {"size": {"min": 3072, "max": "5KiB"}})"), Six(), "..MMM."},
      {NoMemory(R"("when": {"size": {"min": 3072}}, "nth": 2)"), Six(), "...M.."},
      {NoMemory(R"("when": {"policy": "ACL_MEM_MALLOC_HUGE_FIRST"})"), Six(), "MMMMMM"},
      {NoMemory(R"("after": "aclrtSynchronizeDevice")"), Subject("around-a-wait"), "..MM"},
      {NoMemory(R"("caller": "LoadWeights")"), Subject("callers"), ".M."},
      {NoMemory(R"("device": 1)"), Subject("devices", "3"), ".M."},
      {NoMemory(R"("process": {"child": 2})"), Subject("forks", "2"), ".. MM .."},
      {NoMemory(R"("process": {"env": {"RANK": "0"}})"), Subject("forks", "2"), "MM .. .."},
      {NoMemory(R"("process": {"args": "* allocations 3"})"),
       {"sh", "-c", R"("$0" allocations 2; "$0" allocations 3)", Six()[0]},
       "..MMM"},
  });
}

TEST(Rules, CountAfreshInEachProcess) {
  CheckRows({
      {NoMemory(R"("nth": 2)"), Subject("forks", "2"), ".M .M .M", 0, "3 injected"},
      {NoMemory(R"("nth": 1)"), Subject("fork-in-use"), "M.M..."},
  });
}

TEST(Rules, CountTheCallsOfAllThreadsTogether) {
  const RunResult run = RunUnder(NoMemory(R"("every": 4)"), Subject("threads", "200"));
  EXPECT_EQ(std::count(run.out.begin(), run.out.end(), 'M'), 100) << run;
  EXPECT_EQ(run.report["/calls/aclrtMalloc"], "400");
  EXPECT_EQ(run.trace.size(), 3 + 400 + 300);
}

TEST(Rules, HaveTheirEffects) {
  CheckRows({
      {Rules(R"({"call": "aclrtGetDeviceCount", "set": {"count": 3}})"), Subject("count"), "0 3"},
      {Rules(R"({"call": "aclrtGetDeviceCount", "return": 507899})"), Subject("count"), "507899 0"},
      {Rules(R"({"call": "aclrtGetDeviceCount", "return": 0})"), Subject("count"), "0 8"},
      {Rules(R"({"call": "aclrtGetDeviceCount", "return": 0, "model": false})"), Subject("count"), "0 0"},
      {Rules(R"({"call": "aclrtGetDeviceCount", "return": 507899, "model": true})"), Subject("count"), "507899 8"},
      {R"({"returns": {"aclrtGetSocName": "Mine"}})", Subject("chip"), "Mine"},
      {R"({"returns": {"aclrtGetSocName": null}})", Subject("chip"), "none"},
      {R"({"returns": {"rtDebugSetDumpMode": 0}})", Subject("unmodelled"), "0"},
      {Rules(R"({"call": "aclrtMalloc", "delay": "150ms"})"), Subject("at-least", "150"), "."},
      {Rules(R"({"call": "aclrtMemcpy", "nth": 1, "corrupt": {"offset": 2, "xor": 32}})"), Subject("copy"), "abCd"},
      {Rules(R"({"call": "aclrtMalloc", "nth": 3, "signal": "SIGTERM"})"), Six(), "..", 143, "killed by SIGTERM"},
      {Rules(R"({"call": ["rtDebug*", "aclrtMemcpy"], "nth": 2, "corrupt": {"xor": 32}})"), Subject("copy"), "Abcd"},
      {Rules(R"({"call": "rtDebug*", "corrupt": {"xor": 32}})"), Subject("copy"), "", 125, "is not modelled"},
      {R"({"returns": {"aclrtMalloc": 0}})", Subject("empty"), ".", 123, "the model refused"},
  });
}

TEST(Rules, FirstThatFiresDecidesAndAllCount) {
  CheckRows({
      {Rules(NoMemoryRule(R"("nth": 2)") + R"(, {"call": "aclrtMalloc", "every": 2, "return": 507899})"), Six(),
       ".M.D.D"},
      {R"({"returns": {"aclrtMalloc": 507899}, "rules": [)" + NoMemoryRule(R"("nth": 2)") + "]}", Six(), "DMDDDD"},
  });
  const RunResult run = RunUnder(NoMemory(R"("limit": 3)"), Six(),
                                 {"-s", Rules(R"({"call": "aclrtMalloc", "nth": 2, "return": 507899})")});
  EXPECT_EQ(run.out.substr(0, 3), "MDM") << run;
}

TEST(Rules, ThatNeverFireFailTheRun) {
  CheckRows({
      {NoMemory(R"("nth": 9)"), Six(), "......", 123, "wanted  aclrtMalloc, call 9\n  saw     6 calls"},
      {NoMemory(R"("when": {"size": 5})"), Six(), "......", 123, "subject.cc:"},
      {R"({"returns": {"rtMalloc": 207001}})", Six(), "......", 123, "the program called aclrtMalloc"},
      {Rules(NoMemoryRule(R"("from": 1)") + "," + NoMemoryRule(R"("from": 1)")), Six(), "MMMMMM", 123, "comes before"},
      {Rules(R"({"call": "aclrtMemcpy", "corrupt": {"offset": 99}})"), Subject("copy"), "abcd", 123, "no data"},
      {NoMemory(R"("probability": 0.5)"), Subject("count"), "0 8", 123, "never fired"},
      {NoMemory(R"("nth": 9, "optional": true)"), Six(), "......"},
      {NoMemory(R"("probability": 0.000001)"), Six(), "......"},
      {R"({"returns": {"rtMalloc": 0}})", Six(), "......"},
  });
}

TEST(Rules, DrawFromTheSeed) {
  const auto draws = [](const std::string& in_file, const Words& options) {
    const std::string scenario = R"({"seed": )" + in_file + R"(, "rules": [)" + NoMemoryRule(R"("probability": 0.25)");
    return RunUnder(scenario + "]}", Subject("allocations", "400"), options).out;
  };
  const std::string first = draws("1", {});
  EXPECT_NEAR(std::count(first.begin(), first.end(), 'M'), 100, 40);
  EXPECT_EQ(draws("1", {}), first);
  EXPECT_NE(draws("2", {}), first);
  EXPECT_EQ(draws("2", {"--seed", "1"}), first);
}

TEST(Expectations, OfTheExit) {
  const std::string killed = R"({"rules": [{"call": "aclrtMalloc", "signal": "SIGKILL"}], "expect": {"exit": )";
  CheckRows({
      {"{}", Subject("exit", "7"), ".", 7, "exited with 7"},
      {Expect(R"("exit": 7)"), Subject("exit", "7"), "."},
      {Expect(R"("exit": 7)"), Subject("exit", "8"), ".", 8},
      {Expect(R"("exit": 7)"), Subject("exit", "0"), ".", 123, "as though nothing had failed"},
      {Expect(R"("exit": "nonzero")"), Subject("exit", "8"), "."},
      {Expect(R"("exit": "nonzero")"), Subject("exit", "0"), ".", 123},
      {Expect(R"("exit": "any")"), Subject("exit", "0"), "."},
      {killed + R"("any"}})", Six(), "", 137},
      {killed + R"("nonzero"}})", Six(), "", 137},
      {killed + "137}}", Six(), ""},
  });
}

TEST(Expectations, OfCallsAndTheirOrder) {
  CheckRows({
      {Expect(R"("calls": [{"call": "aclrtFree", "times": 6}])"), Six(), "......"},
      {Expect(R"("calls": [{"call": "aclrtFree", "times": 5}])"), Six(), "......", 123, "aclrtFree, 5 times"},
      {Expect(R"("calls": [{"call": "aclrtMalloc", "when": {"size": {"max": 2048}}, "times": {"min": 1, "max": 2}}])"),
       Six(), "......"},
      {Expect(R"("calls": [{"call": "aclFinalize"}])"), Six(), "......", 123, "no such call"},
      {Expect(R"("calls": [{"call": "aclInit", "times": 3}])"), Subject("forks", "2"), ".. .. .."},
      {Expect(R"("order": ["aclInit", "aclrtFree", "aclrtMalloc"])"), Six(), "......"},
      {Expect(R"("order": ["aclrtMalloc", "aclInit"])"), Six(), "......", 123, "no aclInit after aclrtMalloc"},
  });
}

TEST(Expectations, OfFindings) {
  CheckRows({
      {"{}", Subject("unmodelled"), "207000", 123, "error: unmodelled"},
      {"{}", Subject("unmodelled", "4"), "207000", 4, "error: unmodelled"},
      {Expect(R"("findings": ["unmodelled"])"), Subject("unmodelled"), "207000"},
      {Expect(R"("findings": ["leak"])"), Six(), "......", 123, "there was none"},
      {R"({"suppress": [{"kind": "unmodelled", "function": "rtDebug*"}]})", Subject("unmodelled"), "207000"},
      {R"({"suppress": [{"kind": "unmodelled", "function": "Other"}]})", Subject("unmodelled"), "207000", 123},
      {"{}", Subject("leak"), "", 0, "warning: leak"},
      {R"({"checks": {"leak": "error"}})", Subject("leak"), "", 123, "error: leak"},
      {R"({"checks": {"leak": "error"}})", Subject("static-destructor"), ""},
  });
}

TEST(WithoutTheHarness, TheVariableScriptsAndJudges) {
  const auto run = [](const std::string& scenario, const Words& command) {
    return Execute(command, {{"FAKENPU_SCENARIO", WriteFile(FreshPath("scenario.json"), scenario)},
                             {"LD_LIBRARY_PATH", ToolkitPath("lib64")}});
  };
  EXPECT_TRUE(Exits(run(NoMemory(R"("nth": 2)"), Six()), 0, ".M...."));
  EXPECT_TRUE(Exits(run(NoMemory(R"("nth": 9)"), Six()), 123, "never fired"));
  EXPECT_TRUE(Exits(run(NoMemory(R"("nth": 9)"), Subject("exit", "3")), 3, "never fired"));
  EXPECT_TRUE(Exits(run(R"({"checks": {"leak": "error"}})", Subject("static-destructor")), 0));
  const Result bad = run(R"({"rule": []})", Six());
  EXPECT_TRUE(Exits(bad, 125, "rules"));
  EXPECT_EQ(bad.out, "");
}

}  // namespace
}  // namespace fakenpu::test
