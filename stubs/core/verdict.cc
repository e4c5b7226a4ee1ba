#include "stubs/core/verdict.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "stubs/core/apis.h"
#include "stubs/core/wording.h"

namespace fakenpu {
namespace {

// A scenario with thousands of idle rules gets a readable answer.
constexpr size_t kMostExplained = 20;

bool IsFatal(const Note& note) {
  const auto kind = static_cast<FindingKind>(note.subject);
  return note.kind == NoteKind::kFinding &&
         (kind == FindingKind::kHostAccess || kind == FindingKind::kCrash || kind == FindingKind::kDeadlock);
}

class Judgement {
 public:
  Judgement(const Script& script, const Ledger& ledger, const std::vector<uint64_t>& counts)
      : script_(script), scenario_(script.scenario()), ledger_(ledger), counts_(counts), entries_(ledger.Entries()) {}

  Verdict Make(DeadChildren dead_children) {
    std::set<int> spared;
    for (const Ledger::Entry& entry : entries_) {
      if (dead_children == DeadChildren::kSpared && entry.pid != getpid() && IsFatal(entry.note))
        spared.insert(entry.pid);
    }
    for (const Ledger::Entry& entry : entries_) {
      if (spared.count(entry.pid) != 0) continue;
      if (entry.note.kind == NoteKind::kFinding) AddFinding(entry);
      if (entry.note.kind == NoteKind::kFailure) Fail(std::string(entry.note.text) + At(entry.note.stacks[0].stack));
    }
    std::stable_partition(verdict_.findings.begin(), verdict_.findings.end(), std::mem_fn(&Finding::Fails));
    if (ledger_.Overflowed()) Fail("there were too many distinct findings or sites to keep; some are not shown");
    JudgeRules();
    JudgeExpectedCalls();
    JudgeOrders();
    for (const FindingKind kind : scenario_.expect.findings) {
      const auto is_of_kind = [&](const Finding& finding) { return finding.kind == kind; };
      if (std::none_of(verdict_.findings.begin(), verdict_.findings.end(), is_of_kind)) {
        Fail(MissingFinding(kind));
      }
    }
    return std::move(verdict_);
  }

 private:
  void Fail(std::string failure) { verdict_.failures.push_back(std::move(failure)); }

  bool IsSuppressed(const Finding& finding) const {
    return std::any_of(scenario_.suppress.begin(), scenario_.suppress.end(), [&](const scenario::Suppression& entry) {
      if (entry.kind && entry.kind != finding.kind) return false;
      if (!entry.function || GlobMatches(*entry.function, finding.call.c_str())) return true;
      return std::any_of(finding.stack.begin(), finding.stack.end(),
                         [&](const SourceLine& line) { return line.IsIn(*entry.function); });
    });
  }

  void AddFinding(const Ledger::Entry& entry) {
    const Note& note = entry.note;
    const auto kind = static_cast<FindingKind>(note.subject);
    const Severity severity = scenario_.checks[note.subject];
    if (severity == Severity::kOff) return;
    // Each process has noted its own; one site is one finding.
    std::string site = fmt::format("{} {}", note.subject, note.function);
    for (const Frame& frame : note.stacks[0].stack) site += fmt::format(" {}+{}", frame.module, frame.offset);
    if (const auto known = sites_.find(site); known != sites_.end()) {
      verdict_.findings[known->second].times += entry.times;
      return;
    }
    const auto& expected = scenario_.expect.findings;
    Finding finding{kind,
                    severity,
                    std::find(expected.begin(), expected.end(), kind) != expected.end(),
                    std::string(note.text),
                    note.function == kNoFunction ? "" : Functions()[note.function].name,
                    entry.times,
                    Symbolize(note.stacks[0].stack),
                    {}};
    if (IsSuppressed(finding)) return;
    for (const LabelledStack& other : note.stacks) {
      if (!other.label.empty()) finding.related.push_back({std::string(other.label), Symbolize(other.stack)});
    }
    sites_[site] = verdict_.findings.size();
    verdict_.findings.push_back(std::move(finding));
  }

  // The calls that came nearest to what a selector wanted.
  std::string Sightings(uint32_t tally, uint64_t matches) const {
    const std::vector<uint32_t>& functions = script_.FunctionsOf(tally);
    uint64_t calls = 0;
    for (const uint32_t id : functions) calls += counts_[id];
    calls = std::max(calls, matches);  // A test counts only its own process's.
    if (calls == 0) return "no such call" + SimilarCalls(functions, counts_);
    std::string text = fmt::format("{}, {} of them matching", Counted(calls, "call"), matches);
    size_t shown = 0;
    for (const Ledger::Entry& entry : entries_) {
      const Note& note = entry.note;
      if (note.kind == NoteKind::kSample && std::count(functions.begin(), functions.end(), note.function) != 0 &&
          shown++ < 5) {
        text += fmt::format("\n          {}{}", note.text, At(note.stacks[0].stack));
      }
    }
    return text;
  }

