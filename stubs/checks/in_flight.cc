// in-flight: a resource is released before the program has waited for the tasks that use it.
#include <fmt/core.h>

#include <unordered_map>

#include "stubs/checks/checks.h"

namespace fakenpu::device::checks {
namespace {

// The last task on each stream that uses a resource.
struct Uses {
  struct Use {
    Point point;
    Origin origin;
  };
  std::unordered_map<const Timeline*, Use> by_stream;
  size_t sweep_at = 8;
};

class InFlightCheck : public UseWatcher {
  void OnUse(Resource& resource, const Task& task) override {
    if (!resource.live()) return;
    auto& uses = resource.parts.Get<Uses>();
    if (uses.by_stream.size() >= uses.sweep_at) {
      for (auto use = uses.by_stream.begin(); use != uses.by_stream.end();) {
        use = use->second.point.observed() ? uses.by_stream.erase(use) : std::next(use);
      }
      uses.sweep_at = 2 * uses.by_stream.size() + 8;
    }
    Uses::Use& last = uses.by_stream[task.point.timeline.get()];
    if (last.point.task < task.point.task) last = {task.point, task.origin};
  }

  void OnReleaseInOrder(Resource& resource, const Task& task) override {
    for (const auto& [timeline, use] : std::exchange(resource.parts.Get<Uses>().by_stream, {})) {
      if (timeline == task.point.timeline.get() || task.stream->past.Includes(use.point)) continue;
      Report(
          FindingKind::kInFlight,
          fmt::format("{} on {} releases {}, and nothing orders that after {} on {}, which uses it", task.origin.name(),
                      task.point.timeline->name, resource.Describe(), use.origin.name(), timeline->name),
          task.origin, {"queued", use.origin}, {"made", resource.made});
    }
  }

  void OnRelease(Resource& resource) override {
    const auto* uses = resource.parts.Find<Uses>();
    if (uses == nullptr) return;
    for (const auto& [timeline, use] : uses->by_stream) {
      if (use.point.observed()) continue;
      return Report(FindingKind::kInFlight,
                    fmt::format("{} releases {} before the program has waited for {} on {}, which uses it",
                                Here().name(), resource.Describe(), use.origin.name(), timeline->name),
                    Here(), {"queued", use.origin}, {"made", resource.made});
    }
  }
};

}  // namespace

Check InFlight() { return std::make_unique<InFlightCheck>(); }

}  // namespace fakenpu::device::checks
