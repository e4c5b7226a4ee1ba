// What the handlers of queues, events and their TDT face share.
#pragma once

#include <cstring>

#include "stubs/queues/queue.h"
#include "stubs/rt/rt.h"

namespace fakenpu::model {

// These calls need no context, and take an id that stands for the host's CPU.
inline Device& QueueDevice(int32_t devId) {
  constexpr int32_t kHostCpu = 65535;
  return TheMachine().DeviceAt(devId == kHostCpu ? 0 : devId);
}

// A name that, with its terminator, fits in `capacity` bytes and is not empty.
inline std::string_view CheckedName(const char* name, size_t capacity) {
  const size_t length = strnlen(&Need(name), capacity);
  Require(length != 0 && length < capacity, "the name is empty or too long");
  return {name, length};
}

// Whether this process has started the device's queue scheduler, which serves routes.
bool HasQueueScheduler(Device& device);

}  // namespace fakenpu::model
