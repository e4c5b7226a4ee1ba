// Collects a sweep's or a suite's results as they come: shows a bar on a terminal or plain lines elsewhere, and keeps
// the files up to date, so that even a kill loses little.
#pragma once

#include <optional>
#include <string>

#include "harness/launch/signals.h"
#include "harness/report/results.h"

namespace fakenpu::harness {

class Progress {
 public:
  // `results` has no points yet. Throws if the folder cannot be written.
  Progress(Results results, std::optional<std::string> folder);

  void Add(Point point);

  // Clears the bar.
  Results& Finish();

 private:
  void Save();

  Results results_;
  std::optional<std::string> folder_;
  bool terminal_;
  size_t failures_ = 0;
  Clock::time_point next_save_;
};

// Writes the files, and the one that Bazel asks for; prints the summary. Returns the exit status.
int Conclude(Results& results, const std::optional<std::string>& folder, const std::optional<std::string>& junit_file,
             int signal);

}  // namespace fakenpu::harness
