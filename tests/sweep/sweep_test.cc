#include <gmock/gmock.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <sstream>

#include "tests/support/toolkit.h"

namespace fakenpu::test {
namespace {

using testing::Each;
using testing::ElementsAre;

using testing::SizeIs;
using testing::UnorderedElementsAreArray;

constexpr const char* kHostileText = "<script>alert('&')</script> ]]> \x01\xff";

std::string Source() { return ReadFile(DataPath("tests/sweep/subject.c")); }

std::string Build(const std::string& source, Words flags = {}) {
  flags.insert(flags.end(), {"-g", "-pthread", "-lascendcl"});
  return CompileC(source, FreshPath("subject"), flags);
}

const std::string& Subject() {
  static const std::string& path = *new std::string(Build(Source()));
  return path;
}

struct Swept : Result {
  std::string folder;
  Json report;

  Words Outcomes() const { return report.Each("/points", "/outcome"); }
};

Swept Sweep(Words options, const Words& command, const Variables& variables = {}) {
  const std::string folder = FreshPath("sweep out");
  options.insert(options.begin(), {"sweep", "--jobs", "2", "--out", folder});
  options.emplace_back("--");
  options.insert(options.end(), command.begin(), command.end());
  const Result result = Fakenpu(options, variables);
  return {result, folder, {ReadFile(folder + "/report.json")}};
}

const Swept& WholeSweep() {
  static const Swept& swept = *new Swept(Sweep({"--timeout", "3"}, {Subject(), kHostileText}));
  return swept;
}

// Without the point that takes a time-out.
Words Quick(Words options = {}) {
  options.insert(options.end(), {"--call", "aclrtM*", "--call", "aclrtFree"});
  return options;
}

std::string Program(const std::string& body) {
  return Build(
      "#include <stdio.h>\n#include <stdlib.h>\n#include <sys/wait.h>\n#include <unistd.h>\n#include "
      "\"acl/acl.h\"\nint main(void) {\nvoid "
      "*a = 0, *b = 0;\n" +
      body + "\n}\n");
}

TEST(Sweep, TakesNoLongTimeOutForAHang) {
  const std::string program = Program(R"(
    aclrtNotify notify;
    aclrtStream stream;
    if (aclrtSetDevice(0) || aclrtCreateStream(&stream) || aclrtCreateNotify(&notify, 0)) return 1;
    aclrtRecordNotify(notify, NULL);
    aclrtWaitAndResetNotify(notify, stream, 0);
    return aclrtSynchronizeStreamWithTimeout(stream, 20000) != 0;)");
  EXPECT_THAT(Sweep({"--call", "aclrtRecordNotify", "--timeout", "3"}, {program}).Outcomes(), ElementsAre("reported"));
}

TEST(Sweep, FindsWhatEachLineIsMarkedWith) {
  const Swept& swept = WholeSweep();
  ASSERT_TRUE(Exits(swept, 123, "sweep failed"));
  const Words lines = swept.report.Each("/points", "/line");
  std::map<int, Words> found;
  for (size_t index = 0; index < lines.size(); ++index)
    found[std::stoi(lines[index])].push_back(swept.Outcomes()[index]);
  std::istringstream source(Source());
  int number = 0;
  for (std::string line; ++number, std::getline(source, line);) {
    std::istringstream marks(line.find(";  ") != std::string::npos ? line.substr(line.find("// ") + 3) : "");
    const Words marked(std::istream_iterator<std::string>(marks), {});
    if (marked.empty()) {
      EXPECT_THAT(found[number], Each(testing::AnyOf("reported", "ignored"))) << line;
    } else {
      EXPECT_THAT(found[number], UnorderedElementsAreArray(marked)) << line;
    }
  }
  EXPECT_EQ(swept.Outcomes().front(), "crash");
}

TEST(Sweep, WritesScenariosThatFailNowAndPassAfterAFixThatMovesLines) {
  const std::string fixed = Build("\n\n\n" + Source(), {"-DFIXED=1", "-O1"});
  const Swept& swept = WholeSweep();
  int replayed = 0;
  for (size_t index = 0; index < swept.Outcomes().size(); ++index) {
    const std::string point = "/points/" + std::to_string(index);
    if (swept.report[point + "/fails"] != "true" || swept.report[point + "/call"] == "aclrtGetSocName") continue;
    const std::string scenario = swept.folder + "/" + swept.report[point + "/scenario"];
    const Result now =
        Execute({"sh", "-c", swept.report[point + "/replay"]}, {{"PATH", ToolkitPath("bin") + ":/usr/bin:/bin"}});
    EXPECT_THAT(now.status, testing::AnyOf(123, 124, 134, 139)) << now;
    EXPECT_TRUE(Contains(now.err, "what fired"));
    EXPECT_TRUE(Exits(RunUnder(scenario, {fixed}), 0, "1 injected")) << ReadFile(scenario);
    ++replayed;
  }
  EXPECT_EQ(replayed, 6);
}

TEST(Sweep, KeepsTheProgramsTextAsTextInItsReports) {
  const Swept& swept = WholeSweep();
  const char* parse = R"(
import html.parser, sys, xml.etree.ElementTree as tree
suite = tree.parse(sys.argv[1] + "/junit.xml")
print(len(suite.findall(".//failure")), suite.find(".//system-out").text.split()[0])
class Page(html.parser.HTMLParser):
    def handle_starttag(self, tag, attributes): assert tag != "script"
    def handle_data(self, text): print(text)
Page().feed(open(sys.argv[1] + "/index.html", encoding="utf-8").read()))";
  const Result parsed = Execute({"python3", "-c", parse, swept.folder}, {{"PYTHONUTF8", "1"}});
  EXPECT_TRUE(Exits(parsed, 0, "7 <script>alert('&')</script>\n"));
  EXPECT_TRUE(Contains(parsed.out, "</script> ]]> \uFFFD\uFFFD"));
  EXPECT_TRUE(Contains(parsed.out, "if (aclrtMallocHost(&host, kSize) != 0 && FIXED)"));
}

TEST(Sweep, TakesOptionsForWhatToTryAndWhatFails) {
  EXPECT_THAT(Sweep({"--call", "aclrtMalloc", "--every-call"}, {Subject()}).Outcomes(), SizeIs(7));
  EXPECT_TRUE(Exits(Sweep({"--call", "aclrtMalloc", "--allow", "leak,hang"}, {Subject()}), 0));
  EXPECT_TRUE(Exits(Sweep({"--call", "aclrtGetDeviceCount"}, {Subject()}), 0, "ignored"));
  EXPECT_TRUE(Exits(Sweep({"--call", "aclrtGetDeviceCount", "--fail-on", "ignored", "--source", "*.c"}, {Subject()}),
                    123, "1 ignored"));
  EXPECT_TRUE(Exits(Sweep({"--source", "elsewhere/"}, {Subject()}), 123, "no call that can fail"));
  EXPECT_TRUE(Exits(Fakenpu({"sweep", "--call", "aclrtMaloc", "--", "true"}), 125, "aclrtMalloc"));
  EXPECT_TRUE(Exits(Fakenpu({"sweep", "--fail-on", "ignore", "--", "true"}), 125, "ignored"));
  EXPECT_TRUE(Exits(Fakenpu({"sweep", "--shard", "3/2", "--", "true"}), 125, "I/N"));
  EXPECT_TRUE(Exits(Fakenpu({"sweep", "--out", "/dev/null/x", "--", "true"}), 125, "cannot make"));
}

TEST(Sweep, StopsIfTheCleanRunFails) {
  const Swept swept = Sweep({}, {"sh", "-c", "echo broken; exit 3"});
  EXPECT_TRUE(Exits(swept, 3, "the clean run failed"));
  EXPECT_TRUE(Contains(swept.err, "broken"));
  EXPECT_EQ(swept.report["/passed"], "false");
}

TEST(Sweep, CountsALeakOnlyIfTheProgramCarriedOnAndTheCleanRunLacksIt) {
  const std::string gives_up = Program(R"(
    if (aclrtSetDevice(0) || aclrtMalloc(&a, 8, 0) || aclrtMalloc(&b, 8, 0)) return 1;
    return aclrtFree(a) | aclrtFree(b);)");
  EXPECT_THAT(Sweep({}, {gives_up}).Outcomes(), Each("reported"));
  EXPECT_THAT(Sweep({"--every-leak"}, {gives_up}).Outcomes(), testing::Contains("leak").Times(1));
  const std::string always_leaks = Program(R"(
    if (aclrtSetDevice(0) || aclrtMalloc(&a, 8, 0)) return 1;
    return aclrtMemset(a, 8, 0, 8) | aclrtResetDevice(0);)");
  EXPECT_THAT(Sweep({}, {always_leaks}).Outcomes(), Each("reported"));
}

TEST(Sweep, JudgesCarryingOnByAllThreadsAndFromTheFaultOn) {
  const std::string on_a_worker = Build(R"(
    #include <pthread.h>
    #include "acl/acl.h"
    void *a, *b;
    void* Work(void* failed) { return aclrtSetDevice(0) || aclrtMalloc(&a, 8, 0) || aclrtMalloc(&b, 8, 0) ? failed : 0; }
    int main(void) {
      pthread_t thread;
      void* failed;
      pthread_create(&thread, 0, Work, &a), pthread_join(thread, &failed);
      if (!failed) aclrtFree(a), aclrtFree(b);
      return aclrtResetDevice(0) || failed;
    })");
  EXPECT_THAT(Sweep({"--call", "aclrtMalloc"}, {on_a_worker}).Outcomes(), ElementsAre("leak", "reported"));
  const std::string probes_first = Program(R"(
    if (aclrtGetDevice((int32_t*)&b) == 0 || aclrtSetDevice(0) || aclrtMalloc(&a, 8, 0) || aclrtFree(a)) return 1;
    if (aclrtMalloc(&a, 8, 0) || aclrtMalloc(&b, 8, 0)) return 1;
    return aclrtFree(a) | aclrtFree(b);)");
  EXPECT_THAT(Sweep({"--call", "aclrtMalloc"}, {probes_first}).Outcomes(), Each("reported"));
}

TEST(Sweep, TakesNeitherAReturnedCodeNorAWordForACrash) {
  EXPECT_THAT(Sweep({}, {Program("return aclrtSetDevice(0) ? 1 : aclrtSynchronizeDevice();")}).Outcomes(),
              Each("reported"));
  EXPECT_THAT(Sweep({}, {Program(R"(if (aclrtSetDevice(0)) fputs("state corrupted\n", stderr), __builtin_abort();)")})
                  .Outcomes(),
              ElementsAre("aborted"));
}

TEST(Sweep, ReplaysTheVerySiteOnTheSameBuild) {
  const std::string program = Program(R"(
    if (fork() == 0) _exit(aclrtGetSocName() == 0);
    if (fork() == 0) _exit(aclrtSetDevice(0) || *aclrtGetSocName() == 0);
    while (wait(0) > 0) continue;)");
  const Swept swept = Sweep({"--call", "aclrtGetSocName"}, {program});
  ASSERT_THAT(swept.Outcomes(), ElementsAre("crash", "ignored"));
  EXPECT_EQ(RunUnder(swept.folder + "/" + swept.report["/points/0/scenario"], {program}).report["/injected"], "1");
}

TEST(Sweep, NeverTakesAnUnreachedPointForAPass) {
  const std::string once = Program("return aclrtSetDevice(0);");
  const Words command{"sh", "-c", R"(test -e "$1" || { touch "$1"; "$0"; })", once, FreshPath("ran")};
  const Swept swept = Sweep({"--fail-on", "unreached"}, command);
  EXPECT_TRUE(Exits(swept, 123));
  EXPECT_THAT(swept.Outcomes(), ElementsAre("unreached"));
}

TEST(Sweep, RunsOverAScenarioWithoutHoldingItsExpectationsAgainstAPoint) {
  const std::string program = Program(R"(
    if (aclrtSetDevice(11) || aclrtMalloc(&a, 8, 0)) return 1;
    if (aclrtGetMemInfo(0, 0, 0) != 7) return 2;
    return aclrtFree(a);)");
  const char* scenario =
      R"({"extends": "atlas-a3", "returns": {"aclrtGetMemInfo": 7}, "expect": {"calls": [{"call": "aclrtFree"}]}})";
  const Swept swept = Sweep({"-s", scenario, "--every-leak"}, {program});
  EXPECT_THAT(swept.Outcomes(), ElementsAre("leak", "reported", "reported", "reported")) << swept;
  const RunResult replay = RunUnder(swept.folder + "/" + swept.report["/points/0/scenario"], {program});
  EXPECT_THAT(replay.FindingKinds(), ElementsAre("leak"));
  EXPECT_EQ(replay.report["/failures"], "[]");
}

TEST(Baseline, PassesKnownPointsAfterLinesMoveAndFailsNewOnes) {
  const std::string file = FreshPath("baseline.json");
  const std::string source = Source();
  const std::string without_hang =
      source.substr(0, source.find("pause()")) + "1" + source.substr(source.find("pause()") + 7);
  EXPECT_TRUE(Exits(Sweep({"--baseline", file}, {Subject()}), 125, file));
  EXPECT_TRUE(Exits(Sweep({"--baseline", file, "--update"}, {Build(without_hang)}), 0, "6 in the baseline"));
  EXPECT_TRUE(Exits(Sweep({"--baseline", file}, {Build("\n\n" + without_hang, {"-O1"})}), 0, "6 in the baseline"));
  const Swept worse = Sweep({"--baseline", file, "--timeout", "3"}, {Subject()});
  EXPECT_TRUE(Exits(worse, 123));
  EXPECT_THAT(worse.report.Each("/points", "/fails"), testing::Contains("true").Times(1));
  EXPECT_TRUE(
      Exits(Sweep({"--baseline", WriteFile(file, "{\"version\": 1}")}, {Subject()}), 125, "not a sweep's baseline"));
}

TEST(Baseline, ReadsWhatEditorsSaveOrNamesTheCause) {
  const Swept swept = Sweep({"--call", "aclrtMallocHost"}, {Subject()});
  const auto merge = [&](const std::string& text) {
    return Fakenpu({"merge", "--out", FreshPath("out"), swept.folder, "--baseline", WriteFile(FreshPath("b"), text)});
  };
  const auto file = [](const std::string& outcome, const std::string& points, const std::string& function) {
    return "\uFEFF// Ours.\r\n{\"version\": 1, \"known\": [\r\n"
           R"({"call": "aclrtMallocHost", "fault": "return", "outcome": ")" +
           outcome + R"(", "points": )" + points + R"(, "stack": [")" + function + "\", \"main\"]}\r\n]}";
  };
  EXPECT_TRUE(Exits(merge(file("crash", "1", "Crashes")), 0, "1 in the baseline"));
  EXPECT_TRUE(Exits(merge(file("crash", "1", "scope::Crashes")), 0, "1 in the baseline"));
  EXPECT_TRUE(
      Exits(merge(file("crash", "1", "AlsoCrashes")), 123, "no point here matches 1 of the baseline's entries"));
  EXPECT_TRUE(Exits(merge(file("crash", "0", "Crashes")), 123));
  EXPECT_TRUE(Exits(merge(file("crash", "-1", "Crashes")), 125, R"(known[0]: "points" must be a whole number)"));
  EXPECT_TRUE(
      Exits(merge(file("crush", "1", "Crashes")), 125, "/b is not a sweep's baseline: known[0]: unknown outcome"));
  EXPECT_TRUE(Exits(merge("\xff\xfe{"), 125, "is UTF-16"));
}

TEST(Shards, CoverEveryPointOnceAndMerge) {
  const Swept whole = Sweep(Quick(), {Subject()});
  const Swept first = Sweep(Quick({"--shard", "1/2"}), {Subject()});
  const std::string status = FreshPath("status");
  const std::string junit = FreshPath("test.xml");
  const Swept second =
      Sweep(Quick(), {"sh", "-c", R"(test -z "$GTEST_TOTAL_SHARDS$XML_OUTPUT_FILE" && exec "$0")", Subject()},
            {{"TEST_TOTAL_SHARDS", "2"},
             {"GTEST_TOTAL_SHARDS", "2"},
             {"TEST_SHARD_INDEX", "0"},
             {"TEST_SHARD_STATUS_FILE", status},
             {"XML_OUTPUT_FILE", junit}});
  EXPECT_EQ(access(status.c_str(), F_OK), 0);
  EXPECT_TRUE(Contains(ReadFile(junit), "<testsuite "));
  const std::string merged = FreshPath("merged");
  EXPECT_TRUE(Exits(Fakenpu({"merge", "--out", merged, first.folder}), 125, "shard 2/2 is missing"));
  EXPECT_TRUE(Exits(Fakenpu({"merge", "--out", merged, first.folder, second.folder}), 123));
  const Json report{ReadFile(merged + "/report.json")};
  EXPECT_EQ(report.Each("/points", "/name"), whole.report.Each("/points", "/name"));
  EXPECT_TRUE(Exits(Fakenpu({"check", merged + "/" + report["/points/0/scenario"]}), 0));
  EXPECT_TRUE(Contains(report["/points/0/replay"], merged + "/scenarios/"));
  for (const auto& [text, message] :
       std::map<std::string, std::string>{{R"({"points": [{"new": 1}], "version": 2})", "from a newer fakenpu"},
                                          {R"({"points": [{"call": "f"}], "version": 1})", "key 'name' not found"},
                                          {R"({"points": [3], "version": 1})", "not a list of objects"}}) {
    WriteFile(merged + "/report.json", text);
    EXPECT_TRUE(Exits(Fakenpu({"merge", "--out", FreshPath("out"), merged}), 125, message));
  }
}

TEST(Sweep, KeepsWhatItHasFinishedWhenInterrupted) {
  const std::string folder = FreshPath("out");
  const std::string mark = FreshPath("hanging");
  const std::string program = Program("if (aclrtSetDevice(0)) return 1;\nif (aclrtSynchronizeDevice()) { fopen(\"" +
                                      mark + "\", \"w\"); pause(); }");
  Process sweep({ToolkitPath("bin/fakenpu"), "sweep", "--timeout", "60", "--out", folder, "--", program});
  ASSERT_TRUE(Eventually([&] { return access(mark.c_str(), F_OK) == 0; }));
  kill(sweep.pid(), SIGINT);
  EXPECT_TRUE(Exits(sweep.Wait(), 130, "1 run of 2"));
  const Json report{ReadFile(folder + "/report.json")};
  EXPECT_THAT(report.Each("/points", "/outcome"), ElementsAre("reported"));
  EXPECT_EQ(report["/passed"], "false");
  EXPECT_TRUE(Contains(ReadFile(folder + "/junit.xml"), "<error "));
}

TEST(Suite, RunsEachScenarioOfAFolder) {
  const std::string first = WriteFile(
      FreshPath("a.json"), R"({"description": "<b>&", "returns": {"aclrtSetDevice": 107001}, "expect": {"exit": 1}})");
  const std::string folder = first.substr(0, first.rfind('/'));
  const std::string out = FreshPath("out");
  EXPECT_TRUE(Exits(Fakenpu({"suite", folder, "atlas-a3", "--", Subject()}), 0, "2 passed"));
  WriteFile(folder + "/b.jsonc", R"({"returns": {"aclrtMemcpy": 507899}})");
  EXPECT_TRUE(Exits(Fakenpu({"suite", "--jobs", "2", "--out", out, folder, "--", Subject()}), 123, "never fired"));
  EXPECT_THAT(Json{ReadFile(out + "/report.json")}.Each("/points", "/outcome"), ElementsAre("failed", "passed"));
  WriteFile(folder + "/c.json", R"({"rule": []})");
  const Result bad = Fakenpu({"suite", folder, "--", "touch", out + "/started"});
  EXPECT_TRUE(Exits(bad, 125, "c.json"));
  EXPECT_NE(access((out + "/started").c_str(), F_OK), 0);
}

// Threads that race for handles and addresses, and poll.
constexpr const char* kThreads = R"(
#include <pthread.h>
#include "acl/acl.h"
static void* Work(void* size) {
  void *memory, *stream;
  int32_t id;
  aclrtStreamStatus status = ACL_STREAM_STATUS_NOT_READY;
  aclrtSetDevice(0), aclrtCreateStream(&stream), aclrtStreamGetId(stream, &id), aclrtMalloc(&memory, (size_t)size, 0);
  aclrtMemsetAsync((char*)memory + 8, 8, 0, 8, stream);
  while (status != ACL_STREAM_STATUS_COMPLETE) aclrtStreamQuery(stream, &status);
  aclrtSynchronizeStream(stream), aclrtFree(memory), aclrtDestroyStream(stream);
  return 0;
}
int main(int argc, char** argv) {
  pthread_t threads[4];
  for (size_t n = 0; n < 4; ++n) pthread_create(&threads[n], 0, Work, (void*)(64 * (n + 1) + (argc > 1 && n == 2)));
  for (size_t n = 0; n < 4; ++n) pthread_join(threads[n], 0);
  return argv == 0;
})";

