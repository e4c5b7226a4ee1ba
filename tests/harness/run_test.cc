// `fakenpu run`: its files, its processes and its signals.
#include "harness/launch/run.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>
#include <list>
#include <sstream>

#include "scenarios/load.h"
#include "tests/harness/subject.h"
#include "tests/support/toolkit.h"

namespace fakenpu::test {
namespace {

constexpr const char* kSecondFails = R"({"rules": [{"call": "aclrtMalloc", "nth": 2, "return": 207001}]})";

Words RunWords(Words options, const Words& command) {
  options.insert(options.begin(), {ToolkitPath("bin/fakenpu"), "run"});
  options.emplace_back("--");
  options.insert(options.end(), command.begin(), command.end());
  return options;
}

bool Exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

// As in /proc: 'S', 'T', 'Z' and so on; 0 if there is no such process.
char StateOf(pid_t pid) {
  const std::string line = ReadFile("/proc/" + std::to_string(pid) + "/stat");
  return line.empty() ? '\0' : line[line.rfind(')') + 2];
}

TEST(Run, PassesStreamsAndArgumentsThrough) {
  const Result result = Execute({"sh", "-c", R"(echo in | "$0" run -- sh -c 'cat; printf "<%s>" "$@" >&2' sh "$@")",
                                 ToolkitPath("bin/fakenpu"), "[a,b]", "", "--", "--help", "%%"});
  EXPECT_EQ(result.out, "in\n");
  EXPECT_TRUE(Exits(result, 0, "<[a,b]><><--><--help><%%>fakenpu: warning: no call reached us"));
}

TEST(Run, KeepsItsFilesApartFromClosedStreams) {
  const std::string report = FreshPath("report.json");
  Words command = RunWords({"--report", report}, Subject("count"));
  command.insert(command.begin(), {"sh", "-c", R"("$@" <&- >&- 2>&-)", "sh"});
  EXPECT_TRUE(Exits(Execute(command), 0));
  EXPECT_EQ(Json{ReadFile(report)}["/calls/aclInit"], "1");
}

TEST(Run, PrintsOneLineWhenClean) {
  EXPECT_EQ(RunUnder(kSecondFails, Subject("allocations", "2")).err, "fakenpu: passed: 5 calls, 1 injected\n");
}

TEST(Run, ShowsWhatFiredAndTheLastCallsWhenItFails) {
  const RunResult run = RunUnder("out-of-memory", Subject("exit", "1"));
  EXPECT_TRUE(Exits(run, 1, "what fired:\n  out-of-memory: rules[0]"));
  EXPECT_TRUE(Contains(run.err, "at subject.cc:"));
  EXPECT_TRUE(Contains(run.err, "aclrtSetDevice(deviceId=0) = 0\n"));
}

TEST(Run, RefusesWithoutStartingTheCommandOrTouchingItsFiles) {
  const std::string kept = WriteFile(FreshPath("kept"), "{}");
  const std::string absent = FreshPath("absent");
  const std::vector<std::pair<Words, std::string>> rows = {
      {{"--trace", kept, "--report", absent, "-s", R"({"returns": {"aclrtMaloc": 1}})"}, "aclrtMalloc"},
      {{"--trace", kept, "--report", absent + "/report"}, "cannot write the report to " + absent},
      {{"--trace", absent, "--report", "/"}, "Is a directory"},
      {{"--trace", ""}, "cannot write the trace"},
      {{"--trace", absent, "--report", absent}, "already uses that file"},
      {{"-s", kept, "--report", kept}, "already uses that file"},
      {{"-s", R"({"machine": {"soc": "Ascend910B33"}})"}, "Ascend910B3"},
      {{"--timeout", "0"}, "--timeout"},
      {{"--timeout", "soon"}, "--timeout"},
      {{"--seed", "x\"y"}, "--seed"},
      {{"--golden", kept}, "is not a golden file"},
  };
  for (const auto& [options, message] : rows) {
    const Result result = Execute(RunWords(options, {"echo", "started"}));
    EXPECT_TRUE(Exits(result, 125, message));
    EXPECT_EQ(result.out, "");
    EXPECT_EQ(ReadFile(kept), "{}");
    EXPECT_FALSE(Exists(absent));
  }
}

TEST(Run, SaysWhyACommandCannotStart) {
  const std::string file = WriteFile(FreshPath("script"), "#!/no/such/shell\n");
  EXPECT_TRUE(Exits(Execute(RunWords({"--report", file}, {"no-such-command"})), 127, "command not found"));
  EXPECT_TRUE(Exits(Execute(RunWords({}, {file + "x"})), 127, "No such file"));
  EXPECT_TRUE(Exits(Execute(RunWords({}, {file})), 126, "Permission denied"));
  EXPECT_TRUE(Exits(Execute(RunWords({}, {"/"})), 126, "Is a directory"));
  chmod(file.c_str(), 0700);
  EXPECT_TRUE(Exits(Execute(RunWords({}, {file})), 126, "interpreter"));
}

TEST(Run, RefusesAProgramThatTheLoaderWouldKeepUsOutOf) {
  const std::string file = WriteFile(FreshPath("privileged"), "");
  if (chown(file.c_str(), getuid() + 1, -1) != 0) GTEST_SKIP() << "a file cannot be given to another user here";
  chmod(file.c_str(), 04755);
  EXPECT_TRUE(Exits(Execute(RunWords({}, {file})), 126, "set-user-ID"));
}

TEST(Run, GivesANestedRunItsOwnMachineAndVerdict) {
  const RunResult outer = RunUnder(R"({"machine": {"devices": 2}})",
                                   {"sh", "-c", R"("$0" count 0; fakenpu run -- "$0" count 0)", Subject("")[0]});
  EXPECT_TRUE(Exits(outer, 0, "0 20 8"));
  EXPECT_EQ(outer.report["/calls/aclInit"], "1");
}

TEST(Run, SetsTheEnvironmentAndKeepsTheUsers) {
  const RunResult run =
      RunUnder("atlas-a3", {"env"}, {},
               {{"UBSAN_OPTIONS", "print_stacktrace=1"}, {"LD_LIBRARY_PATH", "/mine"}, {"ASCEND_HOME_PATH", "/real"}});
  for (const std::string& line :
       Words{"ASCEND_HOME_PATH=" + ToolkitPath(), "ASCEND_TOOLKIT_HOME=" + ToolkitPath(), "SOC_VERSION=Ascend910_9391",
             "LD_LIBRARY_PATH=" + ToolkitPath("lib64") + ":/mine",
             "UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1:abort_on_error=1"}) {
    EXPECT_TRUE(Contains(run.out, line + "\n"));
  }
}

TEST(Report, HoldsTheVerdict) {
  const RunResult run = RunUnder("", Subject("leak"));
  const std::vector<std::pair<std::string, std::string>> members = {
      {"/version", "1"},
      {"/passed", "true"},
      {"/exit", "0"},
      {"/signal", "null"},
      {"/failures", "[]"},
      {"/calls", R"({"aclInit":1,"aclrtMalloc":1,"aclrtSetDevice":1})"},
      {"/findings/0/kind", "leak"},
      {"/findings/0/severity", "warning"},
      {"/findings/0/times", "1"},
  };
  for (const auto& [pointer, value] : members) EXPECT_EQ(run.report[pointer], value) << pointer;
  EXPECT_TRUE(Contains(run.report["/findings/0/hint"], "release"));
  EXPECT_TRUE(Contains(run.report["/findings/0/stack/0/function"], "Leak"));
  EXPECT_TRUE(Contains(run.report["/findings/0/stack/0/file"], "subject.cc"));
}

TEST(Report, IsJsonWhateverBytesAMessageHas) {
  const RunResult run = RunUnder(WriteFile(FreshPath("a\xff\"\n\\.json"), kSecondFails), Subject("count"));
  EXPECT_EQ(run.report["/passed"], "false");
  EXPECT_TRUE(Contains(run.report["/failures/0"], "a\uFFFD\"\n\\.json"));
}

TEST(Report, IsNamedByPid) {
  const std::string base = FreshPath("report-");
  Process run(RunWords({"--report", base + "%p-%%p%"}, Subject("count")));
  const std::string path = base + std::to_string(run.pid()) + "-%p%";
  EXPECT_TRUE(Exits(run.Wait(), 0));
  EXPECT_EQ(Json{ReadFile(path)}["/passed"], "true");
}

TEST(Trace, HasEachCallWithStableNames) {
  const RunResult run = RunUnder(kSecondFails, Subject("allocations", "2"));
  ASSERT_EQ(run.CallNames(), (Words{"aclInit", "aclrtSetDevice", "aclrtMalloc", "aclrtFree", "aclrtMalloc"}));
  EXPECT_EQ(run.trace[2]["/args"], R"({"policy":"ACL_MEM_MALLOC_HUGE_FIRST","size":1024})");
  EXPECT_EQ(run.trace[2]["/out/devPtr"], "mem#1");
  EXPECT_EQ(run.trace[3]["/args/devPtr"], "mem#1");
  EXPECT_EQ(run.trace[3]["/injected"], "false");
  EXPECT_EQ(run.trace[4]["/injected"], "true");
  EXPECT_EQ(run.trace[4]["/result"], "207001");
}

TEST(Trace, LosesNoCallToSigkill) {
  const RunResult run = RunUnder(R"({"rules": [{"call": "aclrtFree", "nth": 3000, "signal": "SIGKILL"}]})",
                                 Subject("allocations", "4000"));
  EXPECT_EQ(run.status, 137);
  EXPECT_EQ(run.report["/signal"], "SIGKILL");
  ASSERT_EQ(run.trace.size(), 6002);
  EXPECT_EQ(run.trace.back()["/unfinished"], "true");
  EXPECT_EQ(run.trace.back()["/args/devPtr"], "mem#3000");
}

TEST(Trace, NamesTheCallThatCrashed) {
  const RunResult run = RunUnder("", Subject("wild-pointer"));
  EXPECT_TRUE(Exits(run, kSanitized ? 128 + SIGABRT : 128 + SIGSEGV, "was in aclrtMemcpy("));
  EXPECT_EQ(run.CallNames().back(), "aclrtMemcpy");
  EXPECT_EQ(run.report["/unfinished/0/call"], "aclrtMemcpy");
}

TEST(Trace, GoesToAPipeOrAfterTheCommandsOwnOutput) {
  for (const char* script : {R"("$@" | cat)", R"("$@")"}) {
    Words command = RunWords({"--trace", "/dev/stdout"}, Subject("allocations", "2"));
    command.insert(command.begin(), {"sh", "-c", script, "sh"});
    const Result result = Execute(command);
    EXPECT_EQ(result.out.rfind(R"(..{"format": "fakenpu-trace")", 0), 0) << result;
    EXPECT_TRUE(Contains(result.out, "mem#2"));
  }
}

TEST(Trace, ReplacesALongerFile) {
  const std::string path = WriteFile(FreshPath("trace"), std::string(9000, '!'));
  EXPECT_TRUE(Exits(Execute(RunWords({"--trace", path}, Subject("count"))), 0));
  EXPECT_FALSE(Contains(ReadFile(path), "!"));
}

TEST(Outputs, ThatCannotBeWrittenFailTheRun) {
  for (const char* option : {"--trace", "--report"}) {
    const Result result = Execute(RunWords({option, "/dev/full"}, Subject("count")));
    EXPECT_TRUE(Exits(result, 123, "/dev/full: No space left"));
    EXPECT_FALSE(Contains(result.err, "passed"));
  }
}

// Prints its own pid, those of a child, an orphan and one in a session of its own, and then "ready".
Words Family(const std::string& then = "wait") {
  return {"sh", "-c",
          "echo $$; sleep 300 & echo $!; (sleep 300 & echo $!); (setsid sleep 300 & echo $!); echo ready; " + then};
}

bool FamilyHasGone(const std::string& out) {
  std::istringstream numbers(out);
  int gone = 0;
  for (pid_t pid = 0; numbers >> pid;) gone += StateOf(pid) == '\0' || StateOf(pid) == 'Z' ? 1 : 0;
  return gone == 4;
}

TEST(Ending, TimeOutNamesEachThreadsCall) {
  const RunResult run =
      RunUnder(R"({"rules": [{"call": "aclrtMalloc", "delay": "300s"}]})", Subject("threads", "1"), {"--timeout", "2"});
  EXPECT_TRUE(Exits(run, 124, "timed out after 2 s\n  thread "));
  EXPECT_EQ(run.report["/timed_out"], "true");
  EXPECT_EQ(run.report.Each("/unfinished", "/call"), (Words{"aclrtMalloc", "aclrtMalloc"}));
}

TEST(Ending, TimeOutLeavesNoProcessAndNoFile) {
  const std::string folder = FreshPath("");
  const Result result =
      Execute(RunWords({"--timeout", "2000ms", "--trace", "/dev/null"}, Family()), {{"TMPDIR", folder}});
  EXPECT_TRUE(Exits(result, 124));
  EXPECT_TRUE(FamilyHasGone(result.out));
  EXPECT_EQ(rmdir(folder.c_str()), 0);
}

TEST(Ending, ASignalLeavesNoProcess) {
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) {
    Process run(RunWords({}, Family()));
    ASSERT_TRUE(run.WaitForOutput("ready"));
    kill(run.pid(), number);
    const Result result = run.Wait();
    EXPECT_TRUE(Exits(result, 128 + number));
    EXPECT_TRUE(FamilyHasGone(result.out));
  }
}

TEST(Ending, ACommandThatIgnoresSigtermIsKilled) {
  Process run(RunWords({}, Family("trap '' TERM; echo deaf; wait")));
  ASSERT_TRUE(run.WaitForOutput("deaf"));
  kill(run.pid(), SIGTERM);
  const Result result = run.Wait();
  EXPECT_TRUE(Exits(result, 128 + SIGKILL));
  EXPECT_TRUE(FamilyHasGone(result.out));
}

TEST(Ending, SigkillOfTheHarnessLeavesNoProcess) {
  Process run(RunWords({}, Family()));
  ASSERT_TRUE(run.WaitForOutput("ready"));
  kill(run.pid(), SIGKILL);
  const Result result = run.Wait();
  EXPECT_TRUE(Eventually([&] { return FamilyHasGone(result.out); }));
}

TEST(Ending, BackgroundProcessesGetTimeAndAreThenKilledAloud) {
  const RunResult late = RunUnder("", {"sh", "-c", R"((sleep 0.1; "$0" count 0) &)", Subject("")[0]});
  EXPECT_EQ(late.err, "fakenpu: passed: 2 calls, 0 injected\n");
  const RunResult endless = RunUnder("", Family("exit"));
  EXPECT_TRUE(Exits(endless, 0, "outlived the command and were killed"));
  EXPECT_TRUE(Contains(endless.report["/warnings/0"], "sleep ("));
  EXPECT_TRUE(FamilyHasGone(endless.out));
}

TEST(Ending, ADeadlockEndsEveryProcess) {
  const Words command{"sh", "-c", R"("$0" deadlock 0; sleep 300)", Subject("")[0]};
  EXPECT_TRUE(Exits(RunUnder("", command), 123, "error: deadlock"));
  EXPECT_TRUE(Exits(RunUnder(R"({"expect": {"findings": ["deadlock"]}})", command), 0));
}

TEST(Signals, ReachTheCommand) {
  Process run(RunWords({}, Subject("take-signals")));
  ASSERT_TRUE(run.WaitForOutput("ready"));
  kill(run.pid(), SIGUSR1);
  ASSERT_TRUE(run.WaitForOutput("ready 10"));
  kill(run.pid(), SIGTERM);
  EXPECT_TRUE(Exits(run.Wait(), 0));
}

TEST(Signals, AreInheritedAsWeFoundThem) {
  const std::string show = "grep -E '^Sig(Blk|Ign)' /proc/self/status";
  EXPECT_EQ(Execute({"sh", "-c", "trap '' HUP; exec \"$0\" run -- " + show, ToolkitPath("bin/fakenpu")}).out,
            Execute({"sh", "-c", "trap '' HUP; exec " + show}).out);
}

class Terminal : public testing::Test {
 protected:
  void SetUp() override {
    if (master_.get() < 0 || unlockpt(master_.get()) != 0) GTEST_SKIP() << "there are no pseudo-terminals here";
  }
  std::string path() const { return ptsname(master_.get()); }
  void Type(const std::string& keys) const { ASSERT_TRUE(WriteAll(master_.get(), keys)); }

