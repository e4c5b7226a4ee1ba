// A command and all that it starts, none of which outlives this object or this process.
//
// Between us and the command stands a keeper process, which adopts the tree's orphans. So trees stay apart when several
// run at once, and there is someone left to end one if we are killed.
#pragma once

#include <sys/types.h>

#include <array>
#include <string>

#include "harness/launch/command.h"
#include "harness/launch/environment.h"
#include "harness/launch/signals.h"
#include "stubs/core/mapping.h"

namespace fakenpu::harness {

// Descriptors for the command's stdin, stdout and stderr; -1 for our own.
using Streams = std::array<int, 3>;
inline constexpr Streams kOwnStreams{-1, -1, -1};

class ProcessTree {
 public:
  // Written by the keeper.
  struct Ending {
    int start_error;  // The errno of a failed exec.
    int wait_status;
    bool cut_short;                    // The command was still running when the tree was killed.
    std::array<char, 256> stragglers;  // Those that had to be killed after it had ended: "sleep (41), cat (42)".
  };

  // Processes that outlive the command get `linger` to end by themselves.
  ProcessTree(const Command& command, const Environment& environment, const Streams& streams, Clock::duration linger,
              const Signals& signals);
  ProcessTree(const ProcessTree&) = delete;
  ProcessTree& operator=(const ProcessTree&) = delete;
  ~ProcessTree();

  // To the command alone.
  void Send(int signal) const;

  // From now on, processes that outlive the command are killed at once.
  void StopLingering() const;

  // Every process. It takes effect soon after.
  void Kill() const;

  // Whether no process is left. We get SIGCHLD when that becomes true.
  bool Ended();

  // Once Ended.
  const Ending& ending() const { return *reinterpret_cast<const Ending*>(shared_.data()); }

 private:
  void Order(int order) const;

  Mapping shared_;
  pid_t keeper_ = 0;
};

}  // namespace fakenpu::harness
