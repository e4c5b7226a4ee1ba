// Runs the program under each fault of a sweep, and records what came of it.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/launch/batch.h"
#include "harness/report/progress.h"
#include "harness/sweep/baseline.h"
#include "harness/sweep/judge.h"
#include "harness/sweep/scripts.h"

namespace fakenpu::harness {

struct TrialOptions {
  std::optional<scenario::Duration> timeout;
  bool every_leak = false;
  std::set<Ending> failing;
  std::string folder;  // Gets the scenarios that replay bad points.
  std::function<std::string(const std::string& scenario, std::optional<scenario::Duration> timeout)> replay_command;
};

class Trials {
 public:
  // `clean` is the outcome of a run under `base`. The last two must outlive this.
  Trials(TrialOptions options, const scenario::Scenario& base, const Outcome& clean, Baseline& baseline,
         Progress& progress);

  // Returns the signal that interrupted it, or 0.
  int TryAll(const std::vector<Fault>& faults, Batch& batch);

 private:
  struct Tried {
    Fault fault;
    Judged judged;
  };

  Job JobFor(Fault fault, std::function<void(Tried, const Finished&)> on_finish) const;
  int TryAgainHurried(std::vector<Tried>& hung, Batch& batch) const;
  void Record(Tried& tried);

  TrialOptions options_;
  PointJudge judge_;
  PointScripts scripts_;
  Baseline& baseline_;
  Progress& progress_;
};

}  // namespace fakenpu::harness
