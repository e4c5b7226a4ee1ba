#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "harness/cli/commands.h"
#include "harness/launch/files.h"
#include "harness/sweep/baseline.h"

namespace fakenpu::cli {
namespace {

namespace fs = std::filesystem;

void CopyScenarios(const std::string& from, const std::string& to) {
  if (!fs::is_directory(from + "/scenarios") || fs::equivalent(from, to)) return;
  harness::MakeFolder(to + "/scenarios");
  for (const fs::path& file : fs::directory_iterator(from + "/scenarios")) {
    harness::ReplaceFile(fs::path(to) / "scenarios" / file.filename(), harness::ReadWholeFile(file));
  }
}

// The command names the scenario where the shard wrote it.
void MoveReplay(harness::Point& point, const std::string& folder) {
  constexpr std::string_view kOption = " -s ";
  const size_t start = point.replay.find(kOption);
  const size_t end = point.replay.find(point.scenario, start);
  if (start == std::string::npos || end == std::string::npos) return;
  point.replay.replace(start, point.replay.find(' ', end) - start,
                       std::string(kOption) + harness::ShellWord(folder + "/" + point.scenario));
}

}  // namespace

int Merge(const MergeOptions& options) {
  if (options.update && !options.baseline) throw std::runtime_error("--update needs --baseline FILE");
  harness::Results all{"", {}, 0, {}, 0, {}};
  for (const std::string& folder : options.folders) {
    harness::Results part = harness::ReadResults(folder + "/report.json");
    if (all.shards == 0) std::tie(all.kind, all.command, all.shards) = std::tie(part.kind, part.command, part.shards);
    if (part.kind != all.kind || part.shards != all.shards) {
      throw std::runtime_error(fmt::format("{} is from a {} of {} shards, but {} from a {} of {}", folder, part.kind,
                                           part.shards, options.folders[0], all.kind, all.shards));
    }
    all.shards_covered.insert(all.shards_covered.end(), part.shards_covered.begin(), part.shards_covered.end());
    all.planned += part.planned;
    std::move(part.points.begin(), part.points.end(), std::back_inserter(all.points));
  }
  std::sort(all.shards_covered.begin(), all.shards_covered.end());
  for (uint64_t shard = 0; shard < all.shards; ++shard) {
    const auto [first, last] = std::equal_range(all.shards_covered.begin(), all.shards_covered.end(), shard);
    if (last - first == 1) continue;
    throw std::runtime_error(fmt::format("shard {}/{} is {}", shard == 0 ? all.shards : shard, all.shards,
                                         first == last ? "missing" : "given twice"));
  }
  if (options.baseline && !options.update) {
    harness::Baseline baseline(*options.baseline);
    for (harness::Point& point : all.points) {
      point.fails |= std::exchange(point.known, false);
      baseline.Excuse(point);
    }
    if (const auto unused = baseline.DescribeUnused(all)) Say(*unused);
  }
  harness::MakeFolder(options.out);
  if (all.kind == "sweep") {
    for (const std::string& folder : options.folders) CopyScenarios(folder, options.out);
    for (harness::Point& point : all.points) MoveReplay(point, options.out);
  }
  return ConcludeWithBaseline(all, options.update ? options.baseline : std::nullopt, options.out, std::nullopt, 0);
}

}  // namespace fakenpu::cli
