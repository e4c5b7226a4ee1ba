// The exported functions that work on a test.
#include <unistd.h>

#include <algorithm>
#include <map>

#include "stubs/core/apis.h"
#include "stubs/core/descriptor.h"
#include "stubs/core/ending.h"
#include "stubs/core/process.h"
#include "stubs/core/wording.h"
#include "stubs/testing/bridging.h"
#include "stubs/testing/test.h"

namespace fakenpu::test {
namespace {

// Those that have begun and not ended, each with the process that began it. Guarded by tests_mutex.
std::map<FakenpuTest*, pid_t>& LiveTests() {
  static auto& tests = *new std::map<FakenpuTest*, pid_t>;
  return tests;
}

std::atomic<pid_t> failed_outside_a_test{0};

// GoogleTest only lists the tests, or runs one again as far as a death test in it.
bool IsCutShort() {
  const std::string& line = CommandLine();
  return line.find(" --gtest_list_tests") != std::string::npos ||
         line.find(" --gtest_internal_run_death_test") != std::string::npos;
}

// The process that began a test judges it, with all that its forked children did.
bool IsOursToJudge(pid_t began_in) { return began_in == getpid() && !IsCutShort(); }

// Nothing is torn down, since other threads may still be in calls.
bool JudgeLiveTests() {
  bool clean = failed_outside_a_test != getpid();
  Guarded({}, [&] {
    LockModel();  // No test can end meanwhile.
    for (const auto& [test, process] : (std::lock_guard(tests_mutex), std::map(LiveTests()))) {
      if (!IsOursToJudge(process)) continue;
      const FakenpuTest::Outcome outcome = test->Judge(/*skipped=*/false);
      WriteAll(STDERR_FILENO, DescribeVerdict(outcome.verdict) + outcome.firings);
      clean &= outcome.verdict.Clean();
    }
  });
  return clean;
}

}  // namespace

FAKENPU_EXPORT FakenpuTest* fakenpu_test_begin(bool fresh_machine, const char* scenario, FakenpuPlace place,
                                               FakenpuSink problem) {
  auto* test = new FakenpuTest(fresh_machine);
  if (!Guarded(problem, [&] { test->Load(scenario, place); })) Guarded(problem, [&] { test->Load(nullptr, place); });
  const std::lock_guard lock(tests_mutex);
  LiveTests()[test] = getpid();
  judge_tests = JudgeLiveTests;
  return test;
}

FAKENPU_EXPORT void fakenpu_test_load(FakenpuTest* test, const char* scenario, FakenpuPlace place,
                                      FakenpuSink problem) {
  Guarded(problem, [&] { test->Load(scenario, place); });
}

FAKENPU_EXPORT int fakenpu_test_end(FakenpuTest* test, bool skipped, FakenpuSink failure) {
  const pid_t began_in = (std::lock_guard(tests_mutex), LiveTests().extract(test).mapped());
  int line = 0;
  Guarded(failure, [&] {
    const FakenpuTest::Outcome outcome = std::unique_ptr<FakenpuTest>(test)->End(skipped);
    if (!IsOursToJudge(began_in)) return;
    const std::string text = DescribeVerdict(outcome.verdict);
    if (outcome.verdict.Clean()) return void(WriteAll(STDERR_FILENO, text));
    Put(failure, outcome.blame.file);
    Put(failure, text + outcome.firings);
    line = outcome.blame.line;
  });
  return line;
}

FAKENPU_EXPORT void fakenpu_run_fail() { failed_outside_a_test = getpid(); }

FAKENPU_EXPORT void fakenpu_result_set(FakenpuTest* test, const char* function, int64_t number, const char* text,
                                       FakenpuPlace place, FakenpuSink problem) {
  Guarded(problem, [&] {
    scenario::Value value{{place.file, place.line, "SetFuncRet"}, scenario::Integer{number}};
    if (text != nullptr) value.data = std::string(text);
    test->FixResult(function, value);
  });
}

FAKENPU_EXPORT bool fakenpu_result_get(FakenpuTest* test, const char* function, int64_t* result) {
  for (const uint32_t id : FunctionsNamed(function)) {
    if (const std::optional<Word> fixed = test->FixedResult(id)) {
      *result = static_cast<int64_t>(*fixed);
      return true;
    }
  }
  return false;
}

FAKENPU_EXPORT void fakenpu_result_clear(FakenpuTest* test, const char* function) {
  const ModelVisit visit;
  if (function != nullptr) {
    for (const uint32_t id : FunctionsNamed(function)) test->UnfixResult(id);
  } else {
    for (uint32_t id = 0; id < Functions().size; ++id) test->UnfixResult(id);
  }
}

FAKENPU_EXPORT void fakenpu_calls(FakenpuTest* test, const char* glob, FakenpuSink records, FakenpuSink problem) {
  Guarded(problem, [&] {
    const std::vector<uint32_t> functions = KnownFunctions(glob);
    const std::vector<std::string> calls = (std::lock_guard(tests_mutex), test->notebook().CallsOf(functions));
    for (const std::string& record : calls) Put(records, record);
  });
}

FAKENPU_EXPORT void fakenpu_calls_clear(FakenpuTest* test) {
  const std::lock_guard lock(tests_mutex);
  test->notebook().ClearCalls();
}

}  // namespace fakenpu::test
