#include "harness/sweep/trials.h"

#include <utility>

namespace fakenpu::harness {

Trials::Trials(TrialOptions options, const scenario::Scenario& base, const Outcome& clean, Baseline& baseline,
               Progress& progress)
    : options_(std::move(options)),
      judge_(clean, options_.every_leak),
      scripts_(base, clean),
      baseline_(baseline),
      progress_(progress) {}

int Trials::TryAll(const std::vector<Fault>& faults, Batch& batch) {
  std::vector<Tried> hung;
  int signal = batch.RunAll(faults.size(), [&](size_t index) {
    return JobFor(faults[index], [&](Tried tried, const Finished& run) {
      tried.judged.ending == Ending::kHang&& TimedOutInACall(run) ? hung.push_back(std::move(tried)) : Record(tried);
    });
  });
  if (signal == 0) signal = TryAgainHurried(hung, batch);
  for (Tried& tried : hung) Record(tried);
  return signal;
}

Job Trials::JobFor(Fault fault, std::function<void(Tried, const Finished&)> on_finish) const {
  std::unique_ptr<const Script> script = scripts_.ScriptFor(fault);
  return {std::move(script), options_.timeout,
          [this, fault = std::move(fault), on_finish = std::move(on_finish)](const Finished& run) {
            Tried tried{fault, judge_.Judge(fault, run)};
            tried.fault.point.output = run.output;
            tried.fault.point.seconds = run.seconds;
            on_finish(std::move(tried), run);
          }};
}

// The call may have had a time-out of its own that is longer than ours, and then this is no hang.
int Trials::TryAgainHurried(std::vector<Tried>& hung, Batch& batch) const {
  return batch.RunAll(hung.size(), [&](size_t index) {
    Fault hurried = hung[index].fault;
    hurried.hurried = true;
    return JobFor(std::move(hurried), [&hung, index](Tried tried, const Finished& /*run*/) {
      const Ending ending = tried.judged.ending;
      if (ending != Ending::kHang && ending != Ending::kUnreached) hung[index] = std::move(tried);
    });
  });
}

void Trials::Record(Tried& tried) {
  auto& [fault, judged] = tried;
  Point point = fault.point;
  point.ending = judged.ending;
  point.fails = options_.failing.count(judged.ending) != 0;
  if (point.fails || judged.ending < Ending::kRecovered) {
    point.scenario = scripts_.WriteReplay(fault, judged, options_.folder);
    point.replay = options_.replay_command(options_.folder + "/" + point.scenario,
                                           judged.ending == Ending::kHang ? options_.timeout : std::nullopt);
  }
  point.details = judged.details;
  baseline_.Excuse(point);
  progress_.Add(std::move(point));
}

}  // namespace fakenpu::harness
