// We live inside other people's processes.
#include <gmock/gmock.h>

#include "tests/support/toolkit.h"

namespace fakenpu::test {
namespace {

std::string Build(Words flags = {}) {
  flags.insert(flags.end(), {"-pthread", "-lascendcl"});
  return CompileC(ReadFile(DataPath("tests/hardening/guest.c")), FreshPath("guest"), flags);
}

const std::string& Guest() {
  static const std::string& path = *new std::string(Build());
  return path;
}

constexpr const char* kStrict = R"({"checks": {"leak": "error", "fork-after-init": "off"}})";

class Host : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (kSanitized && GetParam().rfind("Fork", 0) == 0) GTEST_SKIP() << "the sanitizers' allocators do not survive it";
  }

  static const char* Scenario() { return GetParam() == "ExitsAmongThreads" ? "{}" : kStrict; }
};

TEST_P(Host, UnderTheHarness) {
  EXPECT_TRUE(Exits(RunUnder(Scenario(), {Guest(), GetParam()}, {"--timeout", "60"}), 0, "done"));
}

TEST_P(Host, OnItsOwn) {
  EXPECT_TRUE(Exits(
      Execute({Guest(), GetParam()}, {{"LD_LIBRARY_PATH", ToolkitPath("lib64")}, {"FAKENPU_SCENARIO", Scenario()}}), 0,
      "done"));
}

INSTANTIATE_TEST_SUITE_P(, Host,
                         testing::Values("ForkAmongThreads", "ForkDuringTheFirstCall", "ManyThreadsAndProcesses",
                                         "ShortLivedThreads", "Exec", "ClosesEveryDescriptor", "CallsWhileEnding",
                                         "ExitsAmongThreads", "OwnFaultHandler", "LeavesErrnoAndSignalsAlone"),
                         [](const auto& info) { return info.param; });

TEST(Sequence, ThatEndsBeforeItsFailureFailsTheRun) {
  EXPECT_TRUE(Exits(RunUnder(R"({"rules": [{"call": "aclrtMalloc", "sequence": [0, 0, 207001]}]})", {Guest(), "Work"}),
                    123, "result 3 of the sequence"));
}

class PlainToolkit : public testing::Test {
 protected:
  void SetUp() override {
    if (kSanitized) GTEST_SKIP() << "the toolkit is itself instrumented";
  }
};

TEST_F(PlainToolkit, FitsInALimitedAddressSpace) {
  EXPECT_TRUE(Exits(Execute({"sh", "-c", R"(ulimit -v 1000000 && exec "$0" run -- "$1" BeyondTheAddressSpace)",
                             ToolkitPath("bin/fakenpu"), Guest()}),
                    0, "done"));
}

TEST_F(PlainToolkit, FailsTheRunWhenTheTraceCannotGrow) {
  const Result result =
      Execute({"sh", "-c", R"(exec "$0" run --trace "$2" -- sh -c 'ulimit -f 100 && exec "$0" ShortLivedThreads' "$1")",
               ToolkitPath("bin/fakenpu"), Guest(), FreshPath("trace")});
  EXPECT_TRUE(Exits(result, 123, "cannot write the trace"));
  EXPECT_TRUE(Contains(result.out, "done"));
}

TEST_F(PlainToolkit, LetsAProgramWithALimitOnFileSizesFork) {
  const std::string guest = CompileC(R"(
    #include <unistd.h>
    #include "acl/acl.h"
    int main(void) { if (aclrtSetDevice(0) != 0) return 1; if (fork() == 0) _exit(0); return aclrtResetDevice(0); })",
                                     FreshPath("guest"), {"-lascendcl"});
  EXPECT_TRUE(Exits(
      Execute({"sh", "-c", R"(ulimit -f 100 && exec "$0")", guest}, {{"LD_LIBRARY_PATH", ToolkitPath("lib64")}}), 0));
}

TEST_F(PlainToolkit, IsCleanUnderValgrind) {
  EXPECT_TRUE(Exits(RunUnder(kStrict, {"valgrind", "-q", "--error-exitcode=9", "--leak-check=full",
                                       "--errors-for-leak-kinds=definite", Guest(), "CallsWhileEnding"}),
                    0, "done"));
}

TEST_F(PlainToolkit, DoesNotLetAShellHideASanitizersReport) {
  const std::string guest = CompileC(R"(
    #include <stdlib.h>
    #include "acl/acl.h"
    int main(void) { char* volatile gone = malloc(1); free(gone); return aclrtSetDevice(0) + *gone; })",
                                     FreshPath("guest"), {"-fsanitize=address", "-lascendcl"});
  EXPECT_TRUE(Exits(RunUnder(R"({"expect": {"exit": "nonzero"}})", {"sh", "-c", R"("$0" || exit 1)", guest}), 123,
                    "a sanitizer ended"));
}

TEST_F(PlainToolkit, LeavesPreloadedHelpersThatMakeNoCallAlone) {
  const Variables variables{{"LD_LIBRARY_PATH", ToolkitPath("lib64")},
                            {"LD_PRELOAD", "libascendcl.so"},
                            {"FAKENPU_SCENARIO", R"({"rules": [{"call": "aclrtMalloc", "delay": "1ms"}]})"}};
  EXPECT_TRUE(Exits(Execute({"bash", "-c", R"(ls && "$0" Work)", Guest()}, variables), 0, "done"));
  EXPECT_TRUE(Exits(Execute({"true"}, variables), 123, "never fired"));
}

TEST_F(PlainToolkit, IsCleanUnderEachSanitizer) {
  for (const char* sanitizer : {"-fsanitize=address", "-fsanitize=thread", "-fsanitize=undefined"}) {
    const std::string guest = Build({sanitizer});
    for (const char* name : {"CallsWhileEnding", "ShortLivedThreads", "ExitsAmongThreads"}) {
      EXPECT_TRUE(Exits(RunUnder("", {guest, name}), 0, "done")) << sanitizer << " " << name;
    }
  }
}

}  // namespace
}  // namespace fakenpu::test
