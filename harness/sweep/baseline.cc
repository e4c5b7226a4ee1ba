#include "harness/sweep/baseline.h"

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "harness/launch/files.h"
#include "stubs/core/site.h"

namespace fakenpu::harness {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kBaselineVersion = 1;

}  // namespace

Baseline::Baseline(const std::string& path) try {
  const auto json = nlohmann::json::parse(ReadWholeFile(path), nullptr, true, /*ignore_comments=*/true);
  if (json.at("version").get<int>() > kBaselineVersion) throw std::runtime_error(path + " is from a newer fakenpu");
  for (const auto& entry : json.at("known").get_ref<const nlohmann::json::array_t&>()) {
    entries_.push_back({entry.at("call"), entry.at("fault"), entry.at("stack"),
                        EndingNamed(entry.at("outcome").get<std::string>()), entry.at("points")});
  }
} catch (const Json::exception& error) {
  throw std::runtime_error(fmt::format("{} is not a sweep's baseline: {}", path, error.what()));
}

void Baseline::Excuse(Point& point) {
  for (Entry& entry : entries_) {
    if (!point.fails || entry.points == 0 || entry.call != point.call || entry.fault != point.fault ||
        entry.ending != point.ending || !SameSiteNames(entry.stack, point.site)) {
      continue;
    }
    --entry.points;
    point.fails = false;
    point.known = true;
  }
}

std::string Baseline::Of(const std::vector<Point>& points) {
  std::map<std::tuple<std::vector<std::string>, std::string, std::string, Ending>, uint64_t> counts;
  for (const Point& point : points) {
    if (point.fails || point.known) ++counts[{point.site, point.call, point.fault, point.ending}];
  }
  // A line each, for the sake of diffs.
  std::string lines;
  for (const auto& [key, count] : counts) {
    const auto& [stack, call, fault, ending] = key;
    const Json entry{
        {"call", call}, {"fault", fault}, {"outcome", InfoOf(ending).name}, {"points", count}, {"stack", stack}};
    lines += (lines.empty() ? "\n  " : ",\n  ") + entry.dump(-1, ' ', false, Json::error_handler_t::replace);
  }
  return fmt::format("{{\"version\": {}, \"known\": [{}\n]}}\n", kBaselineVersion, lines);
}

}  // namespace fakenpu::harness
