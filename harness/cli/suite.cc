#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "harness/cli/commands.h"
#include "harness/launch/batch.h"
#include "harness/launch/files.h"
#include "harness/report/progress.h"
#include "harness/report/report.h"
#include "harness/sweep/shard.h"
#include "scenarios/load.h"

namespace fakenpu::cli {
namespace {

namespace fs = std::filesystem;

// A folder stands for its scenario files. Those in its subfolders are left for them to extend.
std::vector<std::string> Expand(const std::vector<std::string>& arguments) {
  std::vector<std::string> scenarios;
  for (const std::string& argument : arguments) {
    if (std::error_code error; !fs::is_directory(argument, error)) {
      scenarios.push_back(argument);
      continue;
    }
    const size_t start = scenarios.size();
    for (const fs::path& path : fs::directory_iterator(argument)) {
      const bool is_json =
          strcasecmp(path.extension().c_str(), ".json") == 0 || strcasecmp(path.extension().c_str(), ".jsonc") == 0;
      if (is_json && path.filename().string().front() != '.') scenarios.push_back(path);
    }
    if (scenarios.size() == start) throw std::runtime_error(argument + " holds no .json or .jsonc file");
    std::sort(scenarios.begin() + static_cast<ptrdiff_t>(start), scenarios.end());
  }
  return scenarios;
}

}  // namespace

int Suite(const SuiteOptions& options) {
  const BatchOptions& common = options.batch;
  if (common.command.empty())
    throw std::runtime_error("suite needs a command: fakenpu suite SCENARIO_OR_DIR... -- COMMAND...");
  const harness::Shard shard = harness::TakeShard(common.shard);
  std::vector<std::string> names;
  std::vector<std::unique_ptr<Script>> scripts;
  size_t position = 0;
  for (const std::string& name : Expand(options.scenarios)) {
    auto script = std::make_unique<Script>(scenario::Load({name}));
    if (position++ % shard.count != shard.index) continue;
    names.push_back(name);
    scripts.push_back(std::move(script));
  }
  std::optional<scenario::Duration> timeout;
  if (common.timeout) timeout = ParseTimeout(*common.timeout);
  harness::Batch batch(common.command, common.jobs);
  const std::optional<std::string> folder = common.out ? common.out : shard.bazel_folder;
  if (folder) harness::MakeFolder(*folder);

  harness::Progress progress({"suite", common.command, shard.count, {shard.index}, names.size(), {}}, folder);
  const int signal = batch.RunAll(names.size(), [&](size_t index) {
    std::unique_ptr<Script>& script = scripts[index];
    const std::string description = script->scenario().description;
    const auto record = [&, index, description](const harness::Finished& run) {
      harness::Point point;
      point.name = description.empty() ? names[index] : fmt::format("{}: {}", names[index], description);
      point.fails = run.outcome.status != 0;
      point.ending = point.fails ? harness::Ending::kFailed : harness::Ending::kPassed;
      point.scenario = names[index];
      point.replay = ReplayCommand(names[index], timeout, common);
      point.details = ReportAsText(run.outcome);
      point.output = run.output;
      point.seconds = run.seconds;
      progress.Add(std::move(point));
    };
    return harness::Job{std::move(script), timeout, record};
  });
  return Conclude(progress.Finish(), folder, shard.bazel_junit_file, signal);
}

}  // namespace fakenpu::cli
