// Two accesses to the same bytes, one writing, with nothing ordering them: what the race checks look for.
#pragma once

#include "stubs/device/machine.h"

namespace fakenpu::device::checks {

struct Access {
  Point point;    // No timeline for a synchronous write by the host.
  Tick tick = 0;  // For the host's.
  Origin origin;
  bool write = false;
};

// The access that is being made now, by `task` or else by the host.
class CurrentAccess {
 public:
  CurrentAccess(Machine& machine, const Task* task, bool write);

  bool Follows(const Access& earlier) const;

  // As race or, if one of the two is the host's, as in-flight.
  void ReportConflict(const Range& bytes, const Access& earlier) const;

  const Access access;

 private:
  const Task* task_;
};

// The host may read early: it sees stale data, and programs do poll flags that way.
inline bool CanConflict(const Task* task, bool write) { return task != nullptr || write; }

}  // namespace fakenpu::device::checks
