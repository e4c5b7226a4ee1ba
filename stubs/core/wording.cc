#include "stubs/core/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "stubs/core/apis.h"
#include "stubs/core/describe.h"

namespace fakenpu {
namespace {

constexpr size_t kFramesShown = 8;
constexpr size_t kRelatedFramesShown = 4;
constexpr size_t kFindingsShown = 20;
constexpr size_t kFiringsShown = 12;
constexpr size_t kCallsShown = 8;
constexpr size_t kIdleThreadsShown = 3;
constexpr size_t kLongestFunctionName = 100;

std::string DescribeValue(const scenario::Value& value) {
  return std::visit(
      [](const auto& data) -> std::string {
        if constexpr (std::is_null_pointer_v<std::decay_t<decltype(data)>>) {
          return "null";
        } else {
          return fmt::format("{}", data);
        }
      },
      value.data);
}

std::string Alternatives(const std::vector<scenario::Name>& names) {
  std::string text;
  for (const scenario::Name& name : names) text += (text.empty() ? "" : " or ") + name.text;
  return text;
}

// What follows the lower-case prefix of a name, which twins in different families share.
std::string_view Stem(std::string_view name) {
  return name.substr(std::min(name.size(), name.find_first_not_of("abcdefghijklmnopqrstuvwxyz")));
}

std::string DescribeStack(const std::vector<SourceLine>& stack, size_t most) {
  std::string text;
  size_t shown = 0;
  for (const SourceLine& line : stack) {
    if (line.IsSystemCode() || shown++ >= most) continue;
    text += fmt::format("    {}  {:.{}}\n", line.Where(), line.function, kLongestFunctionName);
  }
  return text;
}

}  // namespace

std::string Counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

const SourceLine* LineToBlame(const std::vector<SourceLine>& lines) {
  const auto line = std::find_if_not(lines.begin(), lines.end(), std::mem_fn(&SourceLine::IsSystemCode));
  return line != lines.end() ? &*line : nullptr;
}

std::string MissingFinding(FindingKind kind) {
  return fmt::format("expect.findings wanted a finding of kind {}, and there was none", InfoOf(kind).name);
}

std::string At(const Stack& stack) {
  const std::vector<SourceLine> lines = Symbolize(stack);
  const SourceLine* line = LineToBlame(lines);
  if (line == nullptr) return "";
  return line->file.empty() && !line->function.empty() ? fmt::format(" in {:.{}}", line->function, kLongestFunctionName)
                                                       : " at " + line->Where();
}

std::string DescribeSelector(const scenario::Selector& selector) {
  std::string text = Alternatives(selector.calls);
  const char* joint = " with ";
  for (const scenario::Condition& condition : selector.when) {
    for (const auto& [relation, value] :
         {std::pair("=", &condition.equals), {">=", &condition.min}, {"<=", &condition.max}}) {
      if (*value)
        text += fmt::format("{}{} {} {}", std::exchange(joint, " and "), condition.parameter.text, relation,
                            DescribeValue(**value));
    }
  }
  if (selector.device) text += fmt::format(" on device {}", *selector.device);
  if (const auto& site = selector.site) {
    text += fmt::format(" at site {}", site->id.value_or(site->index));
    for (const std::string& name : site->stack) text += " in " + name;
  }
  if (selector.caller) text += " beneath " + *selector.caller;
  if (!selector.after.empty()) text += " after " + Alternatives(selector.after);
  if (const auto& process = selector.process) {
    text += process->child ? fmt::format(" in child {}", *process->child) : " in a process";
    for (const auto& [variable, glob] : process->env) text += fmt::format(" with {}={}", variable, glob);
    if (process->args) text += fmt::format(" started as \"{}\"", *process->args);
  }
  return text;
}

std::string DescribeCadence(const scenario::Cadence& cadence) {
  std::string text;
  for (const uint64_t nth : cadence.nth) text += fmt::format("{}{}", text.empty() ? ", call " : " or ", nth);
  if (cadence.from != 1) text += fmt::format(", from call {}", cadence.from);
  if (cadence.every) text += fmt::format(", one call in {}", *cadence.every);
  return text;
}

std::string SimilarCalls(const std::vector<uint32_t>& functions, const std::vector<uint64_t>& counts) {
  std::string text;
  for (uint32_t called = 0; called < counts.size(); ++called) {
    if (counts[called] == 0) continue;
    const std::string_view stem = Stem(Functions()[called].name);
    const bool similar = std::any_of(functions.begin(), functions.end(), [&](uint32_t wanted) {
      const std::string_view other = Stem(Functions()[wanted].name);
      return stem.substr(0, other.size()) == other.substr(0, stem.size());
    });
    if (similar) text += (text.empty() ? "; the program called " : ", ") + std::string(Functions()[called].name);
  }
  return text;
}

std::string DescribeFinding(const Finding& finding) {
  const FindingInfo& info = InfoOf(finding.kind);
  std::string text =
      fmt::format("{}: {}: {}{}\n{}", finding.severity == Severity::kError ? "error" : "warning", info.name,
                  finding.message, finding.times > 1 ? fmt::format(" ({} times here)", finding.times) : "",
                  DescribeStack(finding.stack, kFramesShown));
  for (const Finding::Related& related : finding.related)
    text += fmt::format("  {}:\n{}", related.label, DescribeStack(related.stack, kRelatedFramesShown));
  return info.hint.empty() ? text : fmt::format("{}  hint: {}\n", text, info.hint);
}

std::string DescribeVerdict(const Verdict& verdict) {
  std::string text;
  size_t unexpected = 0;
  for (const Finding& finding : verdict.findings) {
    if (!finding.expected && ++unexpected <= kFindingsShown) text += "fakenpu: " + DescribeFinding(finding);
  }
  if (unexpected > kFindingsShown) {
    text += fmt::format("fakenpu: {} more; --report lists them all\n", Counted(unexpected - kFindingsShown, "finding"));
  }
  for (const std::string& failure : verdict.failures) text += "fakenpu: " + failure + "\n";
  return text;
}

std::string DescribeFirings(const Script& script, const Ledger& ledger) {
  std::string text;
  size_t shown = 0;
  for (const Ledger::Entry& entry : ledger.Entries()) {
    const Note& note = entry.note;
    if (note.kind != NoteKind::kFiring || shown++ >= kFiringsShown) continue;
    const scenario::Place& place = script.scenario().rules[note.subject].place;
    const uint64_t times = ledger.Total(note.subject, Count::kFired);
    text += fmt::format("  {}: {}{}: {}{}\n", place.file, place.path,
                        times > 1 ? fmt::format(" ({} times in all)", times) : "", note.text, At(note.stacks[0].stack));
  }
  return text.empty() ? text : "fakenpu: what fired:\n" + text;
}

std::string DescribeLastCalls(const Journal& journal) {
  std::string text;
  size_t idle_shown = 0;
  for (const ThreadSlot& slot : journal.Slots()) {
    std::string calls;
    bool notable = false;
    for (uint64_t number = slot.calls - std::min<uint64_t>(slot.calls, kCallsShown); number < slot.calls; ++number) {
      const CallRecord& record = slot.recent[number % ThreadSlot::kRecentCalls];
      notable |= !record.finished || record.injected;
      calls += fmt::format("  {}{}{}\n", DescribeCall(record), record.injected ? "  [injected]" : "",
                           record.finished ? "" : "  <- in this call");
    }
    if (calls.empty() || (!notable && idle_shown++ >= kIdleThreadsShown)) continue;
    text += fmt::format("fakenpu: last calls of thread {} in process {}:\n{}", slot.tid.load(), slot.pid, calls);
  }
  return text;
}

}  // namespace fakenpu
