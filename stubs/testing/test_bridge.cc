// The exported functions that work on a test.
#include <unistd.h>

#include <algorithm>
#include <list>

#include "stubs/core/apis.h"
#include "stubs/core/descriptor.h"
#include "stubs/core/ending.h"
#include "stubs/core/process.h"
#include "stubs/core/wording.h"
#include "stubs/testing/bridging.h"
#include "stubs/testing/test.h"

namespace fakenpu::test {
namespace {

// Such a test stays whole, for threads that still use it.
constexpr pid_t kEndedAtExit = 0;

// Each with the process that began it, oldest first. Guarded by tests_mutex.
std::list<std::pair<FakenpuTest*, pid_t>>& LiveTests() {
  static auto& tests = *new std::list<std::pair<FakenpuTest*, pid_t>>;
  return tests;
}

// The latest of this process's, for it to end at its exit.
FakenpuTest* TakeLiveTest() {
  const std::lock_guard lock(tests_mutex);
  const auto latest = std::find_if(LiveTests().rbegin(), LiveTests().rend(),
                                   [](const auto& entry) { return entry.second == getpid(); });
  if (latest == LiveTests().rend()) return nullptr;
  latest->second = kEndedAtExit;
  return latest->first;
}

bool EndLiveTests() {
  bool clean = true;
  while (FakenpuTest* test = TakeLiveTest()) {
    // A death test of the "threadsafe" style runs its test again, up to where it exits.
    const bool cut_short = CommandLine().find("--gtest_internal_run_death_test") != std::string::npos;
    Guarded({}, [&] {
      const FakenpuTest::Outcome outcome = test->End(cut_short);
      WriteAll(STDERR_FILENO, DescribeVerdict(outcome.verdict) + outcome.firings);
      clean &= outcome.verdict.Clean();
    });
  }
  return clean;
}

}  // namespace

FAKENPU_EXPORT FakenpuTest* fakenpu_test_begin(bool fresh_machine, const char* scenario, FakenpuPlace place,
                                               FakenpuSink problem) {
  auto* test = new FakenpuTest(fresh_machine);
  if (!Guarded(problem, [&] { test->Load(scenario, place); })) Guarded(problem, [&] { test->Load(nullptr, place); });
  const std::lock_guard lock(tests_mutex);
  LiveTests().emplace_back(test, getpid());
  end_tests = EndLiveTests;
  return test;
}

FAKENPU_EXPORT void fakenpu_test_load(FakenpuTest* test, const char* scenario, FakenpuPlace place,
                                      FakenpuSink problem) {
  Guarded(problem, [&] { test->Load(scenario, place); });
}

FAKENPU_EXPORT int fakenpu_test_end(FakenpuTest* test, bool skipped, FakenpuSink failure) {
  {
    const std::lock_guard lock(tests_mutex);
    const auto entry =
        std::find_if(LiveTests().begin(), LiveTests().end(), [&](const auto& one) { return one.first == test; });
    if (entry->second == kEndedAtExit) return 0;
    LiveTests().erase(entry);
  }
  int line = 0;
  Guarded(failure, [&] {
    const FakenpuTest::Outcome outcome = std::unique_ptr<FakenpuTest>(test)->End(skipped);
    const std::string text = DescribeVerdict(outcome.verdict);
    if (outcome.verdict.Clean()) return void(WriteAll(STDERR_FILENO, text));
    Put(failure, outcome.blame.file);
    Put(failure, text + outcome.firings);
    line = outcome.blame.line;
  });
  return line;
}

FAKENPU_EXPORT void fakenpu_run_fail() {
  Guarded({}, [] {
    Layer* run = &CurrentLayer();
    while (run->below() != nullptr) run = run->below();
    run->AddOnce({NoteKind::kFailure, 0, kNoFunction, "an Npu or Scope that ended outside any test has failed", {}});
  });
}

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
