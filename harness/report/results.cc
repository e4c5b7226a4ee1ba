#include "harness/report/results.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>

#include "harness/launch/files.h"
#include "scenarios/text.h"
#include "stubs/core/symbolizer.h"

namespace fakenpu::harness {

using Json = nlohmann::json;

namespace {

constexpr int kResultsVersion = 1;

std::string Dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StackLine, function, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Point, name, call, fault, file, line, stack, site, excerpt_start, excerpt, fails,
                                   known, scenario, replay, details, output, seconds)
// Without the points, which pass through the library one at a time: its trees take several times the room of the text.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Results, kind, command, shards, shards_covered, planned)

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
  std::vector<std::pair<const Badness*, Point*>> order;
  for (Point& point : points) {
    Badness& so_far = worst.try_emplace({point.file, point.line}, true, Ending::kPassed).first->second;
    so_far = std::min(so_far, {!point.fails, point.ending});
    order.emplace_back(&so_far, &point);
  }
  const auto rank = [](const auto& entry) {
    const Point& point = *entry.second;
    return std::tie(*entry.first, point.file, point.line, point.ending, point.name, point.site);
  };
  std::stable_sort(order.begin(), order.end(),
                   [&](const auto& one, const auto& other) { return rank(one) < rank(other); });
  std::vector<Point> sorted;
  sorted.reserve(points.size());
  for (const auto& [badness, point] : order) sorted.push_back(std::move(*point));
  points = std::move(sorted);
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
  Json head = results;
  head["version"] = kResultsVersion;
  head["complete"] = results.Complete();
  head["passed"] = results.Complete() && results.Failures() == 0;
  std::string text = "{";
  for (const auto& [key, value] : head.items()) text += fmt::format("\n \"{}\": {},", key, Dump(value));
  text += "\n \"points\": [";
  for (const Point& point : results.points) {
    Json json = point;
    json["outcome"] = InfoOf(point.ending).name;
    text.append(&point == results.points.data() ? "\n  " : ",\n  ").append(Dump(json));
  }
  text += "\n ]\n}\n";
  return text;
}

Results ReadResults(const std::string& path) {
  const std::string text = ReadWholeFile(path);
  try {
    Results results;
    std::optional<std::string> bad_point;  // The version, which may come later, says more.
    const auto take_point = [&](int depth, Json::parse_event_t event, Json& json) {
      if (depth != 2 || event != Json::parse_event_t::object_end) return true;
      try {
        results.points.push_back(json.get<Point>());
        results.points.back().ending = EndingNamed(json.at("outcome").get<std::string>());
      } catch (const std::exception& error) {
        bad_point = error.what();
      }
      return false;
    };
    const Json head = Json::parse(text, take_point);
    if (head.at("version") > kResultsVersion) throw std::runtime_error("it is from a newer fakenpu");
    if (bad_point) throw std::runtime_error(*bad_point);
    if (head.at("points") != Json::array()) throw std::runtime_error("\"points\" is not a list of objects");
    head.get_to(results);
    return results;
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("{} is not the report of a sweep or a suite: {}", path, error.what()));
  }
}

void WriteResults(Results& results, const std::string& folder) {
  results.Sort();
  ReplaceFile(folder + "/junit.xml", ResultsAsJunit(results));
  ReplaceFile(folder + "/index.html", ResultsAsHtml(results));
  // Last, so that it says "complete" only if the others are.
  ReplaceFile(folder + "/report.json", ResultsAsJson(results));
}

std::string Escaped(std::string_view text) {
  std::string valid;
  if (std::any_of(text.begin(), text.end(), [](unsigned char byte) { return byte >= 0x80; })) {
    text = valid = Json::parse(Dump(text)).get<std::string>();
  }
  std::string escaped;
  escaped.reserve(text.size());
  for (size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    // XML has no way at all to write these.
    const bool non_character = byte == 0xef && (text.substr(at, 3) == "\uFFFE" || text.substr(at, 3) == "\uFFFF");
    if (non_character || (byte < ' ' && byte != '\n' && byte != '\t')) {
      if (byte != '\r') escaped += "\uFFFD";
      if (non_character) at += 2;
    } else if (byte == '<' || byte == '>' || byte == '&' || byte == '"' || byte == '\'') {
      escaped += fmt::format("&#{};", byte);
    } else {
      escaped += text[at];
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
