// use-after-free and out-of-bounds: a range that is not inside a live allocation.
#include <fmt/core.h>

#include "stubs/checks/checks.h"
#include "stubs/device/worker.h"

namespace fakenpu::device::checks {
namespace {

class BadAccessCheck : public Watcher {
  void OnBadRange(const Range& range, std::string_view denial) override {
    // A kernel's stand-in makes no call of its own; its launch is to blame.
    const Origin here = Here().stack == nullptr && RunningTask() != nullptr ? RunningTask()->origin : Here();
    const std::string use = fmt::format("{} uses {}", here.name(), range.Describe());
    const Allocation* allocation = range.allocation.get();
    if (allocation == nullptr) return Report(FindingKind::kOutOfBounds, use + ", which lie in no allocation", here);
    const Remark allocated{"allocated", allocation->made};
    if (allocation->held()) {
      Report(FindingKind::kOutOfBounds,
             denial.empty() ? fmt::format("{}, past the end of {}", use, allocation->Describe())
                            : fmt::format("{}, but {}", use, denial),
             here, allocated);
    } else if (const Task* task = RunningTask();
               task != nullptr && Here().stack == nullptr && task->issued_at < allocation->released_at) {
      Report(FindingKind::kInFlight,
             fmt::format("{} releases {} before the program has waited for {}, which uses it",
                         allocation->released.name(), allocation->Describe(), here.name()),
             allocation->released, {"queued", here}, allocated);
    } else {
      Report(FindingKind::kUseAfterFree, fmt::format("{}, which {} has released", use, ReleaserOf(*allocation)), here,
             {"released", allocation->released}, allocated);
    }
  }
};

}  // namespace

Check BadAccess() { return std::make_unique<BadAccessCheck>(); }

}  // namespace fakenpu::device::checks
