#include "harness/sweep/judge.h"

#include <fmt/core.h>

#include <algorithm>

#include "stubs/ascend/roles.h"
#include "stubs/core/apis.h"
#include "stubs/core/wording.h"

namespace fakenpu::harness {
namespace {

constexpr size_t kFaultRule = 0;

// A leak's site is its whole stack, since many allocations share a wrapper. A mistake is the same by any way to it.
std::string KeyOf(const Finding& finding) {
  std::string key = fmt::format("{} {}", InfoOf(finding.kind).name, finding.call);
  for (const SourceLine& line : finding.stack) {
    key += fmt::format(" {}+{}", BaseName(line.module), line.offset);
    if (finding.kind != FindingKind::kLeak) break;
  }
  return key;
}

// A shell passes on its command's death as a status.
bool DiedOf(const Outcome& outcome, std::initializer_list<int> signals) {
  return std::any_of(signals.begin(), signals.end(), [&](int signal) { return outcome.exit == 128 + signal; });
}

bool Prints(const Finished& run, std::initializer_list<const char*> texts) {
  return std::any_of(texts.begin(), texts.end(),
                     [&](const char* text) { return run.output.find(text) != std::string::npos; });
}

// Whether the program released something after the fault had shown, or went on for so long that we lost sight of it.
bool CarriedOn(const Journal& journal) {
  bool seen = false;
  for (const ThreadSlot& slot : journal.Slots()) {
    bool failed = false;
    for (uint64_t number = slot.calls - std::min<uint64_t>(slot.calls, ThreadSlot::kRecentCalls); number < slot.calls;
         ++number) {
      const CallRecord& record = slot.recent[number % ThreadSlot::kRecentCalls];
      const catalog::Function& function = Functions()[record.function];
      if (failed && Releases(function.name)) return true;
      failed |= record.finished && (function.convention != nullptr && !function.convention->guessed
                                        ? IsFailure(function, record.result) && !Polls(function.name)
                                        : record.injected);
    }
    seen |= failed;
  }
  return !seen;
}

}  // namespace

PointJudge::PointJudge(const Outcome& clean, bool every_leak) : clean_calls_(clean.calls), every_leak_(every_leak) {
  for (const Finding& finding : clean.verdict.findings) clean_findings_[KeyOf(finding)] += finding.times;
}

Judged PointJudge::Judge(const Fault& fault, const Finished& run) const {
  const Outcome& outcome = run.outcome;
  const bool leaks_count = every_leak_ || outcome.exit == 0 || CarriedOn(run.journal);
  Verdict news;
  for (const Finding& finding : outcome.verdict.findings) {
    const auto clean = clean_findings_.find(KeyOf(finding));
    const bool is_leak = finding.kind == FindingKind::kLeak;
    const bool is_new = clean == clean_findings_.end() || (is_leak && finding.times > clean->second);
    if (is_new && (leaks_count || !is_leak)) news.findings.push_back(finding);
  }
  const auto has = [&](auto holds) { return std::any_of(news.findings.begin(), news.findings.end(), holds); };
  const auto has_kind = [&](FindingKind kind) {
    return has([&](const Finding& finding) { return finding.kind == kind; });
  };
  const auto is_misuse = [](const Finding& finding) {
    return finding.severity == Severity::kError && finding.kind != FindingKind::kLeak &&
           finding.kind != FindingKind::kUnmodelled;
  };

  const Ledger ledger = run.journal.ledger();
  const uint64_t fired = ledger.Total(kFaultRule, Count::kFired);
  const bool aborted = DiedOf(outcome, {SIGABRT});
  const bool sanitizer_leak = aborted && Prints(run, {"ERROR: LeakSanitizer", "byte(s) leaked"});
  // The sanitizers and the C library abort when they find memory damaged.
  const bool damaged = aborted && !sanitizer_leak &&
                       Prints(run, {"Sanitizer", "runtime error:", "free(): ", "double free", "corrupted",
                                    "malloc(): ", "stack smashing"});
  const bool called_again = fired + ledger.Total(kFaultRule, Count::kPassedOver) > fault.clean_calls ||
                            outcome.calls[fault.function] > clean_calls_[fault.function];
  const auto ending = [&] {
    if (DiedOf(outcome, {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) || damaged || has_kind(FindingKind::kCrash) ||
        has_kind(FindingKind::kHostAccess))
      return Ending::kCrash;
    if (outcome.timed_out || has_kind(FindingKind::kDeadlock)) return Ending::kHang;
    if (has(is_misuse)) return Ending::kMisuse;
    if (has_kind(FindingKind::kLeak) || (sanitizer_leak && leaks_count)) return Ending::kLeak;
    if (fired == 0) return Ending::kUnreached;
    if (outcome.signal != 0 || aborted) return sanitizer_leak ? Ending::kReported : Ending::kAborted;
    if (outcome.exit != 0) return Ending::kReported;
    return called_again ? Ending::kRecovered : Ending::kIgnored;
  }();

  // What explains the ending comes first.
  std::stable_partition(news.findings.begin(), news.findings.end(), [&](const Finding& finding) {
    return ending == Ending::kLeak ? finding.kind == FindingKind::kLeak : is_misuse(finding);
  });
  const bool explained_by_finding =
      !news.findings.empty() && (ending == Ending::kLeak || is_misuse(news.findings.front()));
  const std::string findings = DescribeVerdict(news);
  const std::string failures = DescribeVerdict({outcome.verdict.failures, {}});
  std::string details = explained_by_finding ? findings + failures : failures + findings;
  if (ending < Ending::kRecovered) details += DescribeLastCalls(run.journal);
  return {ending, std::move(news.findings), std::move(details)};
}

}  // namespace fakenpu::harness
