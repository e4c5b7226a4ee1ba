// An Npu's verdict counts wherever it ends, and if it never does.
#include "tests/support/toolkit.h"

namespace fakenpu::test {
namespace {

class Lifetime : public testing::TestWithParam<std::string> {
 protected:
  static void Expect(const std::string& scenario, bool mistake, int status, const std::string& printed) {
    const Words command{DataPath("tests/testing/lifetimes")};
    const Variables variables{{"WHERE", GetParam()}, {"SCENARIO", scenario}, {"MISTAKE", mistake ? "1" : ""}};
    EXPECT_TRUE(Exits(Execute(command, variables), status, printed));
    EXPECT_TRUE(Exits(RunUnder("", command, {}, variables), status, printed));
  }
};

TEST_P(Lifetime, PassesWhenClean) { Expect("{}", false, 0, ""); }
TEST_P(Lifetime, FailsForAFinding) { Expect("{}", true, 123, "double-free"); }
TEST_P(Lifetime, PassesWithAnExpectedFinding) { Expect(R"({"expect": {"findings": ["double-free"]}})", true, 0, ""); }
TEST_P(Lifetime, FailsForARuleThatNeverFired) { Expect("out-of-streams", false, 123, "never fired"); }

TEST_P(Lifetime, PassesWithARuleThatFired) {
  Expect(R"({"rules": [{"call": "aclrtFree", "delay": "1us"}]})", false, 0, "");
}

TEST_P(Lifetime, LetsTheTestsBeListed) {
  const Variables variables{{"WHERE", GetParam()}, {"SCENARIO", "out-of-streams"}};
  EXPECT_TRUE(Exits(Execute({DataPath("tests/testing/lifetimes"), "--gtest_list_tests"}, variables), 0, "IsFreed"));
}

INSTANTIATE_TEST_SUITE_P(, Lifetime,
                         testing::Values("global", "main", "static", "never-deleted", "exit", "exit-in-a-task"));

}  // namespace
}  // namespace fakenpu::test
