// deadlock: a wait that provably cannot end. The scheduler makes the proof.
#include <fmt/core.h>

#include "stubs/checks/checks.h"

namespace fakenpu::device::checks {
namespace {

class DeadlockCheck : public Watcher {
  void OnDeadlock(const Task* blocked, std::string_view waits_for) override {
    const Origin here = Here();
    const std::string what =
        blocked != nullptr ? fmt::format("{} on {}", blocked->origin.name(), blocked->point.timeline->name) : "it";
    Report(FindingKind::kDeadlock, fmt::format("{} can never return: {} waits for {}", here.name(), what, waits_for),
           here, {"queued", blocked != nullptr ? blocked->origin : Origin()});
    // As a warning or less, the program hangs as it would on hardware.
    if (SeverityOf(FindingKind::kDeadlock) == Severity::kError) EndRun();
  }
};

}  // namespace

Check Deadlock() { return std::make_unique<DeadlockCheck>(); }

}  // namespace fakenpu::device::checks