TEST(Golden, IsStableAcrossRunsAndSchedulesAndShowsADifference) {
  const std::string program = Build(kThreads);
  const std::string golden = FreshPath("golden.txt");
  EXPECT_TRUE(Exits(Fakenpu({"run", "--golden", golden, "--", program}), 125, "--update writes it"));
  EXPECT_TRUE(Exits(Fakenpu({"run", "--golden", golden, "--update", "--", program}), 0));
  const std::string stored = ReadFile(golden);
  for (const char* schedule : {"late", "eager", "random", "late", "eager", "random"}) {
    EXPECT_TRUE(Exits(
        RunUnder(std::string(R"({"machine": {"schedule": ")") + schedule + "\"}}", {program}, {"--golden", golden}),
        0));
  }
  const Result changed = Fakenpu({"run", "--golden", golden, "--", program, "differently"});
  EXPECT_TRUE(Exits(changed, 123, "- aclrtMalloc(size=192,"));
  EXPECT_TRUE(Contains(changed.err, "+ aclrtMalloc(size=193,"));
  EXPECT_TRUE(Exits(Fakenpu({"run", "--golden", golden, "--update", "--", "false"}), 1, "was not updated"));
  EXPECT_EQ(ReadFile(golden), stored);

  std::string from_windows = "\uFEFF";
  for (const char letter : stored) from_windows += letter == '\n' ? "\r\n" : std::string(1, letter);
  EXPECT_TRUE(Exits(Fakenpu({"run", "--golden", WriteFile(golden, from_windows), "--", program}), 0));
  EXPECT_TRUE(Exits(Fakenpu({"run", "--golden", WriteFile(golden, ""), "--", program}), 125, "not a golden file"));
  EXPECT_TRUE(Exits(Fakenpu({"run", "--golden", WriteFile(golden, "\xff\xfe#"), "--", program}), 125, "is UTF-16"));
}

