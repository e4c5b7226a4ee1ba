// Libraries and symbols that a scenario takes away.
#include <algorithm>

#include "tests/support/toolkit.h"

namespace fakenpu::test {
namespace {

// LIBRARY [SYMBOL]...: stops at the first failure.
constexpr const char* kSeeker = R"(
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
int main(int argc, char** argv) {
  void* library = dlopen(argv[1], RTLD_NOW);
  if (library == NULL) return puts(dlerror()), 1;
  for (char** name = argv + 2; *name != NULL; ++name) {
    Dl_info info;
    void* symbol = dlsym(library, *name);
    if (symbol == NULL) return puts(dlerror()), 2;
    dladdr(symbol, &info);
    printf("%s is in %s\n", info.dli_sname, info.dli_fname);
  }
})";

constexpr const char* kLinked = R"(
#include <stdio.h>
int aclrtSetDevice(int);
int aclrtResetDevice(int);
int main(int argc, char** argv) {
  printf("set %d\n", aclrtSetDevice(0));
  fflush(stdout);
  return argc > 1 ? aclrtResetDevice(0) : 0;
})";

constexpr const char* kNotThere = ": cannot open shared object file: No such file or directory";

std::string Folder(const std::string& path) { return path.substr(0, path.rfind('/')); }

const std::string& Installed() {
  static const std::string kPath = CompileC(
      "int aclrtSetDevice(int id) { return 77; }"
      "int aclrtResetDevice(int id) { return 77; }",
      FreshPath("libascendcl.so"), {"-shared", "-Wl,-soname,libascendcl.so"});
  return kPath;
}

const std::string& Seeker() {
  static const std::string kPath = CompileC(kSeeker, FreshPath("seeker"), {"-Wl,-rpath," + Folder(Installed())});
  return kPath;
}

const std::string& Linked() {
  static const std::string kPath = CompileC(
      kLinked, FreshPath("linked"), {Installed(), "-Wl,-z,lazy,--disable-new-dtags,-rpath," + Folder(Installed())});
  return kPath;
}

std::string Lacks(const std::string& key, const std::string& name, const std::string& more = "") {
  return R"({"missing": {")" + key + R"(": [")" + name + R"("])" + more + "}}";
}

TEST(MissingLibrary, IsNotFoundHoweverItIsSought) {
  const std::string scenario = Lacks("libraries", "libascendcl.so");
  for (const std::string& name :
       Words{"libascendcl.so", "libascendcl.so.1", ToolkitPath("lib64/libascendcl.so"), Installed()}) {
    const RunResult run = RunUnder(scenario, {Seeker(), name});
    EXPECT_TRUE(Exits(run, 1, name + kNotThere));
    EXPECT_EQ(run.report.Each("/failures"), Words{"the command exited with 1"});
  }
  EXPECT_TRUE(Exits(RunUnder(scenario, {Linked()}), 127, std::string("libraries: libascendcl.so") + kNotThere));
}

TEST(MissingLibrary, StopsOnlyThoseThatNeedIt) {
  const std::string scenario = Lacks("libraries", "libruntime.so", R"(, "optional": true)");
  EXPECT_TRUE(Exits(RunUnder(scenario, {Seeker(), "libascendcl.so"}), 1, std::string("libruntime.so") + kNotThere));
  EXPECT_TRUE(Exits(RunUnder(scenario, {Linked()}), 127, std::string("libruntime.so") + kNotThere));
  EXPECT_TRUE(Exits(RunUnder(scenario, {Seeker(), "libmsprofiler.so", "aclprofInit"}), 0));
}

TEST(MissingSymbol, IsInNoLibraryThatHadIt) {
  for (const auto& [library, symbol] :
       std::vector<std::pair<std::string, std::string>>{{"libascendcl.so", "aclrtMalloc"},
                                                        {"libacl_rt.so", "aclrtMalloc"},
                                                        {Installed(), "aclrtMalloc"},
                                                        {ToolkitPath("lib64/libascendcl.so"), "rtMalloc"},
                                                        {"libra.so", "RaInit"}}) {
    const RunResult run = RunUnder(Lacks("symbols", symbol), {Seeker(), library, symbol});
    EXPECT_TRUE(Exits(run, 2, ": undefined symbol: " + symbol));
    EXPECT_TRUE(Contains(run.out, "/lib64/" + library.substr(library.rfind('/') + 1)));
    EXPECT_EQ(run.report.Each("/failures"), Words{"the command exited with 2"});
  }
}

TEST(MissingSymbol, LeavesTheOthersWhereTheyWere) {
  const Words command{Seeker(), "libascendcl.so", "aclrtFree", "rtFree", "aclrtMallocHost"};
  const RunResult run = RunUnder(Lacks("symbols", "*rtMalloc", R"(, "optional": true)"), command);
  EXPECT_TRUE(Exits(run, 0, "/lib64/libruntime.so"));
  EXPECT_EQ(run.out, RunUnder("", command).out);
}

