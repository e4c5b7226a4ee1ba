// use-after-free, stale-handle and in-flight: a graph's step needs something that has been released since its capture.
#include <fmt/core.h>

#include "stubs/checks/checks.h"

namespace fakenpu::device::checks {
namespace {

class ReplayCheck : public UseWatcher {
  void OnUse(Resource& resource, const Task& task) override {
    if (resource.live() || !task.replayed_by) return;
    const Origin& launch = *task.replayed_by;
    const Remark captured{"put in the model", task.origin};
    if (task.issued_at < resource.released_at) {
      return Report(FindingKind::kInFlight,
                    fmt::format("{} releases {} before the program has waited for {}, whose {} uses it",
                                resource.released.name(), resource.Describe(), launch.name(), task.origin.name()),
                    resource.released, {"launched", launch}, captured);
    }
    const bool memory = dynamic_cast<const Allocation*>(&resource) != nullptr;
    Report(memory ? FindingKind::kUseAfterFree : FindingKind::kStaleHandle,
           fmt::format("{} runs a model whose {} uses {}, which {} has released", launch.name(), task.origin.name(),
                       resource.Describe(), resource.released.name()),
           launch, {"released", resource.released}, captured);
  }
};

}  // namespace

Check ReplayOfReleased() { return std::make_unique<ReplayCheck>(); }

}  // namespace fakenpu::device::checks
