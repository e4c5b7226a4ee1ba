// One page that needs nothing else, and no script.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "harness/report/results.h"
#include "stubs/core/wording.h"

namespace fakenpu::harness {
namespace {

constexpr const char* kStyle = R"(
:root { color-scheme: light dark; --line: #8884; --soft: #8881; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem; }
h1 { margin-bottom: .3rem; } h4 { margin: .8rem 0 .2rem; }
pre, code { font: 13px/1.4 ui-monospace, monospace; }
pre { background: var(--soft); padding: .6rem; margin: 0; overflow: auto; max-height: 30rem; border-radius: 4px; }
mark { background: #fc04; color: inherit; display: inline-block; min-width: 100%; }
table { border-collapse: collapse; margin: 1rem 0; } td { padding: .15rem .8rem .15rem 0; }
summary { cursor: pointer; padding: .35rem 0; overflow-wrap: anywhere; }
body > details { border-top: 1px solid var(--line); } body > details[open] { padding-bottom: .8rem; }
details details { margin-left: 1.2rem; }
.tag { display: inline-block; min-width: 5.5rem; text-align: center; border-radius: 4px; color: #fff; background: #2e7d32; }
.crash, .hang, .misuse, .leak, .failed { background: #c62828; }
.unreached, .aborted, .ignored { background: #9a6400; }
.quiet { opacity: .7; }
)";

std::string Tag(Ending ending) { return fmt::format(R"(<span class="tag {0}">{0}</span>)", InfoOf(ending).name); }

std::string Section(const char* title, const std::string& text) {
  return text.empty() ? "" : fmt::format("<h4>{}</h4><pre>\n{}</pre>\n", title, Escaped(text));
}

std::string Excerpt(const Point& point) {
  std::string html;
  for (size_t index = 0; index < point.excerpt.size(); ++index) {
    const int number = point.excerpt_start + static_cast<int>(index);
    const std::string line = fmt::format("{:5}  {}", number, Escaped(point.excerpt[index]));
    html += (number == point.line ? "<mark>" + line + "</mark>" : line) + "\n";
  }
  return html.empty() ? "" : "<pre>" + html + "</pre>\n";
}

std::string PointAsHtml(const Point& point, bool open) {
  std::string stack;
  for (const StackLine& frame : point.stack) {
    stack +=
        frame.line != 0 ? fmt::format("{}:{}  {}\n", frame.file, frame.line, frame.function) : frame.function + "\n";
  }
  return fmt::format("<details{}><summary>{} {}<span class=\"quiet\">{}{}</span></summary>\n{}{}{}{}</details>\n",
                     open ? " open" : "", Tag(point.ending), Escaped(point.name),
                     point.site.size() > 1 ? ", from " + Escaped(point.site[1]) : "",
                     point.known ? " (in the baseline)" : "", Section("What happened", point.details),
                     Section("Replay", point.replay), Section("Output", point.output), Section("Called from", stack));
}

std::string Legend(const Results& results) {
  std::map<Ending, size_t> counts;
  for (const Point& point : results.points) ++counts[point.ending];
  std::string rows;
  for (const auto& [ending, count] : counts) {
    rows += fmt::format("<tr><td>{}<td align=right>{}<td>{}\n", Tag(ending), count, InfoOf(ending).meaning);
  }
  return "<table>\n" + rows + "</table>\n";
}

}  // namespace

std::string ResultsAsHtml(const Results& results) {
  const std::string title = fmt::format("fakenpu {}: {} of {} failed", Escaped(results.kind), results.Failures(),
                                        Counted(results.points.size(), "run"));
  std::string page = fmt::format(
      R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title><style>{1}</style></head><body>
<h1>{0}</h1><code>{2}</code>
{3}{4})",
      title, kStyle, Escaped(ShellLine(results.command)),
      results.Complete() ? "" : fmt::format("<p><b>Incomplete: {} runs were planned.</b></p>\n", results.planned),
      Legend(results));
  for (auto first = results.points.begin(); first != results.points.end();) {
    const auto last = std::find_if(first, results.points.end(), [&](const Point& point) {
      return point.file != first->file || point.line != first->line;
    });
    std::string points;
    for (auto point = first; point != last; ++point) points += PointAsHtml(*point, point == first && point->fails);
    page += first->file.empty()
                ? points
                : fmt::format(
                      "<details{}><summary>{} <b title=\"{}\">{}</b> <code>{}</code> <span "
                      "class=\"quiet\">{}</span></summary>\n{}{}</details>\n",
                      first->fails ? " open" : "", Tag(first->ending), Escaped(first->file), Escaped(first->Where()),
                      Escaped(first->call), Counted(last - first, "point"), Excerpt(*first), points);
    first = last;
  }
  page += "</body></html>\n";
  return page;
}

}  // namespace fakenpu::harness
