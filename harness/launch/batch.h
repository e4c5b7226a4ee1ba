// Runs one command many times, several at once, keeping what each run prints.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/launch/run.h"

namespace fakenpu::harness {

struct Finished {
  const Outcome& outcome;
  const Journal& journal;
  std::string output;  // The end of stdout and stderr together.
  double seconds;
};

struct Job {
  std::unique_ptr<const Script> script;
  std::optional<scenario::Duration> timeout;
  std::function<void(const Finished&)> on_finish;
};

class Batch {
 public:
  // Throws StartError.
  Batch(const std::vector<std::string>& command, size_t at_once);

  // Asks for job 0, 1, ... as there is room. Returns the signal that interrupted it, or 0; runs that were cut short
  // are not reported.
  int RunAll(size_t count, const std::function<Job(size_t)>& job_at);

 private:
  struct Active;

  Toolkit toolkit_;
  Command command_;
  size_t at_once_;
  Descriptor no_input_;
  Signals signals_;
};

}  // namespace fakenpu::harness
