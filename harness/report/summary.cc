// What the terminal gets at the end: the worst source lines, each with its worst point.
#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "harness/report/results.h"
#include "stubs/core/wording.h"

namespace fakenpu::harness {
namespace {

constexpr size_t kMostLinesShown = 30;

std::string Indented(std::string_view text) {
  std::string lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    lines += fmt::format("           {}\n", line);
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return lines;
}

// The line of the details that says most.
std::string_view Headline(std::string_view details) {
  constexpr std::string_view kPrefix = "fakenpu: ";
  const std::string_view line = details.substr(0, details.find('\n'));
  return line.substr(line.substr(0, kPrefix.size()) == kPrefix ? kPrefix.size() : 0);
}

}  // namespace

std::string ResultsAsSummary(const Results& results) {
  const std::vector<Point>& points = results.points;
  std::string text;
  size_t lines = 0;
  for (auto first = points.begin(); first != points.end();) {
    const auto last = first->file.empty() ? first + 1 : std::find_if(first, points.end(), [&](const Point& point) {
      return point.file != first->file || point.line != first->line;
    });
    const auto failing = std::find_if(first, last, std::mem_fn(&Point::fails));
    const Point& worst = failing != last ? *failing : *first;
    const bool notable = worst.fails || (worst.ending <= Ending::kIgnored && !worst.known);
    if (notable && ++lines <= kMostLinesShown) {
      const auto alike = std::count_if(first, last, [&](const Point& point) { return point.ending == worst.ending; });
      text += fmt::format("{:10} {}{}{}{}\n", InfoOf(worst.ending).name, worst.Where(), worst.file.empty() ? "" : "  ",
                          worst.name, alike > 1 ? fmt::format(" (and {} more here)", alike - 1) : "");
      if (worst.fails)
        text += Indented(worst.file.empty() ? worst.details : Headline(worst.details)) + Indented(worst.replay);
    }
    first = last;
  }
  if (lines > kMostLinesShown) text += fmt::format("... and {} more, in the report\n", lines - kMostLinesShown);
  const auto known = std::count_if(points.begin(), points.end(), std::mem_fn(&Point::known));
  return text + fmt::format("fakenpu: {} {}: {}{}{}{}\n", results.kind,
                            !results.Complete()       ? "is incomplete"
                            : results.Failures() != 0 ? "failed"
                                                      : "passed",
                            Counted(points.size(), "run"),
                            results.Complete() ? "" : fmt::format(" of {}", results.planned),
                            points.empty() ? "" : ": " + results.Tally(),
                            known != 0 ? fmt::format("; {} in the baseline", known) : "");
}

}  // namespace fakenpu::harness
