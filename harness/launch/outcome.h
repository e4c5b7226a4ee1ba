// How a run went.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stubs/core/verdict.h"

namespace fakenpu::harness {

inline constexpr int kTimedOut = 124;

struct Outcome {
  // A call that a thread was in when its process ended.
  struct OpenCall {
    int pid;
    int tid;
    std::string call;
    std::string description;
  };

  int status = 0;           // What `fakenpu run` exits with.
  std::optional<int> exit;  // The command's status, or 128 + signal. Nothing if we ended it.
  int signal = 0;           // That the command died of.
  bool timed_out = false;
  Verdict verdict;  // Its failures include the way that the run ended.
  std::vector<std::string> warnings;
  std::vector<uint64_t> calls;  // By function id.
  uint64_t injected = 0;
  std::vector<OpenCall> open_calls;
  std::string history;  // For a failed run: what fired and the last calls, as lines to print.

  uint64_t TotalCalls() const;
};

// "SIGSEGV".
std::string SignalName(int signal);

}  // namespace fakenpu::harness
