// What all the shared tables of this package need.
#pragma once

#include <array>
#include <string_view>

#include "stubs/device/machine.h"

namespace fakenpu::device {

// Text in shared memory, which always ends in a zero.
template <size_t kSize>
struct SharedText {
  void Set(std::string_view text) { letters[text.copy(letters.data(), kSize - 1)] = '\0'; }
  std::string_view view() const { return letters.data(); }

  std::array<char, kSize> letters;
};

// Makes every process's waiting threads look again.
inline void AnnounceToAll(Machine& machine) {
  machine.commons().RingOthers();
  machine.scheduler.Announce();
}

// Sleeps until `ready`, which another process may bring about. A negative time is for ever.
inline bool AwaitOthers(Machine& machine, Milliseconds time, const std::function<bool()>& ready) {
  return machine.scheduler.Await(ready, machine.scheduler.AfterMilliseconds(time), "another process", true);
}

// A part of the machine that a forked child starts afresh.
template <typename T>
T& ProcessPart(Machine& machine) {
  auto& [owner, part] = machine.parts.Get<std::pair<MemberId, T>>();
  if (const MemberId self = machine.commons().self(); std::exchange(owner, self) != self) part = T();
  return part;
}

}  // namespace fakenpu::device