TEST(MissingSymbol, StopsALinkedProgramWhenItIsBound) {
  const RunResult run = RunUnder(Lacks("symbols", "aclrtResetDevice"), {Linked(), "reset"});
  EXPECT_TRUE(Exits(run, 127, "undefined symbol: aclrtResetDevice"));
  EXPECT_EQ(run.out, "set 0\n");
}

TEST(MissingSymbol, OfCxxGoesInBothStringAbis) {
  const Result listed = Execute(
      {"sh", "-c", R"(nm -Dj "$0" | grep '^_ZN3Adx17AdumpDumpTensorV2E')", ToolkitPath("lib64/libascend_dump.so")});
  ASSERT_EQ(std::count(listed.out.begin(), listed.out.end(), '\n'), 2) << listed;
  for (size_t start = 0, end = 0; (end = listed.out.find('\n', start)) != std::string::npos; start = end + 1) {
    const std::string symbol = listed.out.substr(start, end - start);
    EXPECT_TRUE(Exits(RunUnder(Lacks("symbols", "AdumpDumpTensorV2"), {Seeker(), "libascend_dump.so", symbol}), 2));
  }
}

TEST(Missing, ThatNothingLookedForFailsTheRun) {
  const RunResult run =
      RunUnder(R"({"missing": {"libraries": ["libra.so", "libdcmi.so"],
                                                 "symbols": ["aclrtFree", "aclrtMalloc", "rt*Free"]}})",
               {"sh", "-c", R"("$0" libdcmi.so; "$0" libascendcl.so aclrtSetDevice aclrtMalloc; true)", Seeker()});
  EXPECT_TRUE(Exits(run, 123, "missing.libraries[0]: nothing looked for libra.so"));
  EXPECT_TRUE(Contains(run.err, "missing.symbols[0]: nothing looked for aclrtFree"));
  EXPECT_TRUE(Contains(run.err, "missing.symbols[2]: nothing looked for rt*Free"));
  EXPECT_EQ(run.report.Each("/failures").size(), 3);
  EXPECT_TRUE(Exits(RunUnder(Lacks("symbols", "aclrtResetDevice"), {Linked()}), 123, "nothing looked for"));
}

TEST(Missing, DoesNotReachANestedRun) {
  const std::string scenario = R"({"missing": {"libraries": "libra.so", "symbols": "rtFree", "optional": true}})";
  EXPECT_TRUE(Exits(RunUnder(scenario, {"fakenpu", "run", "--", "sh", "-c",
                                        R"("$0" libra.so && "$0" libruntime.so rtFree)", Seeker()}),
                    0));
}

TEST(Missing, IsRefusedWhereItCannotWork) {
  EXPECT_TRUE(Exits(Fakenpu({"check", Lacks("libraries", "libopapi")}), 125, R"(did you mean "libopapi.so"?)"));
  EXPECT_TRUE(Exits(Fakenpu({"check", Lacks("symbols", "rtMaloc")}), 125, R"(did you mean "rtMalloc"?)"));
  for (const std::string& scenario : Words{Lacks("libraries", "libra.so"), "cann-8.5"}) {
    const Result result = Execute({Seeker(), ToolkitPath("lib64/libruntime.so")},
                                  {{"FAKENPU_SCENARIO", scenario},
                                   {"LD_PRELOAD", kSanitized ? ToolkitPath("lib64/libfakenpu.so") : ""},
                                   {"ASAN_OPTIONS", "verify_asan_link_order=0"}});
    EXPECT_TRUE(Exits(result, 125, "nothing can be made missing once the program has started"));
  }
}

TEST(OlderCann, LacksWhatCameLater) {
  const Words command{Seeker(), "libascendcl.so", "aclrtMalloc", "aclrtMemPoolCreate", "aclrtGetPhyDevIdByUserDevId"};
  EXPECT_TRUE(Exits(RunUnder("", command), 0));
  EXPECT_TRUE(Exits(RunUnder("cann-9.0", command), 2, "undefined symbol: aclrtGetPhyDevIdByUserDevId"));
  EXPECT_TRUE(Exits(RunUnder("cann-8.5", command), 2, "undefined symbol: aclrtMemPoolCreate"));
  EXPECT_TRUE(Exits(RunUnder("cann-8.3", {Seeker(), "libra.so", "ra_init", "RaInit"}), 2, "undefined symbol: RaInit"));
}

TEST(OwnStandIn, IsLoadedOnlyIfAllowed) {
  const std::string own = CompileC("int aclnnAdd(void) { return 0; }", FreshPath("libopapi.so"), {"-shared"});
  EXPECT_TRUE(Exits(RunUnder("", {Seeker(), own, "aclnnAdd"}), 2));
  EXPECT_TRUE(Exits(RunUnder("", {Seeker(), own, "aclnnAdd"}, {}, {{"FAKENPU_ALLOW", "libopapi.so"}}), 0, own));
}

}  // namespace
}  // namespace fakenpu::test
