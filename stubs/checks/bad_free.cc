// double-free and invalid-free.
#include <fmt/core.h>

#include "stubs/checks/checks.h"

namespace fakenpu::device::checks {
namespace {

class BadFreeCheck : public Watcher {
  void OnBadUnmap(uintptr_t address, const Resource* around) override {
    Report(FindingKind::kInvalidFree,
           around != nullptr ? fmt::format("{} of a pointer into {}", Here().name(), around->Describe())
                             : fmt::format("{} of {:#x}, where nothing is mapped", Here().name(), address),
           Here(), {"mapped", around != nullptr ? around->made : Origin()});
  }

  void OnBadFree(uintptr_t address, const Allocation* nearest) override {
    const Origin here = Here();
    if (nearest == nullptr) {
      return Report(FindingKind::kInvalidFree,
                    fmt::format("{} of {:#x}, which the runtime did not allocate", here.name(), address), here);
    }
    const Remark allocated{"allocated", nearest->made};
    if (address != nearest->base) {
      Report(FindingKind::kInvalidFree,
             fmt::format("{} of a pointer {} bytes into {}", here.name(), address - nearest->base, nearest->Describe()),
             here, allocated);
    } else if (nearest->held()) {
      Report(FindingKind::kInvalidFree,
             fmt::format("{} of {}, which came from {}", here.name(), nearest->Describe(), nearest->made.name()), here,
             allocated);
    } else {
      Report(FindingKind::kDoubleFree,
             fmt::format("{} of {}, which {} has already released", here.name(), nearest->Describe(),
                         ReleaserOf(*nearest)),
             here, {"released", nearest->released}, allocated);
    }
  }
};

}  // namespace

Check BadFree() { return std::make_unique<BadFreeCheck>(); }

}  // namespace fakenpu::device::checks
