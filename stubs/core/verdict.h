// Whether a scenario's run was clean. The same for the harness, a process on its own and a test.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "stubs/core/ledger.h"
#include "stubs/core/script.h"
#include "stubs/core/symbolizer.h"

namespace fakenpu {

struct Finding {
  struct Related {
    std::string label;
    std::vector<SourceLine> stack;
  };

  FindingKind kind;
  Severity severity;
  bool expected;  // By "expect.findings", so it does not fail the run.
  std::string message;
  std::string call;  // Empty if it happened in no call.
  uint64_t times;
  std::vector<SourceLine> stack;
  std::vector<Related> related;

  bool Fails() const { return severity == Severity::kError && !expected; }
};

struct Verdict {
  std::vector<std::string> failures;  // Unfired rules, unmet expectations and the like.
  std::vector<Finding> findings;      // Errors first.

  bool Clean() const;
};

// In a test, a child that a finding has ended is a death test, and its findings are for that to match.
enum class DeadChildren : uint8_t { kJudged, kSpared };

// `counts` has the number of calls by function id.
Verdict Judge(const Script& script, const Ledger& ledger, const std::vector<uint64_t>& counts,
              DeadChildren dead_children = DeadChildren::kJudged);

// Whether the program ended as expected. A success that was not expected is added to the verdict's failures.
bool JudgeExit(const scenario::ExitExpectation& expected, int status, bool signalled, Verdict& verdict);

}  // namespace fakenpu
