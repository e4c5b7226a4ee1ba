// leak: still held when its holder goes.
#include <fmt/core.h>

#include "stubs/checks/checks.h"

namespace fakenpu::device::checks {
namespace {

class LeakCheck : public Watcher {
  void OnAbandon(const Holdings& holdings, std::string_view reason) override {
    for (const auto& resource : holdings) {
      if (resource->runtime_owned || resource->excused || resource->inherited) continue;
      Report(FindingKind::kLeak,
             fmt::format("{} from {} was still held when {}", resource->Describe(), resource->made.name(), reason),
             resource->made);
    }
  }
};

}  // namespace

Check Leak() { return std::make_unique<LeakCheck>(); }

}  // namespace fakenpu::device::checks
