// One lock guards the whole model. A call takes it when it first needs shared state, and the core lets go when the call
// ends, so handlers show no locking and those that need none pay for none.
#pragma once

#include <chrono>
#include <optional>

#include "stubs/core/call.h"

namespace fakenpu {

using Clock = std::chrono::steady_clock;
using Deadline = std::optional<Clock::time_point>;

void TakeModelLock(Thread& thread);
void UnlockModel(Thread& thread);

// How often the lock has been let go. While that stays the same, the program has had no turn. Guarded by the lock.
inline uint64_t model_releases = 0;

// Does nothing if this thread holds the lock.
inline void LockModel() {
  if (Thread& thread = CurrentThread(); !thread.holds_model) TakeModelLock(thread);
}

// For code that may run outside a call: lets go of the lock at its end, if that was taken meanwhile.
class ModelVisit {
 public:
  ModelVisit() = default;
  ModelVisit(const ModelVisit&) = delete;
  ModelVisit& operator=(const ModelVisit&) = delete;
  ~ModelVisit() {
    if (thread_.holds_model && !held_) UnlockModel(thread_);
  }

 private:
  Thread& thread_ = CurrentThread();
  bool held_ = thread_.holds_model;
};

// Lets go for a while: around the program's own code, a sleep or a long copy. Anything may have changed afterwards.
class Unlocked {
 public:
  Unlocked() : held_(CurrentThread().holds_model) {
    if (held_) UnlockModel(CurrentThread());
  }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() {
    if (held_) LockModel();
  }

 private:
  bool held_;
};

}  // namespace fakenpu
