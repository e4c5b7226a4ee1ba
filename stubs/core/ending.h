// The end of a process, and the verdicts that no harness and no test will give.
#pragma once

#include <atomic>

namespace fakenpu {

// If no harness will, prints the verdict so far. Returns whether it is clean.
bool JudgeOwnScenario(int exit_status, bool signalled);

// Set by the tests' library: judges those that GoogleTest will not. Returns whether all were clean.
inline std::atomic<bool (*)()> judge_tests{nullptr};

void OnExit(int status);

}  // namespace fakenpu
