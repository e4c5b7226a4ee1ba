// Rules, records and a verdict for one test. A scenario is JSON text, a file, or the name of a shipped one.
#pragma once

#include <string>
#include <vector>

#include "fakenpu/dump.h"
#include "fakenpu/internal/results.h"

namespace fakenpu {
inline namespace FAKENPU_ABI {
namespace internal {

class Bench : public Results {
 public:
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;

  // Lays a scenario over what is in force.
  void Load(const std::string& scenario, Where where = Where()) {
    std::string problem;
    fakenpu_test_load(test(), scenario.c_str(), where, Into(problem));
    Check(problem, where);
  }

  Dump& dump() { return dump_; }
  const Dump& dump() const { return dump_; }

 protected:
  Bench(bool fresh_machine, const char* scenario, Where where)
      : Results(Begin(fresh_machine, scenario, where)), dump_(test()), where_(where) {}

  // A verdict that is not clean is one failure of the current test.
  ~Bench() {
    std::vector<std::string> failure;
    const int line = fakenpu_test_end(test(), ::testing::Test::IsSkipped(), Into(failure));
    if (failure.size() == 1) Check(failure[0], where_);
    if (failure.size() == 2) ADD_FAILURE_AT(failure[0].c_str(), line) << failure[1];
    // GoogleTest may have given its exit status already.
    if (!failure.empty() && ::testing::UnitTest::GetInstance()->current_test_info() == nullptr) fakenpu_run_fail();
  }

 private:
  static FakenpuTest* Begin(bool fresh_machine, const char* scenario, Where where) {
    ::testing::UnitTest::GetInstance();  // Made first, it outlives a global Npu.
    std::string problem;
    FakenpuTest* test = fakenpu_test_begin(fresh_machine, scenario, where, Into(problem));
    Check(problem, where);
    return test;
  }

  Dump dump_;
  Where where_;
};

}  // namespace internal

// While it lives, every thread's calls go to a fresh machine.
class Npu : public internal::Bench {
 public:
  Npu(Where where = Where()) : Bench(true, nullptr, where) {}  // NOLINT(google-explicit-constructor): for `= {}`.
  explicit Npu(const std::string& scenario, Where where = Where()) : Bench(true, scenario.c_str(), where) {}
};

// The same on the machine as it is, for code whose singletons keep handles from test to test.
class Scope : public internal::Bench {
 public:
  Scope(Where where = Where()) : Bench(false, nullptr, where) {}  // NOLINT(google-explicit-constructor): for `= {}`.
  explicit Scope(const std::string& scenario, Where where = Where()) : Bench(false, scenario.c_str(), where) {}
};

}  // namespace FAKENPU_ABI
}  // namespace fakenpu
