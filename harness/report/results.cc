#include "harness/report/results.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>

#include "harness/launch/files.h"
#include "scenarios/text.h"
#include "stubs/core/symbolizer.h"

namespace fakenpu::harness {

using Json = nlohmann::json;

constexpr int kResultsVersion = 1;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StackLine, function, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Point, name, call, fault, file, line, stack, site, excerpt_start, excerpt, fails,
                                   known, scenario, replay, details, output, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Results, kind, command, shards, shards_covered, planned, points)

Ending EndingNamed(std::string_view name) {
  std::vector<std::string_view> names;
  for (const EndingInfo& info : kEndings) {
    if (info.name == name) return static_cast<Ending>(names.size());
    names.push_back(info.name);
  }
  throw std::runtime_error(scenario::UnknownName("outcome", name, names));
}

std::string Point::Where() const { return line != 0 ? fmt::format("{}:{}", BaseName(file), line) : file; }

size_t Results::Failures() const { return std::count_if(points.begin(), points.end(), std::mem_fn(&Point::fails)); }

void Results::Sort() {
  using Badness = std::pair<bool, Ending>;
  std::map<std::pair<std::string, int>, Badness> worst;
  for (const Point& point : points) {
    Badness& so_far = worst.try_emplace({point.file, point.line}, true, Ending::kPassed).first->second;
    so_far = std::min(so_far, {!point.fails, point.ending});
  }
  const auto rank = [&](const Point& point) {
    return std::tie(worst.at({point.file, point.line}), point.file, point.line, point.ending, point.name, point.site);
  };
  std::stable_sort(points.begin(), points.end(),
                   [&](const Point& one, const Point& other) { return rank(one) < rank(other); });
}

std::string Results::Tally() const {
  std::map<Ending, size_t> counts;
  for (const Point& point : points) ++counts[point.ending];
  std::string text;
  for (const auto& [ending, count] : counts)
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, InfoOf(ending).name);
  return text;
}

std::string ResultsAsJson(const Results& results) {
  Json json = results;
  json["version"] = kResultsVersion;
  json["complete"] = results.Complete();
  json["passed"] = results.Complete() && results.Failures() == 0;
  for (size_t index = 0; index < results.points.size(); ++index)
    json["points"][index]["outcome"] = InfoOf(results.points[index].ending).name;
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Results ReadResults(const std::string& path) try {
  const Json json = Json::parse(ReadWholeFile(path));
  if (json.at("version").get<int>() > kResultsVersion) throw std::runtime_error(path + " is from a newer fakenpu");
  auto results = json.get<Results>();
  for (size_t index = 0; index < results.points.size(); ++index) {
    results.points[index].ending = EndingNamed(json["points"][index].at("outcome").get<std::string>());
  }
  return results;
} catch (const Json::exception& error) {
  throw std::runtime_error(fmt::format("{} is not the report of a sweep or a suite: {}", path, error.what()));
}

void WriteResults(Results results, const std::string& folder) {
  results.Sort();
  ReplaceFile(folder + "/report.json", ResultsAsJson(results));
  ReplaceFile(folder + "/junit.xml", ResultsAsJunit(results));
  ReplaceFile(folder + "/index.html", ResultsAsHtml(results));
}

std::string Escaped(std::string_view text) {
  const auto valid = Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace)).get<std::string>();
  std::string escaped;
  for (size_t at = 0; at < valid.size(); ++at) {
    const auto byte = static_cast<unsigned char>(valid[at]);
    // XML has no way at all to write these.
    const bool non_character = valid.compare(at, 3, "\uFFFE") == 0 || valid.compare(at, 3, "\uFFFF") == 0;
    if (non_character || (byte < ' ' && byte != '\n' && byte != '\t')) {
      if (byte != '\r') escaped += "\uFFFD";
      if (non_character) at += 2;
    } else if (std::string_view("<>&\"'").find(valid[at]) != std::string_view::npos) {
      escaped += fmt::format("&#{};", byte);
    } else {
      escaped += valid[at];
    }
  }
  return escaped;
}

std::string ShellWord(const std::string& word) {
  constexpr const char* kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char character : word) quoted += character == '\'' ? std::string("'\\''") : std::string(1, character);
  return quoted + "'";
}

std::string ShellLine(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + ShellWord(word);
  return line;
}

}  // namespace fakenpu::harness
