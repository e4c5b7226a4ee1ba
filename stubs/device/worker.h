// Our own threads. They take no signal meant for the program, and end when they have had nothing to do for a while.
#pragma once

#include <semaphore.h>

#include <functional>
#include <list>
#include <memory>

#include "stubs/device/stream.h"

namespace fakenpu::device {

// `body` runs with the model locked.
void StartOwnThread(std::function<void()> body);

// Those that are not running the program's code, nor about to.
size_t OwnThreadsOutsideProgram();

// In a forked child.
void ForgetOwnThreads();

// Runs jobs one at a time, in the order in which the program queued them, each with the model locked.
class Worker : public std::enable_shared_from_this<Worker> {
 public:
  Worker() { sem_init(&posted_, 0, 0); }

  void Post(Tick queued_at, std::function<void()> job);
  bool idle() const;

 private:
  struct Job {
    Tick queued_at;
    std::function<void()> run;
  };

  void Serve();
  bool HasOvertakenAJob() const;
  void Relieve();

  sem_t posted_{};
  std::list<Job> jobs_;  // The running one first.
  bool running_ = false;
  bool relieving_ = false;
  bool relief_runs_a_job_ = false;
  uint64_t thread_generation_ = 0;  // Of its thread, or 0 if it has none.
};

// The job, to be run with the context as its thread's own.
std::function<void()> InContext(std::shared_ptr<Context> context, std::function<void()> job);

// Work that is a function of the program's: a host function, a callback or a kernel's stand-in.
class ProgramWork : public Work {
 public:
  Progress Run(Task& task) const final;

 protected:
  // Hands the job to the thread that must run it.
  virtual void Dispatch(Task& task, std::function<void()> job) const = 0;

  // With the model unlocked. A status other than kOk fails the task.
  virtual Status Call(Task& task) const = 0;

  // Whether the stream waits for the function.
  virtual bool Blocks() const { return true; }

  // Whether it is host code, which learns that the tasks before it are finished.
  virtual bool IsHostCode() const { return true; }
};

// The task whose function this thread is running, if any.
const Task* RunningTask();

}  // namespace fakenpu::device
