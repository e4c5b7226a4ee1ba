#include "harness/sweep/judge.h"

#include <fmt/core.h>

#include <algorithm>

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

// A shell passes on its command's death as a status; but so does a program that returns the code that it was given.
bool DiedOf(const Outcome& outcome, const Fault& fault, std::initializer_list<int> signals) {
  return std::any_of(signals.begin(), signals.end(), [&](int signal) {
    return outcome.signal == signal || (outcome.exit == 128 + signal && outcome.exit != (fault.code & 0xff));
  });
}

bool Prints(const Finished& run, std::initializer_list<const char*> texts) {
  const std::string lines = "\n" + run.output;
  return std::any_of(texts.begin(), texts.end(),
                     [&](const char* text) { return lines.find(text) != std::string::npos; });
}

bool CarriedOn(const Ledger& ledger) {
  const std::vector<Ledger::Entry> entries = ledger.Entries();
  return std::any_of(entries.begin(), entries.end(),
                     [](const Ledger::Entry& entry) { return entry.note.kind == NoteKind::kCarriedOn; });
}

}  // namespace

bool TimedOutInACall(const Finished& run) {
  const auto slots = run.journal.Slots();
  return run.outcome.timed_out && std::any_of(slots.begin(), slots.end(), [](const ThreadSlot& slot) {
           return slot.calls != 0 && !slot.recent[(slot.calls - 1) % ThreadSlot::kRecentCalls].finished;
         });
}

PointJudge::PointJudge(const Outcome& clean, bool every_leak) : clean_calls_(clean.calls), every_leak_(every_leak) {
  for (const Finding& finding : clean.verdict.findings) clean_findings_[KeyOf(finding)] += finding.times;
}

Judged PointJudge::Judge(const Fault& fault, const Finished& run) const {
  const Outcome& outcome = run.outcome;
  const Ledger ledger = run.journal.ledger();
  const bool sanitizer_leak = Prints(run, {"==ERROR: LeakSanitizer: ", " byte(s) leaked in "});
  const bool leaks_count = every_leak_ || outcome.exit == 0 || CarriedOn(ledger);
  Verdict news;
  for (const Finding& finding : outcome.verdict.findings) {
    const auto clean = clean_findings_.find(KeyOf(finding));
    const bool is_leak = finding.kind == FindingKind::kLeak;
    const bool is_new = clean == clean_findings_.end() || (is_leak && finding.times > clean->second);
    const bool is_leak_report = sanitizer_leak && finding.kind == FindingKind::kCrash && finding.stack.empty();
    if (is_new && !is_leak_report && (leaks_count || !is_leak)) news.findings.push_back(finding);
  }
  const auto has = [&](auto holds) { return std::any_of(news.findings.begin(), news.findings.end(), holds); };
  const auto has_kind = [&](FindingKind kind) {
    return has([&](const Finding& finding) { return finding.kind == kind; });
  };
  const auto is_misuse = [](const Finding& finding) {
    return finding.severity == Severity::kError && finding.kind != FindingKind::kLeak &&
           finding.kind != FindingKind::kUnmodelled;
  };

  const uint64_t fired = ledger.Total(kFaultRule, Count::kFired);
  const bool aborted = DiedOf(outcome, fault, {SIGABRT});
  // As the sanitizers and the C library put it when they find memory damaged.
  const bool damaged =
      Prints(run, {"==ERROR: AddressSanitizer: ", "\nSUMMARY: ThreadSanitizer: ", "\nSUMMARY: MemorySanitizer: "}) ||
      (aborted && Prints(run, {": runtime error: ", "\nfree(): ", "\nmalloc(): ", "\nmunmap_chunk(): ",
                               "\ndouble free or corruption", "\ncorrupted size vs. ", "\ncorrupted double-linked ",
                               "\n*** stack smashing detected"}));
  const bool called_again = fired + ledger.Total(kFaultRule, Count::kPassedOver) > fault.clean_calls ||
                            outcome.calls[fault.function] > clean_calls_[fault.function];
  const auto ending = [&] {
    if (DiedOf(outcome, fault, {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) || damaged || has_kind(FindingKind::kCrash) ||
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
