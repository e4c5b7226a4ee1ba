// Runs that meet through --machine.
#include <unistd.h>

#include <csignal>
#include <list>

#include "tests/support/toolkit.h"

namespace fakenpu::test {
namespace {

// Tries to take most of a small device. With an argument it then waits to be killed.
constexpr const char* kRank = R"(
#include <acl/acl.h>
#include <stdio.h>
#include <unistd.h>
int main(int argc, char** argv) {
  void* memory = NULL;
  aclrtSetDevice(0);
  puts(aclrtMalloc(&memory, 200 << 20, ACL_MEM_MALLOC_HUGE_FIRST) == 0 ? "taken." : "full.");
  fflush(stdout);
  if (argc > 1) pause();
})";

Words Rank(const std::string& folder, bool stays, const std::string& scenario = "small-device") {
  static const std::string kProgram = CompileC(kRank, FreshPath("rank"), {"-lascendcl"});
  Words words{ToolkitPath("bin/fakenpu"), "run", "-s", scenario, "--machine", folder, "--", kProgram};
  if (stays) words.emplace_back("stay");
  return words;
}

Result End(Process& run, int signal) {
  kill(run.pid(), signal);
  return run.Wait();
}

TEST(SharedMachine, IsOneHoweverManyStartAtOnce) {
  const std::string folder = FreshPath("machine");
  std::list<Process> runs;
  for (int rank = 0; rank < 8; ++rank) runs.emplace_back(Rank(folder, true));
  for (const Process& run : runs) ASSERT_TRUE(run.WaitForOutput("."));
  int holders = 0;
  for (Process& run : runs) holders += End(run, SIGTERM).out == "taken.\n" ? 1 : 0;
  EXPECT_EQ(holders, 1);
  EXPECT_EQ(rmdir(folder.c_str()), 0) << "something was left in it";
}

TEST(SharedMachine, OutlivesTheRunThatMadeIt) {
  const std::string folder = FreshPath("machine");
  Process first({ToolkitPath("bin/fakenpu"), "run", "-s", "small-device", "--machine", folder, "--", "sh", "-c",
                 "echo up; exec sleep 100"});
  ASSERT_TRUE(first.WaitForOutput("up"));
  Process second(Rank(folder, true));
  ASSERT_TRUE(second.WaitForOutput("taken"));
  End(first, SIGKILL);
  EXPECT_TRUE(Exits(Execute(Rank(folder + "/../machine/", false)), 0, "full"));
  EXPECT_TRUE(Exits(Execute(Rank(FreshPath("other"), false)), 0, "taken"));
  End(second, SIGKILL);
  EXPECT_TRUE(Exits(Execute(Rank(folder, false, "atlas-a3")), 0, "taken"));
  EXPECT_EQ(rmdir(folder.c_str()), 0);
}

TEST(SharedMachine, RefusesAnotherMachineButNotAnotherSpelling) {
  const std::string folder = FreshPath("machine");
  Process first(Rank(folder, true, "{}"));
  ASSERT_TRUE(first.WaitForOutput("taken"));
  const auto join = [&](const std::string& machine) {
    return Execute(Rank(folder, false, R"({"machine": {)" + machine + "}}"));
  };
  EXPECT_TRUE(Exits(join(R"("devices": 2)"), 125, "with devices 8, but this scenario has devices 2"));
  EXPECT_TRUE(Exits(join(R"("physical_ids": [1, 0, 2, 3, 4, 5, 6, 7])"), 125, "physical_ids 1 0"));
  EXPECT_TRUE(Exits(join(R"("memory": "64GiB", "visible_devices": [3])"), 0, "taken"));
  EXPECT_TRUE(Exits(Execute(Rank(WriteFile(FreshPath("file"), ""), false)), 125, "Not a directory"));
  End(first, SIGTERM);
}

}  // namespace
}  // namespace fakenpu::test
