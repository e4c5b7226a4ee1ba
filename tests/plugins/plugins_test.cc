#include <gmock/gmock.h>

#include "tests/support/toolkit.h"

namespace fakenpu::test {
namespace {

using testing::ElementsAre;

std::string Data(const std::string& name) { return DataPath("tests/plugins/data/" + name); }

Result Stub(const std::string& header, const std::string& soname, const std::string& out, Words options = {}) {
  options.insert(options.begin(), {"stub", header, "--soname", soname, "--out", out});
  return Fakenpu(options);
}

// A real library with versioned symbols, a program that is linked against it, and two plugins.
struct Store {
  std::string folder = FreshPath("");
  std::string real = CompileC(ReadFile(Data("store.c")), folder + "/libstore.so.1",
                              {"-I" + Data(""), "-O2", "-shared", "-fPIC", "-Wl,-soname,libstore.so.1",
                               "-Wl,--version-script=" + Data("store.lds")});
  std::string user = Link("user", {real, "-Wl,-rpath," + folder});
  std::string forwarding = folder + "/it's, forwarding";
  Result stubbed = Stub(Data("store.h"), "libstore.so.1", forwarding, {"--forward", real});

  std::string Link(const std::string& name, Words flags) const {
    flags.insert(flags.end(), {"-I" + Data(""), "-lascendcl", "-Wl,-rpath," + ToolkitPath("lib64")});
    return CompileC(ReadFile(Data("user.c")), folder + "/" + name, flags);
  }
};

const Store& TheStore() {
  static const Store store;
  return store;
}

// A longjmp out of a callback loses that call's line of the trace.
const Variables kJumpsOutOfACall{{"ASAN_OPTIONS", "detect_leaks=0"}};

RunResult Forwarded(const std::string& scenario, const std::string& job) {
  return RunUnder(scenario, {TheStore().user, job}, {"--plugin", TheStore().forwarding}, kJumpsOutOfACall);
}

TEST(Stub, NamesWhatItDoesNotWrap) {
  const Result& result = TheStore().stubbed;
  EXPECT_TRUE(Exits(result, 0, "not wrapped (returns a struct or union): store_split"));
  EXPECT_TRUE(Contains(result.err, "not wrapped (defined in the header): store_twice"));
  EXPECT_TRUE(Contains(result.err, "--failure): store_count, store_room\n"));
}

TEST(Stub, RefusesBadInput) {
  const std::string header = Data("store.h");
  const std::string broken = WriteFile(FreshPath("broken.h"), "#include <no/such/file.h>\n");
  const std::string cut = WriteFile(FreshPath("cut.so"), ReadFile(TheStore().real).substr(0, 200));
  const std::vector<std::pair<Words, std::string>> cases{
      {{"absent.h"}, "absent.h: no such file"},
      {{broken}, "no/such/file.h"},
      {{WriteFile(FreshPath("empty.h"), "")}, "no function to wrap"},
      {{header, "--forward", header}, "not a 64-bit shared library"},
      {{header, "--forward", cut}, "damaged or cut short"},
      {{header, "--forward", TheStore().forwarding + "/lib64/libstore.so"}, "is a plugin"},
      {{header, "--failure", "STORE_NOPE"}, "neither a number nor a constant"},
      {{header, "--value", "stor_count"}, "matches no function"},
      {{header, "--parameter", "store_part.out=up"}, "must be in, out, inout or pointer"}};
  for (auto [words, message] : cases) {
    words.insert(words.begin(), {"stub", "--soname", "libx.so", "--out", FreshPath("out")});
    EXPECT_TRUE(Exits(Fakenpu(words), 125, message));
  }
  EXPECT_TRUE(Exits(Stub(header, "libascendcl.so", FreshPath("out")), 125, "of its own"));
  EXPECT_TRUE(Exits(Fakenpu({"run", "--plugin", FreshPath(""), "--", "true"}), 125, "holds no plugin"));
}

TEST(Stub, RefusesMoreFunctionsThanThereIsRoomFor) {
  std::string text;
  for (int number = 0; number < 4096; ++number) text += "void f" + std::to_string(number) + "(void);\n";
  EXPECT_TRUE(
      Exits(Stub(WriteFile(FreshPath("big.h"), text), "libbig.so", FreshPath("out")), 125, "there is room for"));
}

TEST(Forward, ChangesNothingAndRecordsOnlyTheProgramsCalls) {
  const Result real = Execute({TheStore().user, "everything"});
  ASSERT_TRUE(Exits(real, 0, "3 10 42 5 9 3 "));
  const RunResult run = Forwarded("", "everything");
  EXPECT_TRUE(Exits(run, 0, real.out));
  EXPECT_EQ(run.report["/calls/store_put"], "1");  // The callback's.
  EXPECT_EQ(run.report["/calls/store_each"], "2");
  EXPECT_EQ(run.report["/calls/store_sum"], "1");
}

TEST(Forward, ScriptsWithTheLibrarysConstantsAndReadsNoFurtherThanALength) {
  const RunResult run = Forwarded(
      R"({"rules": [{"call": "store_put", "when": {"key": "key", "len": {"max": "STORE_MAX_ITEMS"}}, "return": "STORE_FULL"}]})",
      "unterminated");
  EXPECT_TRUE(Exits(run, 0, "put -2, last error 0"));
  EXPECT_EQ(run.trace.at(0)["/args/key"], "key");
}

TEST(Forward, DoesNotJudgeACountAsAStatus) {
  const RunResult run = Forwarded(R"({"returns": {"store_weigh": 0}, "expect": {"exit": 134}})", "careless");
  EXPECT_EQ(run.report["/signal"], "SIGABRT");
  EXPECT_THAT(run.err, testing::Not(testing::HasSubstr("the model refused")));
}

TEST(Forward, SweepsStatusesAndPointersButNotCounts) {
  const std::string out = FreshPath("out");
  const Result sweep =
      Fakenpu({"sweep", "--plugin", TheStore().forwarding, "--out", out, "--", TheStore().user, "careless"});
  EXPECT_TRUE(Exits(sweep, 123, "store_weigh is left out"));
  EXPECT_TRUE(Contains(sweep.err, " --plugin "));
  const Json report{ReadFile(out + "/report.json")};
  EXPECT_THAT(report.Each("/points", "/call"), ElementsAre("store_new", "store_put"));
  EXPECT_THAT(report.Each("/points", "/outcome"), ElementsAre("crash", "reported"));
}

TEST(Forward, ServesAProgramThatLinksThePluginWithNoHarness) {
  const std::string libraries = TheStore().forwarding + "/lib64";
  const std::string linked =
      TheStore().Link("linked", {"-L" + libraries, "-lstore", "-Xlinker", "-rpath", "-Xlinker", libraries});
  Variables variables;
  EXPECT_TRUE(Exits(Execute({linked, "everything"}, variables), 0, "3 10 42 5 9 3 "));
  variables["FAKENPU_SCENARIO"] = R"({"returns": {"store_put": "STORE_NOMEM"}})";
  EXPECT_TRUE(Exits(Execute({linked, "unterminated"}, variables), 0, "put -3"));
  EXPECT_TRUE(Exits(RunUnder("", {linked, "everything"}), 125, "name its folder with --plugin"));
}

TEST(Forward, IsMockedInAGoogleTest) {
  const std::string& plugin = TheStore().forwarding;
  const std::string test = FreshPath("test");
  ASSERT_TRUE(
      Exits(Execute({"g++", Data("mocked.cc"), "-o", test, "-I" + ToolkitPath("include"), "-I" + plugin + "/include",
                     "-L" + plugin + "/lib64", "-L" + ToolkitPath("lib64"), "-lstore", "-lfakenpu", "-lgmock_main",
                     "-lgmock", "-lgtest", kSanitized ? SanitizerOption() : "-pthread"}),
            0));
  Variables variables;
  variables["LD_LIBRARY_PATH"] = plugin + "/lib64:" + ToolkitPath("lib64");
  EXPECT_TRUE(Exits(Execute({test}, variables), 0, "PASSED  ] 1 test"));
}

RunResult WithHandlers(const std::string& job) {
  static const std::string& plugin = *new std::string(FreshPath("jobs"));
  static const std::string& user = *new std::string([] {
    EXPECT_TRUE(Exits(Stub(Data("jobs.h"), "libjobs.so", plugin, {"--handlers", Data("jobs_model.cc")}), 0));
    return CompileC(ReadFile(Data("jobs_user.c")), FreshPath("user"),
                    {"-I" + Data(""), "-L" + plugin + "/lib64", "-ljobs", "-lascendcl"});
  }());
  return RunUnder("", {user, job}, {"--plugin", plugin});
}

TEST(Handler, MayCallTheRuntime) {
  const RunResult run = WithHandlers("wait");
  EXPECT_TRUE(Exits(run, 0));
  EXPECT_EQ(run.report["/calls/aclrtSynchronizeStream"], "1");
}

TEST(Handler, ThatIsRefusedAndHasNoFailureFailsTheRun) {
  EXPECT_TRUE(Exits(WithHandlers("size"), 123, "the device refused the handler of job_size"));
}

TEST(Handler, ThatThrowsAnythingIsAFinding) { EXPECT_THAT(WithHandlers("throw").FindingKinds(), ElementsAre("crash")); }

TEST(Plugin, ReadsNeitherPastADistantLengthNorWhatACallHasFinished) {
  const RunResult run = WithHandlers("edges");
  EXPECT_TRUE(Exits(run, 0));
  EXPECT_EQ(run.trace.at(1)["/args/key"], "key");
}

TEST(Plugin, WithNothingBeneathIsUnmodelled) {
  const std::string bare = FreshPath("bare");
  ASSERT_TRUE(Exits(Stub(Data("store.h"), "libstore.so.1", bare), 0, "a variable"));
  const std::string user =
      TheStore().Link("bare_user", {"-L" + bare + "/lib64", "-lstore", "-Dstore_undeclared=store_count"});
  const RunResult run = RunUnder("", {user, "unterminated"}, {"--plugin", bare});
  EXPECT_TRUE(Exits(run, 123, "put -3"));
  EXPECT_THAT(run.FindingKinds(), ElementsAre("unmodelled"));
  EXPECT_TRUE(Exits(RunUnder("", {user, "split"}, {"--plugin", bare}), 123, "store_split is not wrapped"));
  // The C library's functions, which the header includes, are not the plugin's.
  EXPECT_TRUE(Exits(Fakenpu({"list", "functions", "--plugin", bare, "fork"}), 125));
  EXPECT_TRUE(
      Exits(Fakenpu({"list", "functions", "--plugin", bare, "store_part"}), 0, "unmodelled  store_part(int *out)"));
}

TEST(Plugin, KeepsItsIdsBesideOneThatTheProgramNeverLoads) {
  const std::string other = FreshPath("other");
  ASSERT_TRUE(Exits(
      Stub(WriteFile(FreshPath("other.h"), "enum { STORE_FULL = 9 }; int other_open(void);"), "libother.so", other),
      0));
  const RunResult run = RunUnder(R"({"returns": {"store_put": "STORE_FULL"}})", {TheStore().user, "unterminated"},
                                 {"--plugin", other, "--plugin", TheStore().forwarding});
  EXPECT_TRUE(Exits(run, 0, "put -2"));
  EXPECT_EQ(run.report["/calls/store_put"], "1");
}

TEST(Plugin, ReplacesTheRealLibraryUnderItsFullPath) {
  const std::string opener = CompileC(R"(#include <dlfcn.h>
      int main(int argc, char** argv) { return ((int (*)(void))dlsym(dlopen(argv[1], RTLD_NOW), "store_count"))(); })",
                                      FreshPath("opener"));
  EXPECT_TRUE(Exits(
      RunUnder(R"({"returns": {"store_count": 6}})", {opener, TheStore().real}, {"--plugin", TheStore().forwarding}),
      6));
}

}  // namespace
}  // namespace fakenpu::test
