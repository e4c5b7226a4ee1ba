// Orderings that cross from one process to another, as plain data for the machine's shared memory.
#pragma once

#include <array>
#include <cstdint>

#include "stubs/device/timeline.h"

namespace fakenpu::device {

class Machine;

struct SharedPoint {
  uint64_t timeline;  // 0 for none.
  uint64_t task;
};

// From now on, every process knows what has been observed of the point's stream, whichever of them observes it.
SharedPoint Publish(Machine& machine, const Point& point);

// With no timeline if its stream is long gone.
Point Adopt(Machine& machine, const SharedPoint& point);

// Zero bytes are an empty one. Use it with the commons locked.
class SharedPast {
 public:
  void Merge(Machine& machine, const Past& past);
  Past Read(Machine& machine) const;

 private:
  Tick tick_;
  uint32_t count_;
  std::array<SharedPoint, 126> points_;
};

}  // namespace fakenpu::device