TEST(Golden, ShowsOnlyTheOneCallThatWasAddedToALongRun) {
  const std::string program = Program(R"(
    aclrtSetDevice(0);
    if (getenv("MORE")) aclrtSynchronizeDevice();
    for (int size = 1; size < 1500; ++size) aclrtMalloc(&a, size, 0), aclrtFree(a);)");
  const std::string golden = FreshPath("golden.txt");
  ASSERT_TRUE(Exits(Fakenpu({"run", "--golden", golden, "--update", "--", program}), 0));
  const Result longer = Fakenpu({"run", "--golden", golden, "--", program}, {{"MORE", "1"}});
  EXPECT_TRUE(Exits(longer, 123, "\n  + aclrtSynchronizeDevice() = 0\n"));
  EXPECT_FALSE(Contains(longer.err, "\n  - "));
}

TEST(Timeline, EndsATaskAtTheNextOrAtTheWaitThatCoversIt) {
  std::string trace = R"({"format": "fakenpu-trace", "version": 1})";
  const auto add = [&](int start_us, const char* call, const std::string& rest) {
    trace +=
        "\n"
        R"({"pid": 1, "tid": 1, "out": {}, "result": 0, "duration_ns": 500, "start_ns": )" +
        std::to_string(start_us * 1000) + R"(, "call": ")" + call + "\", " + rest + "}";
  };
  add(1, "A", R"("args": {}, "queued_on": "stream#1")");
  add(2, "B", R"("args": {}, "queued_on": "stream#2")");
  add(4, "C", R"("args": {}, "queued_on": "stream#1")");
  add(8, "aclrtSynchronizeStream", R"("args": {"stream": "stream#1"})");
  add(16, "aclrtSynchronizeEvent", R"("args": {"event": "event#1"})");
  add(32, "aclrtSynchronizeDevice", R"("args": {})");
  add(64, "aclrtSynchronizeDevice", R"("args": {})");
  const Json timeline{Fakenpu({"trace", "--perfetto", WriteFile(FreshPath("trace"), trace)}).out};
  Words durations = timeline.Each("/traceEvents", "/dur");
  durations.erase(std::remove_if(durations.begin(), durations.end(),
                                 [](const std::string& one) { return one == "0.5" || one == "(absent)"; }),
                  durations.end());
  EXPECT_THAT(durations, ElementsAre("3.0", "4.5", "30.5"));
}

TEST(Timeline, HasATrackForEachThreadAndStream) {
  const std::string trace = FreshPath("trace.jsonl");
  ASSERT_TRUE(Exits(Fakenpu({"run", "--trace", trace, "--", Build(kThreads)}), 0));
  const Json timeline{Fakenpu({"trace", "--perfetto", trace}).out};
  EXPECT_THAT(timeline.Each("/traceEvents", "/args/name"), testing::Contains(testing::StartsWith("stream#")).Times(4));
  EXPECT_THAT(timeline.Each("/traceEvents", "/name"), testing::Contains("aclrtMemsetAsync").Times(8));
  EXPECT_THAT(timeline.Each("/traceEvents", "/name"), testing::Contains("aclrtFree").Times(4));
}

}  // namespace
}  // namespace fakenpu::test
