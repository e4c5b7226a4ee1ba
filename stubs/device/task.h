// Queued work.
#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>

#include "stubs/device/memory.h"
#include "stubs/device/timeline.h"

namespace fakenpu::device {

struct Task;

// How an attempt to run a task ended.
struct Progress {
  enum class State : uint8_t {
    kDone,
    kAfterPoint,    // It can go on once `point` is done.
    kAfterAnyTask,  // Some other task, not known which, or the host may let it go on.
    kAfterHost,     // Only a host thread can; that thread announces the change.
  };

  State state = State::kDone;
  Point point = {};
  const char* waits_for = "";  // For a deadlock's message, as in "waits for a notify".
  bool from_outside = false;   // Another process may let it go on, so this is never a deadlock.
  bool advanced = false;       // It has done a part, which may let other tasks go on.
  bool gives_up = false;       // It has a long time-out. Where there would be a deadlock, Task::in_vain is set instead.
};

// What a task does. It holds nothing that changes in a run, so that a captured graph can run it again.
class Work {
 public:
  virtual ~Work() = default;

  // When it is queued to run: the place to call Task::Use.
  virtual void OnQueued(Task& /*task*/) const {}

  // Called, with the model locked, until it is done. A Refusal fails the task with that status.
  virtual Progress Run(Task& task) const = 0;

  // When it fails or is dropped, and so will not run.
  virtual void OnSkipped(Task& /*task*/) const {}

  // The work that this one merely carries, if any.
  virtual const Work& Unwrapped() const { return *this; }
};

struct Task : std::enable_shared_from_this<Task> {
  // Tells the checks that the task needs the resource, or the range, until it is finished.
  void Use(Resource& resource) const;
  void Use(const Range& range, bool write) const;

  // Tells the checks that the task is now reading or writing the range.
  void Touch(const Range& range, bool write) const;

  // Whether the time that began with the first such question is over. Until then the task is run again when it is.
  bool TimeIsUp(scenario::Duration time);

  std::shared_ptr<const Work> work;
  std::shared_ptr<Stream> stream;
  Point point;
  Tick queued_at = 0;
  Tick issued_at = 0;  // When the host asked for it: for a graph's step, at the launch, however late it is queued.
  Origin origin;
  std::optional<Origin> replayed_by;
  pid_t thread = 0;
  std::optional<TaskFault> fault;
  Deadline alarm;
  bool in_vain = false;  // Nothing but its time-out can end its wait.
  Parts parts;           // The work's state for this run.
};

}  // namespace fakenpu::device
