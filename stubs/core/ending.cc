#include "stubs/core/ending.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "stubs/core/crash.h"
#include "stubs/core/descriptor.h"
#include "stubs/core/layer.h"
#include "stubs/core/process.h"
#include "stubs/core/services.h"
#include "stubs/core/verdict.h"
#include "stubs/core/wording.h"

namespace fakenpu {
namespace {

bool HasWaitedForChildren() {
  rusage usage{};
  return getrusage(RUSAGE_CHILDREN, &usage) == 0 && usage.ru_minflt != 0;
}

// The process is dying in the middle of a test, whose own verdict will never be reached.
void PrintFindingsOfTests() {
  const Layer* own = ThisMembership().own_layer;
  for (const Layer* layer = TopLayerUnlocked(); layer != own && layer->below() != nullptr; layer = layer->below()) {
    if (layer->retired()) continue;
    const Verdict verdict =
        Judge(layer->script(), layer->ledger(), JoinedJournal()->CallCounts(), DeadChildren::kSpared);
    WriteAll(STDERR_FILENO, DescribeVerdict({{}, verdict.findings}));
  }
}

}  // namespace

bool JudgeOwnScenario(int exit_status, bool signalled) {
  const Membership membership = ThisMembership();
  if (signalled) PrintFindingsOfTests();
  if (!membership.judges_own_layer) return true;
  const Journal& journal = *JoinedJournal();
  const auto slots = journal.Slots();
  const bool called = std::any_of(slots.begin(), slots.end(), [&](const ThreadSlot& slot) {
    return !membership.under_harness || slot.pid == getpid();
  });
  // A shell or test runner passes the scenario on to the programs that it starts, which judge it themselves.
  if (!called && HasWaitedForChildren()) return true;
  const Layer& own = *membership.own_layer;
  Verdict verdict = Judge(own.script(), own.ledger(), journal.CallCounts());
  const bool as_expected = JudgeExit(own.script().scenario().expect.exit, exit_status, signalled, verdict);
  std::string text = DescribeVerdict(verdict);
  if (!verdict.Clean() || !as_expected) text += DescribeFirings(own.script(), own.ledger());
  if (!verdict.Clean()) text += DescribeLastCalls(journal);
  WriteAll(STDERR_FILENO, text);
  return verdict.Clean();
}

void EndRun() {
  PrintFindingsOfTests();
  JudgeOwnScenario(kVerdictFailed, false);
  // Not fflush, which would wait for a stream that a blocked thread holds.
  if (ftrylockfile(stdout) == 0) fflush_unlocked(stdout);
  if (ThisMembership().under_harness) JoinedJournal()->RequestEnd();
  _exit(kVerdictFailed);
}

void OnExit(int status) {
  if (JoinedJournal() == nullptr) return;
  WithdrawCrash();
  LockModel();
  for (Layer* layer = TopLayerUnlocked(); layer != nullptr; layer = layer->below()) {
    if (layer->machine() != nullptr) backend::OnEnd(*layer->machine());
  }
  UnlockModel(CurrentThread());
  const bool tests_are_clean = judge_tests == nullptr || judge_tests.load()();
  if (!(JudgeOwnScenario(status & 0xff, false) && tests_are_clean) && (status & 0xff) == 0) {
    std::fflush(nullptr);
    _exit(kVerdictFailed);
  }
}

}  // namespace fakenpu
