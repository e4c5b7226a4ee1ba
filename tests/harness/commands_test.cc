// The commands other than `run`.
#include <algorithm>

#include "tests/harness/subject.h"
#include "tests/support/toolkit.h"

namespace fakenpu::test {
namespace {

TEST(Usage, HelpIsGivenForEveryCommand) {
  for (const char* command : {"run", "check", "trace", "list", "env"}) {
    EXPECT_TRUE(Exits(Fakenpu({"--help"}), 0, command));
    EXPECT_TRUE(Exits(Fakenpu({command, "--help"}), 0, std::string("Usage: fakenpu ") + command));
  }
}

TEST(Usage, ErrorsExitWith125) {
  const std::vector<std::pair<Words, std::string>> rows = {
      {{}, "Usage:"},
      {{"rnu"}, R"(did you mean "run")"},
      {{"run"}, "needs a command"},
      {{"run", "true"}, R"(must follow "--")"},
      {{"run", "--trace", "--", "true"}, "--trace"},
      {{"check"}, "SCENARIO"},
      {{"list"}, "fakenpu list --help"},
      {{"list", "functions", "aclrtMaloc"}, "aclrtMalloc"},
      {{"list", "codes", "NONE"}, "no code matches"},
      {{"trace", "file", "--pid", "x"}, "--pid"},
      {{"trace", "file", "--call", "aclrtMaloc"}, "aclrtMalloc"},
  };
  for (const auto& [arguments, message] : rows) EXPECT_TRUE(Exits(Fakenpu(arguments), 125, message));
}

TEST(Check, ReportsEveryScenario) {
  const std::string bad = WriteFile(FreshPath("bad.json"), "{\n\"returns\": {\"aclrtMaloc\": 1}}");
  const Result result = Fakenpu({"check", bad, "out-of-memory", "{"});
  EXPECT_TRUE(Exits(result, 125, bad + ":2:"));
  EXPECT_TRUE(Contains(result.err, "out-of-memory: valid, 1 rule\n"));
  EXPECT_TRUE(Contains(result.err, "<inline>"));
}

TEST(Check, AcceptsEveryShippedScenarioByNameAndAsInstalled) {
  const Result result = Execute({"bash", "-c", R"("$0" check $("$0" list scenarios | cut -d' ' -f1) "$1"/*.json)",
                                 ToolkitPath("bin/fakenpu"), ToolkitPath("share/fakenpu/scenarios")});
  EXPECT_TRUE(Exits(result, 0, "fakenpu: atlas-a2: valid"));
  EXPECT_TRUE(Contains(result.err, "/atlas-a2.json: valid"));
}

TEST(List, SaysWhichFunctionsAreModelled) {
  EXPECT_EQ(Fakenpu({"list", "functions", "aclrtFree"}).out, "modelled    aclrtFree(void *devPtr) -> aclError\n");
  EXPECT_TRUE(Exits(Fakenpu({"list", "functions"}), 0, "\nunmodelled  rtDebugSetDumpMode("));
  const std::string page = ReadFile(ToolkitPath("share/fakenpu/functions.md"));
  EXPECT_EQ(Fakenpu({"list", "functions", "--markdown"}).out, page);
  EXPECT_TRUE(Contains(page, "| `aclrtFree(void *devPtr) -> aclError` | libacl_rt.so | yes |\n"));
}

TEST(List, FindsCodesByNameOrNumber) {
  EXPECT_TRUE(Exits(Fakenpu({"list", "codes"}), 0, "207001   ACL_ERROR_RT_MEMORY_ALLOCATION\n"));
  EXPECT_EQ(Fakenpu({"list", "codes", "207001"}).out, Fakenpu({"list", "codes", "ACL_*RT_MEMORY_ALLOCATION"}).out);
}

class TraceCommand : public testing::Test {
 protected:
  TraceCommand() {
    Fakenpu({"run", "--trace", path_, "-s", R"({"rules": [{"call": "aclrtMalloc", "nth": 1, "return": 0},
                                                          {"call": "aclrtMalloc", "nth": 2, "return": 207001},
                                                          {"call": "aclrtMalloc", "nth": 3, "signal": "SIGKILL"}]})",
             "--", Subject("")[0], "allocations", "3"});
  }

  int64_t CountLines(Words filters) const {
    filters.insert(filters.begin(), {"trace", path_});
    const Result result = Fakenpu(filters);
    EXPECT_TRUE(Exits(result, 0));
    return std::count(result.out.begin(), result.out.end(), '\n');
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_ = FreshPath("trace.jsonl");
};

