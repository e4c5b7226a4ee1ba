// The checks. Each watches the device and reports findings of its own kinds.
#pragma once

#include <memory>

#include "stubs/device/machine.h"

namespace fakenpu::device::checks {

using Check = std::unique_ptr<Watcher>;

inline std::string_view ReleaserOf(const Resource& resource) {
  return resource.ended_with_machine ? "the end of an earlier Npu (a Scope keeps the machine)"
                                     : resource.released.name();
}

Check BadAccess();
Check BadFree();
Check Deadlock();
Check HostAccess();
Check InFlight();
Check Leak();
Check Lifecycle();
Check OverwrittenSource();
Check Race(Machine& machine);
Check ReplayOfReleased();
Check SharedRace(Machine& machine);
Check StaleHandle();
Check WrongDirection();

inline void AddAll(Machine& machine) {
  for (const auto make : {BadAccess, BadFree, Deadlock, HostAccess, InFlight, Leak, Lifecycle, OverwrittenSource,
                          ReplayOfReleased, StaleHandle, WrongDirection}) {
    machine.AddWatcher(make());
  }
  for (const auto make : {Race, SharedRace}) machine.AddWatcher(make(machine));
}

}  // namespace fakenpu::device::checks
