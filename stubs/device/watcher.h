// What the device tells the checks. All of it happens with the model locked, and none of it changes the answer that the
// program gets.
#pragma once

#include <string_view>
#include <vector>

#include "stubs/device/task.h"

namespace fakenpu::device {

// The directions that a program can name for a copy.
enum class Direction : uint8_t { kHostToHost, kHostToDevice, kDeviceToHost, kDeviceToDevice, kAny };

class Watcher {
 public:
  virtual ~Watcher() = default;

  // `known` is what the handle once was, or is instead; null if that is not known.
  virtual void OnBadHandle(Word /*handle*/, ResourceKind /*wanted*/, const Resource* /*known*/) {}
  virtual void OnBadFree(uintptr_t /*address*/, const Allocation* /*nearest*/) {}
  virtual void OnBadUnmap(uintptr_t /*address*/, const Resource* /*mapping_around*/) {}

  // `denial` is empty for a range that is in no allocation, in a released one, or past the end.
  virtual void OnBadRange(const Range& /*range*/, std::string_view /*denial*/) {}
  virtual void OnWrongDirection(Direction /*named*/, Direction /*real*/) {}

  // The host has faulted on a device address. Runs in a signal handler, at a place that the program chose.
  virtual void OnHostFault(uintptr_t /*address*/, const Allocation* /*nearest*/, const Origin& /*where*/) {}

  // The resources' holder goes, for the `reason` given.
  virtual void OnAbandon(const Holdings& /*holdings*/, std::string_view /*reason*/) {}

  // This thread's wait cannot end. `blocked` is the task that holds it up, if any.
  virtual void OnDeadlock(const Task* /*blocked*/, std::string_view /*waits_for*/) {}

  // A modelled call is made after the runtime was finalized, or in a child that was forked after it was started.
  virtual void OnCallAfterFinalize(const Origin& /*finalized*/) {}
  virtual void OnCallAfterFork(const Origin& /*started*/) {}
};

// One that also hears of ordinary use, which happens too often to tell every watcher.
class UseWatcher : public Watcher {
 public:
  // The program releases a resource.
  virtual void OnRelease(Resource& /*resource*/) {}

  // A task is about to release it, as the program asked when it queued the task.
  virtual void OnReleaseInOrder(Resource& /*resource*/, const Task& /*task*/) {}

  virtual void OnUse(Resource& /*resource*/, const Task& /*task*/) {}
  virtual void OnQueuedRead(const Range& /*range*/, const Task& /*task*/) {}

  // Bytes of a live allocation are read or written: by a task as it runs, or by a synchronous call if `task` is null.
  virtual void OnAccess(const Range& /*range*/, bool /*write*/, const Task* /*task*/) {}

  // The host has learnt that more of a stream's tasks are finished than those up to `before`.
  virtual void OnObserved(Timeline& /*timeline*/, uint64_t /*before*/) {}
};

}  // namespace fakenpu::device
