// Decides when tasks run. By default that is as late as is legal: when something waits for them or, so that no correct
// program hangs, after a grace period. A task runs on whichever thread needs it; the program's own code never does.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "stubs/device/stream.h"

namespace fakenpu::device {

struct TaskFailure {
  Status status;
  uint32_t task_id;
  uint32_t stream_id;
  uint32_t logic_device;
  pid_t thread;
  std::shared_ptr<const Work> work;
  std::shared_ptr<Context> context;
};

// All of this needs the model locked; whatever runs tasks or waits may let go of the lock for a while.
class Scheduler {
 public:
  Scheduler(Machine& machine, uint64_t seed);

  void Submit(std::shared_ptr<Task> task);

  // The same, but nothing runs and the lock is kept: for use inside a task, or ahead of a Submit.
  void Add(std::shared_ptr<Task> task);

  // Makes the waiting threads look again.
  void Announce();

  // Makes a task run as soon as it can, at the next RunDue.
  void Hurry(const Point& point);

  // Runs what is due and can run. Whoever unblocks a task calls this.
  void RunDue();

  // Runs and observes the tasks. False if the deadline came first.
  bool WaitFor(const std::vector<Point>& points, Deadline deadline);

  // The same without observing, for a caller that knows more exactly what the host learns.
  bool Reach(const std::vector<Point>& points, Deadline deadline);

  // Waits until `ready`, which is asked after every change and at least every 50 ms. If it may come `from_outside`, by
  // another process, it is polled, and never a deadlock. `waits_for` is for a deadlock's message.
  bool Await(const std::function<bool()>& ready, Deadline deadline, const char* waits_for, bool from_outside = false);

  // Whether a thread waits for tasks with no time-out.
  bool HasEndlessWait() const;

  // Whether the task is done. The first poll finds late work unfinished, as it would be; the next one runs it.
  // `polled` is the caller's memory of that.
  bool Poll(const Point& point, uint64_t& polled);

  // The host now knows that the task, and its past, are finished.
  void Observe(const Point& point, const Past& past);

  // Forgets the stream's tasks that have not run.
  void Drop(Stream& stream);

  // Every task that has run so far, for an ordering whose cause is not known.
  Past Everything() const;

  // No task that is still to run was queued before this.
  Tick OldestQueued() const { return busy_.empty() ? UINT64_MAX : busy_.begin()->first; }

  // On the scenario's time scale.
  Clock::time_point After(scenario::Duration time) const;
  Deadline AfterMilliseconds(Milliseconds time) const;

  // In a forked child, the tasks are the parent's.
  void OnFork();

  // Nothing runs from now on.
  void Stop();

  // Each is told of every task that fails, with the model unlocked, before a wait for that task returns; never from
  // inside a launch, where the program may hold a lock that its callback takes.
  std::map<std::string, std::function<void(const TaskFailure&)>> failure_callbacks;

 private:
  struct Waiter {
    const std::function<bool()>* ready;
    bool hopeless;  // No deadline and no other process can end it.
  };

  bool Step(Stream& stream);
  Progress Attempt(Task& task);
  void Fail(Task& task, Status status);
  void Retire(Stream& stream);
  bool Advance(Stream& first);
  bool StepAnyStream();
  void StepAtRandom();
  void CallFailureCallbacks();
  Deadline NextAlarm() const;
  bool Await(const std::function<bool()>& ready, Deadline deadline, const char* waits_for, bool from_outside,
             const std::vector<Point>& points);
  bool IsDeadlocked() const;
  bool MakeOneGiveUp();
  void ReportDeadlock(const std::vector<Point>& points, const char* waits_for);
  bool DependsOnOthers() const;
  void KeepWatch();
  void RunOverdueWork();

  Machine& machine_;
  std::minstd_rand random_;
  std::map<Tick, Stream*> busy_;  // By when their head task was queued.
  std::vector<std::shared_ptr<Stream>> due_;
  std::list<Waiter> waiters_;
  Bell watch_bell_;  // Wakes the thread that runs what nobody waits for.
  std::deque<TaskFailure> untold_;
  int telling_ = 0;
  int stepping_ = 0;
  bool some_wait_for_any_task_ = false;
  bool hurried_ = false;  // Something has become due since RunDue last looked.
  bool watching_ = false;
  bool stopped_ = false;
  scenario::Duration grace_;
};

}  // namespace fakenpu::device
