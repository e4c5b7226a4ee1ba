// host-access: the host has dereferenced a device pointer.
#include <fmt/core.h>

#include "stubs/checks/checks.h"

namespace fakenpu::device::checks {
namespace {

class HostAccessCheck : public Watcher {
  void OnHostFault(uintptr_t address, const Allocation* nearest, const Origin& where) override {
    if (nearest == nullptr)
      return Report(FindingKind::kHostAccess, fmt::format("the host touches the device address {:#x}", address), where);
    Report(
        FindingKind::kHostAccess,
        fmt::format("the host touches device memory, at byte {} of {}", address - nearest->base, nearest->Describe()),
        where, {"allocated", nearest->made}, {"released", nearest->released});
  }
};

}  // namespace

Check HostAccess() { return std::make_unique<HostAccessCheck>(); }

}  // namespace fakenpu::device::checks
