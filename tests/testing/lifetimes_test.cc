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

INSTANTIATE_TEST_SUITE_P(, Lifetime, testing::Values("global", "main", "static", "never-deleted", "exit"));

}  // namespace
}  // namespace fakenpu::test
