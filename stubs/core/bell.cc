#include "stubs/core/bell.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>

namespace fakenpu {

void Bell::Ring() {
  ++rings_;
  if (awaited_ && awaited_.exchange(false)) syscall(SYS_futex, &rings_, FUTEX_WAKE, INT_MAX);
}

void Bell::Await(uint32_t seen, Clock::time_point deadline) {
  const int64_t nanoseconds = std::chrono::nanoseconds(deadline.time_since_epoch()).count();
  const timespec until{nanoseconds / std::nano::den, nanoseconds % std::nano::den};
  awaited_ = true;
  const Unlocked unlocked;
  syscall(SYS_futex, &rings_, FUTEX_WAIT_BITSET, seen, &until, nullptr, FUTEX_BITSET_MATCH_ANY);
}

}  // namespace fakenpu
