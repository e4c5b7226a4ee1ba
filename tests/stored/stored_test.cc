// Files that users have stored open in every later release. Those in version_1 were written by the first release, for
// examples/transfer.cc, and are never made again.
#include <algorithm>

#include "tests/support/toolkit.h"

namespace fakenpu::test {
namespace {

std::string Stored(const std::string& name) { return DataPath("tests/stored/version_1/" + name); }

const std::string& Transfer() {
  static const std::string& path = *new std::string(FreshPath("transfer"));
  static const Result built =
      Execute({"g++", "-g", DataPath("examples/transfer.cc"), "-o", path, "-I" + ToolkitPath("include"),
               "-L" + ToolkitPath("lib64"), "-lascendcl", kSanitized ? SanitizerOption() : "-pthread"});
  EXPECT_TRUE(Exits(built, 0));
  return path;
}

TEST(Version1, TraceIsReadWhole) {
  const Result result = Fakenpu({"trace", Stored("trace.jsonl")});
  EXPECT_TRUE(Exits(result, 0, "aclrtMalloc(size=4194304, policy=ACL_MEM_MALLOC_HUGE_FIRST) = 0 -> devPtr=mem#1"));
  EXPECT_EQ(std::count(result.out.begin(), result.out.end(), '\n'), 15);
}

TEST(Version1, GoldenFileMatchesItsScenarioAlone) {
  const Words golden{"--golden", Stored("calls.golden")};
  EXPECT_TRUE(Exits(RunUnder(Stored("scenario.json"), {Transfer()}, golden), 0, "1 injected"));
  EXPECT_TRUE(Exits(RunUnder("", {Transfer()}, golden), 123, "calls.golden"));
}

TEST(Version1, BaselineCoversItsPoints) {
  const auto sweep = [](Words words) {
    words.insert(words.begin(), {"sweep", "--fail-on", "ignored", "--out", FreshPath("out")});
    words.insert(words.end(), {"--", Transfer()});
    return Fakenpu(words);
  };
  EXPECT_TRUE(Exits(sweep({}), 123));
  EXPECT_TRUE(Exits(sweep({"--baseline", Stored("baseline.json")}), 0));
}

}  // namespace
}  // namespace fakenpu::test
