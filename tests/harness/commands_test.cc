// The commands other than `run`.
#include <algorithm>
#include <array>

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

TEST(Check, WarnsOfWhatIsAllowedButSeldomMeant) {
  const auto check = [](const std::string& keys) { return Fakenpu({"check", R"({"rules": [{)" + keys + "}]}"}); };
  const std::vector<std::pair<std::string, std::string>> doubtful = {
      {R"("call": "aclrtMalloc", "return": 1, "probability": 0)", R"(rules[0]: with a "probability" of 0)"},
      {R"("call": "aclrtMemcpy", "return": 1, "when": {"kind": "ACL_MEM_MALLOC_HUGE_ONLY"})",
       "when.kind: ACL_MEM_MALLOC_HUGE_ONLY is not a constant of kind, as ACL_MEMCPY_HOST_TO_HOST is; here it stands "
       "only for the number 1"},
      {R"("call": "aclrtMallocPhysical", "return": 1, "when": {"prop.location.type": "ACL_MEMCPY_HOST_TO_HOST"})",
       "not a constant of prop.location.type"},
      {R"("call": "aclrtStreamQuery", "set": {"status": "ACL_MEMCPY_HOST_TO_HOST"})", "not a constant of status"},
      {R"("call": "aclrtMalloc", "return": "ACL_MEM_MALLOC_HUGE_FIRST")", "not a constant of the result"},
  };
  for (const auto& [keys, warning] : doubtful) EXPECT_TRUE(Exits(check(keys), 0, warning));
  for (const char* keys : {
           R"("call": "aclrtMalloc", "return": "ACL_SUCCESS", "probability": 0.001, "when": {"policy": "0x1"})",
           R"("call": ["rtMemcpy", "aclrtMemcpy"], "return": 1, "when": {"kind": "ACL_MEMCPY_DEVICE_TO_HOST"})",
           R"("call": "aclrtCreateEventWithFlag", "return": 1, "when": {"flag": "ACL_EVENT_SYNC"})",
       }) {
    EXPECT_EQ(check(keys).err, "fakenpu: <inline>: valid, 1 rule\n");
  }
}

TEST(Check, RefusesADamagedPlugin) {
  const std::string folder = FreshPath("plugin");
  const std::string header = WriteFile(FreshPath("p.h"), R"(
    struct S { short a; int b; };
    int f(struct S* s, char* text, int size);
    int g(void);)");
  ASSERT_TRUE(Exits(Fakenpu({"stub", header, "--soname", "libp.so", "--out", folder}), 0));
  ASSERT_TRUE(Exits(Fakenpu({"check", "--plugin", folder, "{}"}), 0));
  const std::string path = folder + "/share/fakenpu/plugins/libp.so.json";
  const std::string good = ReadFile(path);
  const std::vector<std::array<std::string, 3>> rows = {
      {R"("size":4)", R"("size":64)", "a type has a size that it cannot have"},
      {R"(["b",4,)", R"(["b",6,)", "a field lies outside its struct"},
      {",2,2]", ",2,3]", "a number is out of range"},  // The index of the buffer's size.
      {R"("kind":2)", R"("kind":258)", "a number is out of range"},
      {R"("convention":0)", R"("convention":-1)", "a number is out of range"},
      {R"("success":0)", R"("success":1e300)", "a whole number is missing"},
      {R"("name":"f")", R"("name":"h")", "the names are out of order"},
  };
  for (const auto& [before, after, message] : rows) {
    WriteFile(path, std::string(good).replace(good.find(before), before.size(), after));
    EXPECT_TRUE(Exits(Fakenpu({"check", "--plugin", folder, "{}"}), 125, "it is damaged: " + message));
  }
}

TEST(Check, AcceptsEveryShippedScenarioByNameAndAsInstalled) {
  const Result result = Execute({"bash", "-c", R"("$0" check $("$0" list scenarios | cut -d' ' -f1) "$1"/*.json)",
                                 ToolkitPath("bin/fakenpu"), ToolkitPath("share/fakenpu/scenarios")});
  EXPECT_TRUE(Exits(result, 0, "fakenpu: atlas-a2: valid"));
  EXPECT_TRUE(Contains(result.err, "/atlas-a2.json: valid"));
  EXPECT_FALSE(Contains(result.err, "warning"));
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

TEST_F(TraceCommand, CarriesNothingOverFromOneLineToTheNext) {
  const std::string start = R"({"pid": 1, "tid": 2, "call": "f", )";
  WriteFile(path(),
            R"({"format": "fakenpu-trace", "version": 1})" + ("\n" + start) +
                R"("args": {"a": {"b": [-1, 0.5, {"c": "\u00e9 \n"}], "d": null}, "e": 18446744073709551615}, )" +
                R"("out": {"o": true}, "result": "x y", "injected": true})" + "\n" + start +
                R"("args": {"a": []}, "out": {}, "result": {}})");
  EXPECT_EQ(Fakenpu({"trace", path()}).out,
            "1/2  f(a={\"b\":[-1,0.5,{\"c\":\"\u00e9 \\n\"}],\"d\":null}, e=18446744073709551615) = \"x y\" -> o=true  "
            "[injected]\n1/2  f(a=[]) = {}\n");
}

TEST_F(TraceCommand, NamesWhatIsWrongWithAFile) {
  const std::string good = ReadFile(path());
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"", "is empty"},
      {R"({"rules": []})", ":1: this is not a trace"},
      {R"({"format": "fakenpu-trace", "version": 99})", "has version 99"},
      {good.substr(0, good.size() - 9), ":7: the trace is cut short"},
      {good + "oops\n", ":8: the trace is damaged"},
      {good + "{\"call\": 5}\n", R"(:8: the trace is damaged here: "call" is not text)"},
      {good + R"({"call": "f", "pid": 1, "tid": 1})", R"("args" is missing)"},
      {good + R"({"call": "f", "pid": 1e300})", R"("pid" is not a whole number)"},
      {good + R"({"call": "f", "pid": 1, "tid": 1, "args": {}, "start_ns": 9223372036854775807})", "out of range"},
      {"\xff\xfe" + good, "is UTF-16"},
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
