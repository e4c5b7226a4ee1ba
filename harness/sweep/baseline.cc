#include "harness/sweep/baseline.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "harness/launch/files.h"
#include "scenarios/syntax_error.h"
#include "stubs/core/site.h"

namespace fakenpu::harness {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kBaselineVersion = 1;
constexpr size_t kMostUnusedShown = 5;

std::string EntryAsJson(const std::string& call, const std::string& fault, Ending ending, uint64_t points,
                        const std::vector<std::string>& stack) {
  const Json entry{
      {"call", call}, {"fault", fault}, {"outcome", InfoOf(ending).name}, {"points", points}, {"stack", stack}};
  return entry.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::vector<std::string> Unscoped(std::vector<std::string> names) {
  for (std::string& name : names) name.erase(0, name.rfind(':') + 1);
  return names;
}

uint64_t CountAt(const nlohmann::json& object, const char* key) {
  if (!object.at(key).is_number_unsigned()) {
    throw std::runtime_error(fmt::format("\"{}\" must be a whole number of at least 0, with no quotes", key));
  }
  return object[key];
}

}  // namespace

Baseline::Baseline(const std::string& path) {
  const std::string text = ReadWholeFile(path);
  scenario::RefuseOtherEncodings(path, text);
  std::string place;
  try {
    const auto json = nlohmann::json::parse(text, nullptr, true, /*ignore_comments=*/true);
    if (CountAt(json, "version") > kBaselineVersion) throw std::runtime_error("it is from a newer fakenpu");
    const auto& known = json.at("known").get_ref<const nlohmann::json::array_t&>();
    for (const auto& entry : known) {
      place = fmt::format("known[{}]: ", &entry - known.data());
      const std::vector<std::string> stack = entry.at("stack");
      const Ending ending = EndingNamed(entry.at("outcome").get<std::string>());
      entries_[{entry.at("call").get<std::string>(), entry.at("fault").get<std::string>(), ending, Unscoped(stack)}]
          .push_back({stack, CountAt(entry, "points")});
    }
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("{} is not a sweep's baseline: {}{}", path, place, error.what()));
  }
}

void Baseline::Excuse(Point& point) {
  if (!point.fails) return;
  const auto alike = entries_.find({point.call, point.fault, point.ending, Unscoped(point.site)});
  if (alike == entries_.end()) return;
  for (Entry& entry : alike->second) {
    if (entry.points == 0 || !SameSiteNames(entry.stack, point.site)) continue;
    --entry.points;
    entry.used = true;
    point.fails = false;
    point.known = true;
    return;
  }
}

std::optional<std::string> Baseline::DescribeUnused(const Results& results) const {
  if (results.Failures() == 0) return std::nullopt;
  size_t unused = 0;
  std::string lines;
  for (const auto& [key, entries] : entries_) {
    const auto& [call, fault, ending, names] = key;
    for (const Entry& entry : entries) {
      if (entry.used || ++unused > kMostUnusedShown) continue;
      lines += "\n  " + EntryAsJson(call, fault, ending, entry.points, entry.stack);
    }
  }
  if (unused == 0) return std::nullopt;
  return fmt::format("no point here matches {} of the baseline's entries:{}{}", unused, lines,
                     unused > kMostUnusedShown ? "\n  ..." : "");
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
    lines += (lines.empty() ? "\n  " : ",\n  ") + EntryAsJson(call, fault, ending, count, stack);
  }
  return fmt::format("{{\"version\": {}, \"known\": [{}\n]}}\n", kBaselineVersion, lines);
}

}  // namespace fakenpu::harness
