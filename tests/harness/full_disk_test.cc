// Output that cannot be written. /dev/full and a limit on the size of files stand for a full disk, so no root is
// needed.
#include "tests/harness/subject.h"
#include "tests/support/toolkit.h"

namespace fakenpu::test {
namespace {

class FullDisk : public testing::Test {
 protected:
  // In the script, `fakenpu` is the first command that it execs, so $pid is its pid; $subject is the program. What it
  // prints goes through a pipe, which no limit on files affects.
  Result Shell(const std::string& script) const {
    return Execute(
        {"bash", "-o", "pipefail", "-c", R"(cd "$0" && bash -c "export pid=\$\$; $1" 2>&1 | cat)", folder_, script},
        {{"PATH", ToolkitPath("bin") + ":/usr/bin:/bin"}, {"subject", Subject("")[0]}});
  }

  // A command after which writes to the draft that is to replace `file` find the disk full.
  static std::string FillDiskOf(const std::string& file) { return "ln -sf /dev/full " + file + ".new$pid"; }

  std::string Contents(const std::string& name) const { return ReadFile(folder_ + name); }

 private:
  std::string folder_ = FreshPath("");
};

TEST_F(FullDisk, FailsTheRunAndSparesTheProgramThatIsTraced) {
  const Result result = Shell(
      R"(fakenpu run --trace t -- sh -c 'ulimit -f 100; "$subject" allocations 2000 >/dev/null; echo "ended $?"')");
  EXPECT_TRUE(Exits(result, 123, "cannot write the trace to t: File too large"));
  EXPECT_TRUE(Contains(result.out, "ended 0"));
}

TEST_F(FullDisk, LeavesAShortReportNoPass) {
  EXPECT_TRUE(Exits(Shell("exec fakenpu run --report r -- prlimit --pid $pid --fsize=20"), 123,
                    "cannot write the report to r: File too large"));
}

TEST_F(FullDisk, ComparesNoShortTraceWithAGoldenFile) {
  ASSERT_TRUE(Exits(Shell("fakenpu run --golden g --update -- $subject allocations 1"), 0));
  const Result result = Shell(
      R"(TMPDIR=. exec fakenpu run --golden g -- sh -c '"$subject" allocations 1; prlimit --pid $pid --fsize=100')");
  EXPECT_TRUE(Exits(result, 123, "cannot write the trace to a temporary file in . (TMPDIR)"));
  EXPECT_TRUE(Contains(result.out, "the calls were not compared with g"));
}

TEST_F(FullDisk, KeepsTheOldGoldenFile) {
  EXPECT_TRUE(Exits(Shell("echo old >g; exec fakenpu run --golden g --update -- " + FillDiskOf("g")), 123,
                    "cannot write g: No space left"));
  EXPECT_EQ(Shell("ls; cat g").out, "g\nold\n");
}

TEST_F(FullDisk, KeepsTheOldBaselineAndTheSweepsResults) {
  const Result result =
      Shell("echo old >b; " + FillDiskOf("b") +
            "; exec fakenpu sweep --out out --baseline b --update --fail-on ignored -- $subject allocations 1");
  EXPECT_TRUE(Exits(result, 125, "cannot write b: No space left"));
  EXPECT_EQ(Contents("b"), "old\n");
  EXPECT_TRUE(Exits(Shell("fakenpu merge --out out out --baseline b --update"), 0, "in the baseline"));
  EXPECT_TRUE(Contains(Contents("b"), "aclrtMalloc"));
}

TEST_F(FullDisk, LeavesNoReportThatSaysPassed) {
  for (const std::string command : {"sweep --call aclInit", "suite atlas-a2"}) {
    for (const std::string file : {"out/report.json", "out/junit.xml", "out/index.html"}) {
      const std::string program = "sh -c '" + FillDiskOf(file) + R"(; exec "$subject" count 0')";
      const Result result =
          Shell(std::string("exec fakenpu ").append(command).append(" --out out -- ").append(program));
      EXPECT_TRUE(Exits(result, 125, "cannot write " + file + ": No space left"));
      EXPECT_EQ(Json{Contents("out/report.json")}["/passed"], "false");
    }
  }
}

TEST_F(FullDisk, FailsAConversion) {
  ASSERT_TRUE(Exits(Shell("fakenpu run --trace t -- $subject allocations 100"), 0));
  for (const std::string options : {"", "--json", "--perfetto", "--call aclInit"}) {
    EXPECT_TRUE(Exits(Shell("fakenpu trace t >/dev/full " + options), 125, "cannot write to stdout: No space left"));
  }
  EXPECT_TRUE(Exits(Shell("ulimit -f 1; fakenpu trace t >text"), 125, "cannot write to stdout: File too large"));
}

TEST_F(FullDisk, LeavesNoPartOfAPlugin) {
  EXPECT_TRUE(Exits(Shell("echo 'int f(void);' >f.h; prlimit --fsize=100 fakenpu stub f.h --soname libf.so --out out"),
                    125, "cannot be written"));
  EXPECT_EQ(Shell("ls -A out").out, "");
}

TEST_F(FullDisk, NamesALimitThatLeavesNoRoomForTheRun) {
  EXPECT_TRUE(Exits(Shell("ulimit -f 100; fakenpu run -- true"), 125, R"(File too large; see "ulimit -f")"));
}

TEST_F(FullDisk, LeavesTheCommandItsOwnWayWithTheLimit) {
  const std::string run = "fakenpu run -- sh -c 'ulimit -c 0; ulimit -f 0; exec head -c 1 /dev/zero >f'";
  EXPECT_TRUE(Exits(Shell(run), 153, "SIGXFSZ"));
  EXPECT_TRUE(Exits(Shell("trap '' XFSZ; " + run), 1, "File too large"));
}

}  // namespace
}  // namespace fakenpu::test
