#include "harness/launch/run.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>
#include <set>

#include "harness/launch/memory_file.h"
#include "harness/loader/variables.h"
#include "stubs/core/apis.h"
#include "stubs/core/describe.h"
#include "stubs/core/process.h"
#include "stubs/core/recorder.h"
#include "stubs/core/wording.h"

namespace fakenpu::harness {
namespace {

// For a command to end after SIGTERM or SIGHUP. Ctrl-C sets no limit, since a debugger lives on after it.
constexpr std::chrono::seconds kTimeToTerminate{5};

double Seconds(scenario::Duration time) { return std::chrono::duration<double>(time).count(); }

std::vector<Outcome::OpenCall> OpenCalls(const Journal& journal) {
  std::vector<Outcome::OpenCall> open;
  for (const ThreadSlot& slot : journal.Slots()) {
    for (uint64_t back = std::min<uint64_t>(slot.calls, ThreadSlot::kRecentCalls); back > 0; --back) {
      const CallRecord& record = slot.recent[(slot.calls - back) % ThreadSlot::kRecentCalls];
      if (!record.finished)
        open.push_back({slot.pid, slot.tid, Functions()[record.function].name, DescribeCall(record)});
    }
  }
  return open;
}

std::string DescribeOpenCalls(const Outcome& outcome) {
  std::string text;
  for (const Outcome::OpenCall& open : outcome.open_calls) {
    text += fmt::format("\n  thread {} of process {} was in {}", open.tid, open.pid, open.description);
  }
  return text;
}

}  // namespace

Run::Run(Request request, const Signals& signals)
    : request_(std::move(request)),
      journal_file_(MemoryFile("fakenpu-journal")),
      refusals_(MemoryFile("fakenpu-refusals")),
      journal_(request_.script->scenario().sources, request_.script->tallies(), journal_file_.get()),
      absences_(request_.script->scenario().missing, request_.environment) {
  if (request_.machine != nullptr) journal_.SetMachinePath(request_.machine->path());
  journal_.SetCensus(request_.script->census() == Script::Census::kTaken);
  request_.environment[kJournalVariable] = journal_file_.PathForOthers();
  request_.environment[loader::kRefusalsVariable] = refusals_.PathForOthers();
  if (request_.trace != nullptr) {
    journal_.trace().Start(request_.trace->Begin().PathForOthers());
    journal_.trace().Append(TraceHeader());
  }
  const Clock::time_point now = Clock::now();
  if (request_.timeout) deadline_ = now + std::min(*request_.timeout, deadline_ - now);
  tree_.emplace(request_.command, request_.environment, request_.streams, request_.linger, signals);
}

bool Run::Poll() {
  if (tree_->Ended()) return true;
  if (journal_.EndRequested() || Clock::now() >= deadline_) {
    tree_->Kill();
    deadline_ = Clock::time_point::max();
  }
  return false;
}

void Run::Pass(const siginfo_t& signal) {
  const int number = signal.si_signo;
  if (number == SIGCHLD) return;
  const bool terminates = number == SIGTERM || number == SIGHUP;
  if (terminates || number == SIGINT || number == SIGQUIT) tree_->StopLingering();
  if (!IsFromKeyboard(signal)) tree_->Send(number);
  if (terminates && Clock::now() + kTimeToTerminate < deadline_) {
    deadline_ = Clock::now() + kTimeToTerminate;
    deadline_is_timeout_ = false;
  }
}

Outcome Run::Finish() {
  const ProcessTree::Ending& ending = tree_->ending();
  if (ending.start_error != 0) throw StartError::From(ending.start_error, request_.command.program);
  const Script& script = *request_.script;
  const Ledger ledger = journal_.ledger();
  Outcome outcome;
  outcome.calls = journal_.CallCounts();
  outcome.open_calls = OpenCalls(journal_);
  for (size_t rule = 0; rule < script.scenario().rules.size(); ++rule) {
    outcome.injected += ledger.Total(rule, Count::kFired);
  }
  outcome.verdict = Judge(script, ledger, outcome.calls);
  absences_.AddUnsought(outcome.verdict);
  AddRefusedLibraries(outcome.verdict);
  if (request_.trace != nullptr) FinishTrace(outcome.verdict);
  outcome.status = JudgeEnding(outcome);
  if (outcome.status == 0 && !outcome.verdict.Clean()) outcome.status = kVerdictFailed;
  if (outcome.status != 0) outcome.history = DescribeFirings(script, ledger) + DescribeLastCalls(journal_);

  if (ending.stragglers[0] != '\0') {
    outcome.warnings.push_back(
        fmt::format("these outlived the command and were killed, so any calls that they had yet to make are "
                    "missing: {}",
                    ending.stragglers.data()));
  }
  if (outcome.TotalCalls() == 0) {
    outcome.warnings.emplace_back(
        "no call reached us (a program that is linked statically, holds its own stubs or clears its environment is "
        "out of reach)");
  }
  return outcome;
}

void Run::FinishTrace(Verdict& verdict) {
  // Every writer has gone.
  for (const ThreadSlot& slot : journal_.Slots()) journal_.trace().AppendOpen(const_cast<OpenLines&>(slot.open_lines));
  try {
    if (const int error = journal_.trace().Finish()) {
      throw std::system_error(error, std::generic_category(), request_.trace->Problem());
    }
    request_.trace->Finish();
  } catch (const std::system_error& error) {
    verdict.failures.emplace_back(error.what());
  }
}

void Run::AddRefusedLibraries(Verdict& verdict) const {
  const std::string text = ReadAll(refusals_.get());
  std::set<std::string> paths;
  for (size_t at = 0; at < text.size();) at += paths.emplace(&text[at]).first->size() + 1;
  for (const std::string& path : paths) {
    verdict.failures.push_back(
        fmt::format("a process was ended before it could run {}, a real CANN library that we do not replace\n"
                    "  hint: if that is a stand-in of your own, set {}={}",
                    path, loader::kAllowVariable, path.substr(path.rfind('/') + 1)));
  }
}

// The run's status if the way that it ended decides that, else 0.
int Run::JudgeEnding(Outcome& outcome) const {
  const ProcessTree::Ending& ending = tree_->ending();
  Verdict& verdict = outcome.verdict;
  const auto fail = [&](int status, const std::string& how) {
    verdict.failures.push_back(how + DescribeOpenCalls(outcome));
    return status;
  };
  if (journal_.EndRequested()) {
    const bool expected = std::any_of(verdict.findings.begin(), verdict.findings.end(), [](const Finding& finding) {
      return finding.kind == FindingKind::kDeadlock && finding.expected;
    });
    return expected ? 0 : fail(kVerdictFailed, "the run was ended, since it could not go on");
  }
  if (ending.cut_short && deadline_is_timeout_ && request_.timeout) {
    outcome.timed_out = true;
    return fail(kTimedOut, fmt::format("timed out after {:g} s", Seconds(*request_.timeout)));
  }
  outcome.signal = WIFSIGNALED(ending.wait_status) ? WTERMSIG(ending.wait_status) : 0;
  const int exit = outcome.signal != 0 ? 128 + outcome.signal : WEXITSTATUS(ending.wait_status);
  outcome.exit = exit;
  if (JudgeExit(request_.script->scenario().expect.exit, exit, outcome.signal != 0, verdict) || exit == 0) return 0;
  return fail(exit, outcome.signal != 0 ? "the command was killed by " + SignalName(outcome.signal)
                                        : fmt::format("the command exited with {}", exit));
}

}  // namespace fakenpu::harness
