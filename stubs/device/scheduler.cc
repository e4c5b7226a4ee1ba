// Running tasks. Waiting for them is in waiting.cc.
#include "stubs/device/scheduler.h"

#include <algorithm>
#include <csignal>

#include "stubs/device/machine.h"
#include "stubs/device/worker.h"

namespace fakenpu::device {
namespace {

using namespace std::chrono_literals;
using State = Progress::State;

// A launch on a full queue waits for room, as on hardware. That also bounds our memory.
constexpr size_t kQueueDepth = 2048;

// A program that polls memory instead of waiting would crawl, so each time that work falls overdue the grace halves.
constexpr scenario::Duration kLongestGrace = 100ms;
constexpr scenario::Duration kShortestGrace = 500us;
constexpr scenario::Duration kPollOfBlockedWork = 2ms;

thread_local bool in_failure_callback = false;

}  // namespace

Scheduler::Scheduler(Machine& machine, uint64_t seed) : machine_(machine), random_(seed + 1), grace_(kLongestGrace) {}

void Scheduler::Add(std::shared_ptr<Task> task) {
  const std::shared_ptr<Stream> stream = task->stream;
  if (stream->tasks.empty()) busy_.emplace(task->queued_at, stream.get());
  Task& queued = *stream->tasks.emplace_back(std::move(task));
  queued.work->OnQueued(queued);
  // A task that takes time starts at once, so that its time passes while the program does something else.
  if (machine_.config.schedule == scenario::Schedule::kEager || (queued.fault && queued.fault->delay != 0ns)) {
    Hurry(queued.point);
  }
  if (stream->tasks.size() > kQueueDepth) Hurry({stream->timeline, stream->timeline->queued - kQueueDepth});
}

void Scheduler::Submit(std::shared_ptr<Task> task) {
  const std::shared_ptr<Stream> stream = task->stream;
  Add(std::move(task));
  if (machine_.config.schedule == scenario::Schedule::kRandom) StepAtRandom();
  if (!due_.empty()) RunDue();
  if (stream->blocked.from_outside) watch_bell_.Ring();
  Announce();
  KeepWatch();
}

void Scheduler::Announce() {
  if (!waiters_.empty()) machine_.bell().Ring();
}

void Scheduler::Hurry(const Point& point) {
  if (point.done()) return;
  Stream& stream = *point.timeline->stream;
  hurried_ |= point.task > stream.due;
  stream.due = std::max(stream.due, point.task);
  if (!std::exchange(stream.listed_as_due, true)) due_.push_back(stream.Shared<Stream>());
}

Progress Scheduler::Attempt(Task& task) {
  if (task.stream->halted) return {State::kAfterHost, {}, "a stream that was stopped"};
  if (task.stream->context->IsStopped()) {
    task.work->OnSkipped(task);
    return {};
  }
  try {
    if (task.fault) {
      const TaskFault fault = *task.fault;
      if (fault.hang) return {State::kAfterHost, {}, "a task that the scenario makes hang"};
      if (fault.delay != 0ns && !task.TimeIsUp(fault.delay)) return {State::kAfterHost};
      task.fault.reset();
      if (fault.signal != 0) kill(getpid(), fault.signal);
      const auto status = static_cast<Status>(fault.status);
      if (fault.sticky && status != Status::kOk) task.stream->context->device.Break(status, *fault.sticky);
      if (status != Status::kOk) Refuse(status, "");
    }
    return task.work->Run(task);
  } catch (const Refusal& refusal) {
    Fail(task, static_cast<Status>(refusal.status));
    return {};
  }
}

void Scheduler::Fail(Task& task, Status status) {
  Stream& stream = *task.stream;
  task.work->OnSkipped(task);
  stream.has_failed = true;
  if (stream.failure == Status::kOk) stream.failure = status;
  stream.context->NoteFailure(status);
  if (failure_callbacks.empty()) return;
  untold_.push_back({status, static_cast<uint32_t>(task.point.task), stream.id, stream.context->device.logic_id,
                     task.thread, task.work, stream.context});
}

void Scheduler::Retire(Stream& stream) {
  auto entry = busy_.extract(stream.tasks.front()->queued_at);
  stream.timeline->done = stream.tasks.front()->point.task;
  stream.tasks.pop_front();
  stream.blocked = {};
  if (stream.tasks.empty()) return;
  entry.key() = stream.tasks.front()->queued_at;
  busy_.insert(std::move(entry));
}

bool Scheduler::Step(Stream& stream) {
  if (stream.running || stream.tasks.empty() || stopped_) return false;
  const std::shared_ptr<Task> task = stream.tasks.front();
  stream.past.tick = std::max(stream.past.tick, task->issued_at);
  stream.running = true;
  ++stepping_;
  Progress progress = Attempt(*task);
  --stepping_;
  stream.running = false;
  if (!task->point.done()) {  // It may have been dropped while the lock was let go.
    if (progress.state != State::kDone) {
      some_wait_for_any_task_ |= progress.state == State::kAfterAnyTask;
      stream.blocked = std::move(progress);
      return stream.blocked.advanced;
    }
    Retire(stream);
  }
  Announce();
  return true;
}

// Runs the stream's due tasks, and those that they wait for.
bool Scheduler::Advance(Stream& first) {
  bool progressed = false;
  std::vector<Point> behind;
  for (Point goal{first.timeline, first.due};;) {
    if (goal.done()) {
      if (behind.empty()) return progressed;
      goal = std::move(behind.back());
      behind.pop_back();
      continue;
    }
    const auto stream = goal.timeline->stream->Shared<Stream>();
    if (Step(*stream)) {
      progressed = true;
      // A task that waits for a value must get to see each one.
      if (some_wait_for_any_task_) return true;
    } else if (stream->blocked.state == State::kAfterPoint && !stream->blocked.point.done() &&
               behind.size() < busy_.size()) {
      Hurry(stream->blocked.point);
      behind.push_back(std::exchange(goal, stream->blocked.point));
    } else {
      return progressed;
    }
  }
}

bool Scheduler::StepAnyStream() {
  for (auto entry = busy_.begin(); entry != busy_.end();) {
    const Tick tick = entry->first;
    if (Step(*entry->second->Shared<Stream>())) return true;
    entry = busy_.upper_bound(tick);
  }
  return false;
}

void Scheduler::StepAtRandom() {
  while (!busy_.empty() && random_() % 2 == 0) {
    const Tick oldest = busy_.begin()->first;
    Step(*busy_.lower_bound(oldest + random_() % (busy_.rbegin()->first - oldest + 1))->second->Shared<Stream>());
  }
}

void Scheduler::RunDue() {
  for (bool progressed = true; progressed;) {
    progressed = some_wait_for_any_task_ = hurried_ = false;
    // By index, since other threads may change the list whenever a task lets go of the lock.
    for (size_t index = 0; index < due_.size(); ++index) progressed |= Advance(*std::shared_ptr<Stream>(due_[index]));
    const auto finished = [](const std::shared_ptr<Stream>& stream) {
      stream->listed_as_due = stream->timeline->done < stream->due;
      return !stream->listed_as_due;
    };
    due_.erase(std::remove_if(due_.begin(), due_.end(), finished), due_.end());
    if (!progressed && some_wait_for_any_task_) progressed = StepAnyStream();
    if (due_.empty()) break;
    progressed |= hurried_;
  }
  if (!untold_.empty()) KeepWatch();
}

void Scheduler::CallFailureCallbacks() {
  while (!untold_.empty() && !in_failure_callback) {
    const TaskFailure failure = std::move(untold_.front());
    untold_.pop_front();
    const auto callbacks = failure_callbacks;
    ++telling_;
    in_failure_callback = true;
    // Our own thread has no context, and the callback may need one to read the task's arguments.
    const bool borrows = ThisThread().context == nullptr;
    if (borrows) ThisThread().context = failure.context;
    {
      const Unlocked unlocked;
      for (const auto& [name, callback] : callbacks) callback(failure);
    }
    if (borrows) ThisThread().context.reset();
    in_failure_callback = false;
    --telling_;
    Announce();
  }
}

bool Scheduler::Reach(const std::vector<Point>& points, Deadline deadline) {
  if (machine_.config.schedule == scenario::Schedule::kRandom) StepAtRandom();
  hurried_ = false;
  for (const Point& point : points) Hurry(point);
  if (hurried_) grace_ = kLongestGrace;
  const auto reached = [&] {
    return ((telling_ == 0 && untold_.empty()) || in_failure_callback) &&
           std::all_of(points.begin(), points.end(), std::mem_fn(&Point::done));
  };
  return Await(reached, deadline, "", false, points);
}

void Scheduler::Drop(Stream& stream) {
  const auto kept = stream.Shared<Stream>();
  while (!stream.tasks.empty()) {
    stream.tasks.front()->work->OnSkipped(*stream.tasks.front());
    Retire(stream);
  }
  Announce();
}

Past Scheduler::Everything() const {
  Past past{machine_.NextTick(), {}};
  for (const Stream* stream : machine_.Streams()) past.points.push_back({stream->timeline, stream->timeline->done});
  past.Sort();
  return past;
}

Clock::time_point Scheduler::After(scenario::Duration time) const {
  constexpr double kLongest = 1e18;
  return Clock::now() + scenario::Duration(static_cast<int64_t>(
                            std::min(kLongest, static_cast<double>(time.count()) * machine_.config.time_scale)));
}

Deadline Scheduler::AfterMilliseconds(Milliseconds time) const {
  return time < 0 ? Deadline() : After(std::chrono::milliseconds(time));
}

bool Scheduler::DependsOnOthers() const {
  return std::any_of(due_.begin(), due_.end(), [](const auto& stream) { return stream->blocked.from_outside; });
}

void Scheduler::KeepWatch() {
  if (watching_ || (busy_.empty() && untold_.empty()) || stopped_) return;
  watching_ = true;
  StartOwnThread([machine = machine_.shared_from_this()] { machine->scheduler.RunOverdueWork(); });
}

// The thread that runs what nobody waits for. It ends when there has been no work for a whole grace period.
void Scheduler::RunOverdueWork() {
  while (!stopped_) {
    const Tick queued_before = machine_.NextTick();
    const Clock::time_point overdue = Clock::now() + grace_;
    while (Clock::now() < overdue && !stopped_) {
      // Woken by other processes, but not by changes in this one, which would cost every call a system call.
      Bell& bell = waiters_.empty() && DependsOnOthers() ? machine_.bell() : watch_bell_;
      const uint32_t rings = bell.rings();
      if (!due_.empty()) RunDue();
      CallFailureCallbacks();
      const Clock::time_point wake =
          due_.empty() || !waiters_.empty() ? overdue : std::min(overdue, Clock::now() + kPollOfBlockedWork);
      bell.Await(rings, wake);
    }
    if (busy_.empty() && untold_.empty() && grace_ == kLongestGrace) break;
    bool neglected = false;
    for (const auto& [tick, stream] : busy_) {
      if (tick > queued_before) break;
      const auto late = std::partition_point(stream->tasks.begin(), stream->tasks.end(),
                                             [&](const auto& task) { return task->queued_at < queued_before; });
      neglected |= (*std::prev(late))->point.task > stream->due;
      Hurry((*std::prev(late))->point);
    }
    if (neglected) grace_ = std::max(kShortestGrace, grace_ / 2);
    if (busy_.empty()) grace_ = std::min(kLongestGrace, grace_ + grace_ / 4);
    RunDue();
  }
  watching_ = false;
}

void Scheduler::OnFork() {
  watching_ = false;
  telling_ = stepping_ = 0;
  waiters_.clear();
  untold_.clear();
  for (Stream* stream : machine_.Streams()) {
    stream->running = false;
    stream->timeline->parts.Clear();
    stream->timeline->Unshare();
    Drop(*stream);
    stream->timeline->Observe(stream->timeline->queued, machine_.NextTick());
  }
}

void Scheduler::Stop() {
  stopped_ = true;
  due_.clear();
}

}  // namespace fakenpu::device
