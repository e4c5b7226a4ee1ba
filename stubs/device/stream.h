// A queue of tasks that run in order.
#pragma once

#include <deque>
#include <memory>

#include "stubs/device/resource.h"
#include "stubs/device/task.h"

namespace fakenpu::device {

class Context;

// Negative: no limit.
using Milliseconds = int64_t;
inline constexpr Milliseconds kForever = -1;

// Takes a stream's work in its place, as a graph does.
class Diversion {
 public:
  virtual ~Diversion() = default;
  virtual void Take(std::shared_ptr<const Work> work) = 0;
};

class Stream : public Resource {
 public:
  static constexpr ResourceKind kKind = ResourceKind::kStream;

  // Refuses the call if the device has no stream left.
  static Stream& Create(Context& context);
  Stream(std::shared_ptr<Context> context, uint32_t id);

  Machine& machine() const;

  // Queues the work as the current call's task. Returns its place on the stream, which is none if it is diverted.
  Point Enqueue(std::shared_ptr<const Work> work);

  // The same, past any diversion and whatever has failed.
  Point Submit(std::shared_ptr<const Work> work);

  // The stream's next task, which the caller must give to the scheduler at once.
  std::shared_ptr<Task> NewTask(std::shared_ptr<const Work> work, const Origin& origin);

  // A wait for its context must now look at it.
  void Unsettle();

  void RequireNotCapturing() const { Require(!capturing, "the stream is capturing", Status::kCapturing); }

  // The last task queued so far.
  Point End() const { return {timeline, timeline->queued}; }

  // All that is ordered before the task that runs next, and that task itself.
  Past PastOfHead() const;

  // Waits for all queued so far. Refuses the call with a task's failure, or if the time runs out.
  void Synchronize(Milliseconds timeout);

  // Whether all queued so far is finished.
  bool Query();

  // Refuses the call with the failure that the program has not been told yet, if there is one.
  void DeliverFailure();

  // Drops what has not run. Threads that wait for it get `status`.
  void Abort(Status status = Status::kStreamAborted);

  const std::shared_ptr<Context> context;
  const std::shared_ptr<Timeline> timeline = std::make_shared<Timeline>();
  const uint32_t id;
  int32_t priority = 0;
  uint32_t flags = 0;  // As the program gave them.
  bool stops_on_failure = false;
  bool has_failed = false;
  bool never_waited_for = false;  // Its tasks run only as part of a model, or are queued by the device.
  bool halted = false;            // Nothing runs until it is aborted.
  bool capturing = false;
  std::shared_ptr<Diversion> diversion;

  // The scheduler's.
  std::deque<std::shared_ptr<Task>> tasks;
  Past past;         // Of the head task.
  uint64_t due = 0;  // Tasks up to this one run as soon as they can.
  bool running = false;
  bool listed_as_due = false;
  Progress blocked;
  Status failure = Status::kOk;

 protected:
  void OnRelease() override;

 private:
  uint64_t polled_ = 0;
  uint64_t aborts_ = 0;
  Status abort_status_ = Status::kOk;
};

}  // namespace fakenpu::device