 private:
  Descriptor master_{posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)};
};

TEST_F(Terminal, CtrlCLeavesNoProcessAndStopsTheCallingShell) {
  Process run(RunWords({}, Family()), {}, path());
  ASSERT_TRUE(run.WaitForOutput("ready"));
  Type("\x03");
  const Result result = run.Wait();
  EXPECT_TRUE(Exits(result, -SIGINT, "killed by SIGINT"));
  EXPECT_TRUE(FamilyHasGone(result.out));
}

TEST_F(Terminal, ACommandThatHandlesCtrlCGetsItOnceAndLivesOn) {
  Process run(RunWords({}, Subject("take-signals")), {}, path());
  ASSERT_TRUE(run.WaitForOutput("ready"));
  Type("\x03");
  ASSERT_TRUE(run.WaitForOutput("ready 2"));
  kill(run.pid(), SIGTERM);
  const Result result = run.Wait();
  EXPECT_TRUE(Exits(result, 0));
  EXPECT_EQ(result.out, "ready 2");
}

TEST_F(Terminal, CtrlZSuspendsTheRun) {
  Words command = RunWords({}, {"sh", "-c", "echo ready; read line; echo got $line"});
  // The shell takes its terminal from stderr.
  command.insert(command.begin(), {"sh", "-c", R"(exec 2>&0; set -m; "$@"; echo suspended $?; fg)", "sh"});
  Process shell(command, {}, path());
  ASSERT_TRUE(shell.WaitForOutput("ready"));
  Type("\x1a");
  ASSERT_TRUE(shell.WaitForOutput("suspended 148"));
  Type("more\n");
  EXPECT_TRUE(Exits(shell.Wait(), 0, "got more"));
}

