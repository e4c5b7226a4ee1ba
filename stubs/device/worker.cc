#include "stubs/device/worker.h"

#include <pthread.h>

#include <algorithm>
#include <csignal>
#include <ctime>
#include <system_error>
#include <thread>

#include "stubs/device/machine.h"
#include "stubs/device/spinner.h"

namespace fakenpu::device {
namespace {

constexpr std::chrono::seconds kLongestOvertaking{1};

size_t threads_outside_program = 0;
uint64_t generation = 1;  // Of the process: a fork starts a new one.
thread_local const Task* running_task = nullptr;

void* RunOwnThread(void* data) {
  std::unique_ptr<std::function<void()>> body(static_cast<std::function<void()>*>(data));
  pthread_setname_np(pthread_self(), "fakenpu");
  LockModel();
  (*body)();
  body.reset();
  --threads_outside_program;
  UnlockModel(CurrentThread());
  return nullptr;
}

struct Outcome {
  bool dispatched = false;
  std::optional<Status> status;
};

}  // namespace

void StartOwnThread(std::function<void()> body) {
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP}) sigdelset(&blocked, fault);
  auto argument = std::make_unique<std::function<void()>>(std::move(body));
  pthread_t thread{};
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  const int error = pthread_create(&thread, nullptr, RunOwnThread, argument.get());
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a thread");
  static_cast<void>(argument.release());
  pthread_detach(thread);
  ++threads_outside_program;
}

size_t OwnThreadsOutsideProgram() { return threads_outside_program; }

void ForgetOwnThreads() {
  threads_outside_program = 0;
  ++generation;
}

bool Worker::idle() const { return jobs_.empty() || thread_generation_ != generation; }

void Worker::Post(Tick queued_at, std::function<void()> job) {
  if (thread_generation_ != generation) {
    jobs_.clear();
    running_ = relieving_ = relief_runs_a_job_ = false;
    StartOwnThread([self = shared_from_this()] { self->Serve(); });
    thread_generation_ = generation;
  }
  if (jobs_.empty()) --threads_outside_program;
  const auto earlier = std::find_if(jobs_.rbegin(), jobs_.rend(), [&](const Job& one) {
    return one.queued_at <= queued_at || (running_ && &one == &jobs_.front());
  });
  jobs_.insert(earlier.base(), {queued_at, std::move(job)});
  sem_post(&posted_);
  if (relieving_ || !HasOvertakenAJob()) return;
  StartOwnThread([self = shared_from_this()] { self->Relieve(); });
  relieving_ = true;
}

bool Worker::HasOvertakenAJob() const {
  return running_ && jobs_.size() > 1 && std::next(jobs_.begin())->queued_at < jobs_.front().queued_at;
}

// Work runs late, so the running job may be waiting for one that hardware would have run before it.
void Worker::Relieve() {
  while (HasOvertakenAJob()) {
    const Tick suspect = jobs_.front().queued_at;
    {
      const Unlocked unlocked;
      std::this_thread::sleep_for(kLongestOvertaking);
    }
    while (HasOvertakenAJob() && jobs_.front().queued_at == suspect) {
      const Job job = std::move(*std::next(jobs_.begin()));
      jobs_.erase(std::next(jobs_.begin()));
      --threads_outside_program;
      relief_runs_a_job_ = true;
      job.run();
      relief_runs_a_job_ = false;
      ++threads_outside_program;
    }
  }
  relieving_ = false;
}

void Worker::Serve() {
  for (Spinner spinner;;) {
    bool posted = false;
    {
      const Unlocked unlocked;
      timespec until{};
      clock_gettime(CLOCK_REALTIME, &until);
      ++until.tv_sec;
      posted = spinner.Until([&] { return sem_trywait(&posted_) == 0; }) || sem_timedwait(&posted_, &until) == 0;
    }
    if (!posted && jobs_.empty()) break;
    if (!posted || jobs_.empty()) continue;
    while (relief_runs_a_job_) {
      const Unlocked unlocked;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    running_ = true;
    jobs_.front().run();
    running_ = false;
    jobs_.pop_front();
    if (jobs_.empty()) ++threads_outside_program;
  }
  thread_generation_ = 0;
}

std::function<void()> InContext(std::shared_ptr<Context> context, std::function<void()> job) {
  return [context = std::move(context), job = std::move(job)] {
    if (context->device.machine.ended) return;
    ThisThread().context = context;
    job();
  };
}

Progress ProgramWork::Run(Task& task) const {
  auto& outcome = task.parts.Get<Outcome>();
  Stream& stream = *task.stream;
  if (!std::exchange(outcome.dispatched, true)) {
    const Point before{stream.timeline, task.point.task - 1};
    Dispatch(task, [this, &outcome, before, past = stream.past, task = task.shared_from_this(),
                    machine = stream.machine().shared_from_this()] {
      if (machine->ended) return;
      if (IsHostCode()) machine->scheduler.Observe(before, past);
      const Task* outer = std::exchange(running_task, task.get());
      Status status = Status::kOk;
      ++machine->running_functions;
      {
        const Unlocked unlocked;
        status = Call(*task);
      }
      --machine->running_functions;
      running_task = outer;
      outcome.status = status;
      machine->scheduler.RunDue();
      machine->scheduler.Announce();
    });
  }
  if (!Blocks()) return {};
  if (!outcome.status) return {Progress::State::kAfterHost, {}, "a function of the program's to be run and to return"};
  // It may have waited for the host, by means that we cannot see.
  if (IsHostCode()) stream.past.tick = stream.machine().NextTick();
  Require(*outcome.status == Status::kOk, "", *outcome.status);
  return {};
}

const Task* RunningTask() { return running_task; }

}  // namespace fakenpu::device
