// stale-handle: a handle that is destroyed, of another kind, or none at all.
#include <fmt/core.h>

#include "stubs/checks/checks.h"

namespace fakenpu::device::checks {
namespace {

class StaleHandleCheck : public Watcher {
  void OnBadHandle(Word handle, ResourceKind wanted, const Resource* known) override {
    const Origin here = Here();
    std::string name = IsHandle(handle) ? "" : fmt::format("{:#x}", handle);
    if (IsHandle(handle)) AppendHandleName(name, handle);
    const std::string problem = known == nullptr || known->kind() != wanted
                                    ? fmt::format("which is not a live {}", WordFor(wanted))
                                    : fmt::format("which {} has destroyed", known->released.name());
    Report(FindingKind::kStaleHandle, fmt::format("{} is given {}, {}", here.name(), name, problem), here,
           {"destroyed", known != nullptr ? known->released : Origin()},
           {"made", known != nullptr ? known->made : Origin()});
  }
};

}  // namespace

Check StaleHandle() { return std::make_unique<StaleHandleCheck>(); }

}  // namespace fakenpu::device::checks
