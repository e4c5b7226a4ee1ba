// One command under one scenario, from its start to its outcome. Nothing here prints or blocks, so a caller may keep
// several going:
//
//   const Signals signals;
//   Run run(request, signals);
//   while (!run.Poll()) {
//     if (const auto signal = signals.Wait(run.deadline())) run.Pass(*signal);
//   }
//   const Outcome outcome = run.Finish();
#pragma once

#include <chrono>
#include <optional>

#include "harness/launch/absences.h"
#include "harness/launch/command.h"
#include "harness/launch/environment.h"
#include "harness/launch/outcome.h"
#include "harness/launch/output_file.h"
#include "harness/launch/process_tree.h"
#include "harness/launch/shared_machine.h"
#include "harness/launch/signals.h"
#include "stubs/core/descriptor.h"
#include "stubs/core/journal.h"
#include "stubs/core/script.h"

namespace fakenpu::harness {

// What it points to must outlive the run.
struct Request {
  const Script* script = nullptr;
  Command command;
  Environment environment;  // From RunEnvironment.
  Streams streams = kOwnStreams;
  OutputFile* trace = nullptr;
  std::optional<scenario::Duration> timeout;
  scenario::Duration linger = std::chrono::seconds(2);  // For processes that outlive the command.
  const SharedMachine* machine = nullptr;               // Null for one of the run's own.
};

class Run {
 public:
  // Starts the command. Throws std::system_error.
  Run(Request request, const Signals& signals);

  // Whether every process has ended. Call it after each signal, and at the deadline.
  bool Poll();
  Clock::time_point deadline() const { return deadline_; }

  // Hands on a signal that we were sent.
  void Pass(const siginfo_t& signal);

  // Once Poll has returned true. Completes the trace. Throws StartError if the command could not be started after all.
  Outcome Finish();

  const Journal& journal() const { return journal_; }

 private:
  void FinishTrace(Verdict& verdict);
  void AddRefusedLibraries(Verdict& verdict) const;
  int JudgeEnding(Outcome& outcome) const;

  Request request_;
  Descriptor journal_file_;
  Descriptor refusals_;
  Journal journal_;
  Absences absences_;
  std::optional<ProcessTree> tree_;
  Clock::time_point deadline_ = Clock::time_point::max();
  bool deadline_is_timeout_ = true;
};

}  // namespace fakenpu::harness
