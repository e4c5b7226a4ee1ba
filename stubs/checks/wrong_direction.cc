// wrong-direction: a copy whose kind does not match its pointers.
#include <fmt/core.h>

#include "stubs/checks/checks.h"

namespace fakenpu::device::checks {
namespace {

const char* WordsFor(Direction direction) {
  constexpr const char* kWords[] = {"host to host", "host to device", "device to host", "device to device"};
  return kWords[static_cast<size_t>(direction)];
}

class WrongDirectionCheck : public Watcher {
  void OnWrongDirection(Direction named, Direction real) override {
    Report(FindingKind::kWrongDirection,
           fmt::format("{} is told to copy {}, but its pointers go {}", Here().name(), WordsFor(named), WordsFor(real)),
           Here());
  }
};

}  // namespace

Check WrongDirection() { return std::make_unique<WrongDirectionCheck>(); }

}  // namespace fakenpu::device::checks