TEST_F(TraceCommand, PrintsCalls) {
  const Result result = Fakenpu({"trace", path()});
  EXPECT_TRUE(Exits(result, 0, "aclrtMalloc(size=1024, policy=ACL_MEM_MALLOC_HUGE_FIRST) = 0 -> devPtr=mem#1"));
  EXPECT_TRUE(Contains(result.out, "= 207001 (ACL_ERROR_RT_MEMORY_ALLOCATION)  [injected]\n"));
  EXPECT_TRUE(Contains(result.out, "<- never returned\n"));
  EXPECT_EQ(Fakenpu({"trace", path(), "--json"}).out, ReadFile(path()));
}

TEST_F(TraceCommand, Filters) {
  const std::string pid = std::to_string(std::stoi(Fakenpu({"trace", path()}).out));
  EXPECT_EQ(CountLines({}), 6);
  EXPECT_EQ(CountLines({"--call", "aclrtM*", "--call", "aclInit"}), 4);
  EXPECT_EQ(CountLines({"--failed"}), 2);
  EXPECT_EQ(CountLines({"--injected"}), 2);
  EXPECT_EQ(CountLines({"--injected", "--failed"}), 1);
  EXPECT_EQ(CountLines({"--pid", pid, "--tid", pid}), 6);
  EXPECT_EQ(CountLines({"--pid", "1"}), 0);
  EXPECT_EQ(CountLines({"--tid", "1"}), 0);
}

TEST_F(TraceCommand, ReadsAFileThatWentThroughWindows) {
  const Result result = Execute({"sh", "-c", R"((printf '\357\273\277'; sed 's/$/\r\n/' "$1") | "$0" trace -)",
                                 ToolkitPath("bin/fakenpu"), path()});
  EXPECT_TRUE(Exits(result, 0, Fakenpu({"trace", path()}).out));
}

TEST_F(TraceCommand, NamesWhatIsWrongWithAFile) {
  const std::string good = ReadFile(path());
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"", "is empty"},
      {R"({"rules": []})", ":1: this is not a trace"},
      {R"({"format": "fakenpu-trace", "version": 99})", "has version 99"},
      {good.substr(0, good.size() - 9), ":7: the trace is cut short"},
      {good + "oops\n", ":8: the trace is damaged"},
      {good + "{\"call\": 5}\n", ":8: the trace is damaged"},
      {good + "{\"a\": " + std::string(100000, '[') + std::string(100000, ']') + "}\n", ":8: the trace is damaged"},
  };
  for (const auto& [text, message] : rows) {
    EXPECT_TRUE(Exits(Fakenpu({"trace", WriteFile(FreshPath("trace"), text)}), 125, message));
  }
  EXPECT_TRUE(Exits(Fakenpu({"trace", path() + "x"}), 125, "No such file"));
  EXPECT_TRUE(Exits(Fakenpu({"trace", "/"}), 125, "Is a directory"));
  EXPECT_TRUE(Exits(Fakenpu({"trace", "/dev/zero"}), 125, "longer than"));
}

TEST(NpuSmi, ShowsTheScenariosMachine) {
  // As ggml's build asks.
  const Words chip{"sh", "-c", "npu-smi info | awk 'NF > 0 && NR == 7 {print $3}'"};
  const std::string path = ToolkitPath("bin") + ":/usr/bin:/bin";
  EXPECT_EQ(Execute(chip, {{"PATH", path}}).out, "910B3\n");
  EXPECT_EQ(Execute(chip, {{"PATH", path}, {"FAKENPU_SCENARIO", "atlas-310p"}}).out, "310P3\n");
  EXPECT_EQ(RunUnder("atlas-310p", chip).out, "310P3\n");
  const RunResult run = RunUnder(R"({"machine": {"devices": 2, "memory": "1GiB"}})", {"npu-smi", "info"});
  EXPECT_TRUE(Exits(run, 0, "0 / 1024 "));
  EXPECT_TRUE(Contains(run.out, "\n| 1 "));
  EXPECT_FALSE(Contains(run.out, "\n| 2 "));
  EXPECT_TRUE(Exits(Execute({ToolkitPath("bin/npu-smi"), "set"}), 125, "only \"npu-smi info\""));
}

}  // namespace
}  // namespace fakenpu::test
