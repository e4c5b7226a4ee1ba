#include "harness/report/report.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "stubs/core/apis.h"
#include "stubs/core/wording.h"

namespace fakenpu::harness {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kReportVersion = 1;

Json TextOrNull(std::string_view text) { return text.empty() ? Json() : Json(text); }

Json ToJson(const std::vector<SourceLine>& stack) {
  Json frames = Json::array();
  for (const SourceLine& line : stack) {
    frames.push_back({{"function", line.function},
                      {"file", line.file},
                      {"line", line.line},
                      {"module", line.module},
                      {"offset", line.offset}});
  }
  return frames;
}

Json ToJson(const Finding& finding) {
  Json related = Json::array();
  for (const Finding::Related& other : finding.related) {
    related.push_back({{"label", other.label}, {"stack", ToJson(other.stack)}});
  }
  return {{"kind", InfoOf(finding.kind).name},
          {"severity", finding.severity == Severity::kError ? "error" : "warning"},
          {"expected", finding.expected},
          {"message", finding.message},
          {"hint", TextOrNull(InfoOf(finding.kind).hint)},
          {"call", TextOrNull(finding.call)},
          {"times", finding.times},
          {"stack", ToJson(finding.stack)},
          {"related", related}};
}

}  // namespace

std::string ReportAsText(const Outcome& outcome) {
  std::string text = outcome.history + DescribeVerdict(outcome.verdict);
  for (const std::string& warning : outcome.warnings) text += "fakenpu: warning: " + warning + "\n";
  if (outcome.status == 0 && outcome.TotalCalls() != 0) {
    text += fmt::format("fakenpu: passed: {}, {} injected\n", Counted(outcome.TotalCalls(), "call"), outcome.injected);
  }
  return text;
}

std::string ReportAsJson(const Outcome& outcome) {
  Json calls = Json::object();
  for (size_t id = 0; id < outcome.calls.size(); ++id) {
    const char* name = Functions()[id].name;  // Overloads share it.
    if (outcome.calls[id] != 0) calls[name] = calls.value(name, uint64_t{0}) + outcome.calls[id];
  }
  Json findings = Json::array();
  for (const Finding& finding : outcome.verdict.findings) findings.push_back(ToJson(finding));
  Json unfinished = Json::array();
  for (const Outcome::OpenCall& open : outcome.open_calls) {
    unfinished.push_back({{"pid", open.pid}, {"tid", open.tid}, {"call", open.call}});
  }
  const Json report = {{"version", kReportVersion},
                       {"passed", outcome.status == 0},
                       {"status", outcome.status},
                       {"exit", outcome.exit ? Json(*outcome.exit) : Json()},
                       {"signal", outcome.signal != 0 ? Json(SignalName(outcome.signal)) : Json()},
                       {"timed_out", outcome.timed_out},
                       {"calls", calls},
                       {"injected", outcome.injected},
                       {"unfinished", unfinished},
                       {"failures", outcome.verdict.failures},
                       {"warnings", outcome.warnings},
                       {"findings", findings}};
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace fakenpu::harness
