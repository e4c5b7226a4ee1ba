#include <fmt/core.h>

#include "harness/report/results.h"

namespace fakenpu::harness {

std::string ResultsAsJunit(const Results& results) {
  std::string cases;
  size_t skipped = 0;
  double seconds = 0;
  for (const Point& point : results.points) {
    const EndingInfo& info = InfoOf(point.ending);
    // Tools tell cases apart by name, and one line may be reached in several ways.
    std::string name = point.name;
    for (const std::string& function : point.site) name += " < " + function;
    cases += fmt::format(R"(  <testcase classname="{}" name="{}" time="{:.3f}">)",
                         Escaped(point.file.empty() ? results.kind : point.Where()), Escaped(name), point.seconds);
    if (point.fails) {
      cases += fmt::format(
          "\n   <failure type=\"{}\" message=\"{}\">{}\n{}</failure>\n   <system-out>{}</system-out>\n  ", info.name,
          Escaped(info.meaning), Escaped(point.details), Escaped(point.replay), Escaped(point.output));
    } else if (point.known || point.ending == Ending::kUnreached) {
      cases +=
          fmt::format(R"(<skipped message="{}{}"/>)", point.known ? "in the baseline: " : "", Escaped(info.meaning));
      ++skipped;
    }
    cases += "</testcase>\n";
    seconds += point.seconds;
  }
  const size_t errors = results.Complete() ? 0 : 1;
  if (errors != 0) {
    cases += fmt::format(
        "  <testcase classname=\"{}\" name=\"completeness\"><error message=\"stopped after {} of {} "
        "runs\"/></testcase>\n",
        Escaped(results.kind), results.points.size(), results.planned);
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
 <testsuite name="fakenpu {}" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}">
{} </testsuite>
</testsuites>
)",
                     Escaped(results.kind), results.points.size() + errors, results.Failures(), errors, skipped,
                     seconds, cases);
}

}  // namespace fakenpu::harness
