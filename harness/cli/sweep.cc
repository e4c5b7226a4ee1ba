#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "harness/cli/commands.h"
#include "harness/launch/files.h"
#include "harness/report/progress.h"
#include "harness/report/report.h"
#include "harness/sweep/baseline.h"
#include "harness/sweep/shard.h"
#include "harness/sweep/trials.h"
#include "scenarios/load.h"
#include "scenarios/text.h"
#include "stubs/core/apis.h"
#include "stubs/core/process.h"
#include "stubs/core/wording.h"

namespace fakenpu::cli {
namespace {

using harness::Ending;

constexpr const char* kDefaultFolder = "fakenpu-sweep";

std::set<Ending> FailingEndings(const SweepOptions& options) {
  std::set<Ending> endings{Ending::kCrash, Ending::kHang, Ending::kMisuse, Ending::kLeak};
  for (const std::string& name : options.fail_on) endings.insert(harness::EndingNamed(name));
  for (const std::string& name : options.allow) endings.erase(harness::EndingNamed(name));
  return endings;
}

// Long enough for a loaded machine, and for a program that retries with pauses.
scenario::Duration TimeoutAfter(double clean_seconds, size_t jobs) {
  return std::chrono::seconds(std::llround(std::ceil(5 + (4 + static_cast<double>(jobs)) * clean_seconds)));
}

void CheckOptions(const SweepOptions& options, const harness::Shard& shard) {
  if (options.batch.command.empty())
    throw std::runtime_error("sweep needs a command: fakenpu sweep [OPTIONS] -- COMMAND...");
  RequireFunctions("--call", options.calls);
  if (std::count(options.sources.begin(), options.sources.end(), "") != 0)
    throw std::runtime_error("--source is empty");
  if (!options.update) return;
  if (!options.baseline) throw std::runtime_error("--update needs --baseline FILE");
  if (shard.count != 1 || !options.calls.empty() || !options.sources.empty()) {
    throw std::runtime_error(
        "--update needs a whole sweep, or it would drop the known points of the rest; for shards, use it with "
        "\"fakenpu merge\"");
  }
  harness::RequireReplaceable(*options.baseline);
}

}  // namespace

int ConcludeWithBaseline(harness::Results& results, const std::optional<std::string>& update, const std::string& folder,
                         const std::optional<std::string>& junit_file, int signal) {
  if (update && results.Complete()) {
    try {
      harness::ReplaceFile(*update, harness::Baseline::Of(results.points));
    } catch (const std::system_error& error) {
      Say(error.what());
      Conclude(results, folder, junit_file, signal);  // From these, "merge --update" can still write the baseline.
      return kBadUsage;
    }
    for (harness::Point& point : results.points) point.known |= std::exchange(point.fails, false);
  }
  return Conclude(results, folder, junit_file, signal);
}

int Sweep(const SweepOptions& options) {
  const harness::Shard shard = harness::TakeShard(options.batch.shard);
  CheckOptions(options, shard);
  const std::set<Ending> failing = FailingEndings(options);
  const scenario::Scenario base = scenario::Load(options.scenarios);
  auto clean_script = std::make_unique<Script>(base, Script::Census::kTaken);
  harness::Baseline baseline =
      options.baseline && !options.update ? harness::Baseline(*options.baseline) : harness::Baseline();
  std::optional<scenario::Duration> timeout;
  if (options.batch.timeout) timeout = ParseTimeout(*options.batch.timeout);
  harness::Batch batch(options.batch.command, options.batch.jobs);
  const std::string folder = options.batch.out.value_or(shard.bazel_folder.value_or(kDefaultFolder));
  harness::MakeFolder(folder);
  // Until the clean run has been made, an earlier sweep's report must not stand for this one's.
  harness::Results results{"sweep", options.batch.command, shard.count, {shard.index}, 1, {}};
  WriteResults(results, folder);

  harness::Outcome clean;
  std::vector<harness::Fault> faults;
  std::set<std::string> left_out;
  const auto on_clean_run = [&](const harness::Finished& run) {
    clean = run.outcome;
    if (clean.status != 0) WriteAll(STDERR_FILENO, run.output + ReportAsText(clean));
    if (!timeout) timeout = TimeoutAfter(run.seconds, options.batch.jobs);
    if (clean.status == 0)
      faults =
          harness::PlanFaults(run.journal.ledger(), {options.calls, options.sources, options.every_call}, left_out);
  };
  if (const int signal = batch.RunAll(1, [&](size_t) {
        return harness::Job{std::move(clean_script), timeout, on_clean_run};
      }))
    return 128 + signal;
  if (clean.status != 0) {
    Say("the clean run failed, so nothing was swept; it must pass under \"fakenpu run\" first");
    return clean.status;
  }
  for (const std::string& function : left_out) {
    Say(function +
        " is left out where the clean run got a positive number from it; if that is a status, stub it with --status");
  }
  if (faults.empty()) {
    Say(clean.TotalCalls() == 0 ? "no call reached us, so there is nothing to sweep"
                                : "no call that can fail is left to sweep; --source needs a program built with -g");
    return kVerdictFailed;
  }
  const auto elsewhere = [&](const harness::Fault& fault) { return ShardOf(fault, shard.count) != shard.index; };
  faults.erase(std::remove_if(faults.begin(), faults.end(), elsewhere), faults.end());
  Say(fmt::format("the clean run made {}; trying {}", Counted(clean.TotalCalls(), "call"),
                  Counted(faults.size(), "point")));

  results.planned = faults.size();
  harness::Progress progress(std::move(results), folder);
  const auto replay_command = [&](const std::string& scenario, std::optional<scenario::Duration> limit) {
    return ReplayCommand(scenario, limit, options.batch);
  };
  harness::Trials trials({timeout, options.every_leak, failing, folder, replay_command}, base, clean, baseline,
                         progress);
  const int signal = trials.TryAll(faults, batch);
  harness::Results& all = progress.Finish();
  if (const auto unused = baseline.DescribeUnused(all)) Say(*unused);
  return ConcludeWithBaseline(all, options.update ? options.baseline : std::nullopt, folder, shard.bazel_junit_file,
                              signal);
}

}  // namespace fakenpu::cli