  void JudgeRules() {
    size_t idle = 0;
    for (uint32_t index = 0; index < scenario_.rules.size(); ++index) {
      const scenario::Rule& rule = scenario_.rules[index];
      if (rule.optional || (rule.from_returns && script_.OnlySucceeds(index))) continue;
      const uint64_t without_effect = ledger_.Total(index, Count::kWithoutEffect);
      const uint64_t passed_over = ledger_.Total(index, Count::kPassedOver);
      const uint64_t fired = ledger_.Total(index, Count::kFired);
      if (fired >= script_.FiringsNeeded(index)) continue;
      if (rule.cadence.probability && passed_over + fired != 0 && without_effect == 0) continue;
      if (++idle > kMostExplained) continue;
      std::string text =
          fmt::format("{}: {} never fired, so this run did not test it\n  wanted  {}{}\n  saw     {}", rule.place.file,
                      rule.place.path, DescribeSelector(rule.selector), DescribeCadence(rule.cadence),
                      Sightings(index, passed_over + without_effect + fired));
      if (fired != 0) {
        text += fmt::format("\n  but     its first failure is result {} of the sequence", script_.FiringsNeeded(index));
      } else if (without_effect != 0) {
        text += rule.task      ? "\n  but     the call queued no task"
                : rule.corrupt ? "\n  but     the call delivered no data at that offset"
                               : "\n  but     the call failed, so nothing was set";
      } else if (passed_over != 0 && rule.cadence.nth.empty() && rule.cadence.from == 1) {
        text += "\n  but     a rule that comes before it decided each of them";
      }
      Fail(std::move(text));
    }
    if (idle > kMostExplained) Fail(fmt::format("{} more never fired", Counted(idle - kMostExplained, "rule")));
  }

  void JudgeExpectedCalls() {
    for (size_t index = 0; index < scenario_.expect.calls.size(); ++index) {
      const scenario::CallExpectation& expected = scenario_.expect.calls[index];
      const uint32_t tally = script_.ExpectedCallTally(index);
      const uint64_t matches = ledger_.Total(tally, Count::kPassedOver);
      if (matches >= expected.min && matches <= expected.max.value_or(UINT64_MAX)) continue;
      const std::string times = !expected.max ? "at least " + Counted(expected.min, "time")
                                : expected.max == expected.min
                                    ? Counted(expected.min, "time")
                                    : fmt::format("{} to {} times", expected.min, *expected.max);
      Fail(fmt::format("{}: {} is not met\n  wanted  {}, {}\n  saw     {}", expected.place.file, expected.place.path,
                       DescribeSelector(expected.selector), times, Sightings(tally, matches)));
    }
  }

  void JudgeOrders() {
    for (size_t index = 0; index < scenario_.expect.orders.size(); ++index) {
      const std::vector<scenario::Name>& order = scenario_.expect.orders[index];
      const uint64_t reached = ledger_.Total(script_.OrderTally(index), Count::kFired);
      if (reached == order.size()) continue;
      const scenario::Name& missing = order[reached];
      Fail(fmt::format("{}: {} is not met: there was no {}{}", missing.place.file, missing.place.path, missing.text,
                       reached == 0 ? "" : " after " + order[reached - 1].text));
    }
  }

  const Script& script_;
  const scenario::Scenario& scenario_;
  const Ledger& ledger_;
  const std::vector<uint64_t>& counts_;
  const std::vector<Ledger::Entry> entries_;
  std::map<std::string, size_t> sites_;
  Verdict verdict_;
};

}  // namespace

bool Verdict::Clean() const {
  return failures.empty() && std::none_of(findings.begin(), findings.end(), std::mem_fn(&Finding::Fails));
}

Verdict Judge(const Script& script, const Ledger& ledger, const std::vector<uint64_t>& counts,
              DeadChildren dead_children) {
  return Judgement(script, ledger, counts).Make(dead_children);
}

bool JudgeExit(const scenario::ExitExpectation& expected, int status, bool signalled, Verdict& verdict) {
  using Kind = scenario::ExitExpectation::Kind;
  const bool as_expected = expected.kind == Kind::kStatus ? status == expected.status
                                                          : !signalled && (expected.kind == Kind::kAny || status != 0);
  if (!as_expected && status == 0) {
    verdict.failures.push_back(
        fmt::format("expect.exit wanted {}, but the program exited with 0 as though nothing had failed",
                    expected.kind == Kind::kStatus ? std::to_string(expected.status) : "a failure"));
  }
  return as_expected;
}

}  // namespace fakenpu
