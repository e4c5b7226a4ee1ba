// What waiting threads sleep on. Zero bytes are a bell, and it works in memory that processes share.
#pragma once

#include <atomic>
#include <cstdint>

#include "stubs/core/model_lock.h"

namespace fakenpu {

class Bell {
 public:
  // Read before looking at what is awaited, so that no ring in between is missed.
  uint32_t rings() const { return rings_; }

  void Ring();

  // Lets go of the model's lock until the bell has rung more than `seen` times, or the deadline. May return early.
  void Await(uint32_t seen, Clock::time_point deadline);

 private:
  std::atomic<uint32_t> rings_{0};
  std::atomic<bool> awaited_{false};
};

}  // namespace fakenpu