TEST(Launch, KeepsSeveralRunsApart) {
  const harness::Toolkit toolkit(ToolkitPath());
  const Script script(scenario::Load({kSecondFails}));
  const harness::Signals signals;
  std::list<harness::Run> runs;
  Words outputs;
  for (const char* shell : {R"("$0" allocations 3; sleep 300 &)", R"(sleep 0.2; "$0" allocations 1)"}) {
    const Descriptor out(creat(outputs.emplace_back(FreshPath("out")).c_str(), 0600));
    harness::Request request;
    request.script = &script;
    request.command = harness::FindCommand({"sh", "-c", shell, Subject("")[0]}, "/usr/bin:/bin");
    request.environment = RunEnvironment(toolkit, script.scenario().machine);
    request.streams = {-1, out.get(), out.get()};
    request.linger = {};
    runs.emplace_back(std::move(request), signals);
  }
  for (harness::Run& run : runs) {
    while (!run.Poll()) signals.Wait(run.deadline());
  }
  EXPECT_EQ(runs.front().Finish().status, 0);
  EXPECT_EQ(ReadFile(outputs[0]), ".M.");
  EXPECT_EQ(runs.back().Finish().status, 123);
  EXPECT_EQ(ReadFile(outputs[1]), ".");
}

}  // namespace
}  // namespace fakenpu::test
