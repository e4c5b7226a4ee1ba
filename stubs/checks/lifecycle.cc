// after-finalize and fork-after-init.
#include <fmt/core.h>

#include "stubs/checks/checks.h"

namespace fakenpu::device::checks {
namespace {

class LifecycleCheck : public Watcher {
  void OnCallAfterFinalize(const Origin& finalized) override {
    Report(FindingKind::kAfterFinalize, fmt::format("{} is called after {}", Here().name(), finalized.name()), Here(),
           {"finalized", finalized});
  }

  void OnCallAfterFork(const Origin& started) override {
    Report(FindingKind::kForkAfterInit,
           fmt::format("{} is called in a child that was forked after {}", Here().name(), started.name()), Here(),
           {"started", started});
  }
};

}  // namespace

Check Lifecycle() { return std::make_unique<LifecycleCheck>(); }

}  // namespace fakenpu::device::checks
