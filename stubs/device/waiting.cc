// The host's waits, and the proof that one cannot end.
#include <sys/stat.h>

#include <algorithm>

#include "stubs/device/machine.h"
#include "stubs/device/scheduler.h"
#include "stubs/device/spinner.h"
#include "stubs/device/worker.h"

namespace fakenpu::device {
namespace {

using namespace std::chrono_literals;

constexpr auto kBetweenProofs = 50ms;

// Zero if it cannot be known.
size_t ThreadsInProcess() {
  struct stat status {};
  return stat("/proc/self/task", &status) == 0 && status.st_nlink > 2 ? status.st_nlink - 2 : 0;
}

bool RingsSoon(const Bell& bell, uint32_t rings) {
  thread_local Spinner spinner;
  const Unlocked unlocked;
  return spinner.Until([&] { return bell.rings() != rings; });
}

Clock::time_point Earlier(Clock::time_point time, Deadline other) { return other ? std::min(time, *other) : time; }

}  // namespace

bool Scheduler::WaitFor(const std::vector<Point>& points, Deadline deadline) {
  const bool reached = Reach(points, deadline);
  for (const Point& point : points) {
    const Stream* stream = point.timeline->stream;
    if (point.done()) Observe(point, stream != nullptr ? stream->past : Past());
  }
  return reached;
}

bool Scheduler::Await(const std::function<bool()>& ready, Deadline deadline, const char* waits_for, bool from_outside) {
  return Await(ready, deadline, waits_for, from_outside, {});
}

bool Scheduler::Await(const std::function<bool()>& ready, Deadline deadline, const char* waits_for, bool from_outside,
                      const std::vector<Point>& points) {
  RunDue();
  CallFailureCallbacks();
  if (ready()) return true;
  if (const Task* own = RunningTask(); own != nullptr && !deadline) {
    const auto follows = [&](const Point& point) {
      return point.timeline == own->point.timeline && !point.done() && !own->point.done();
    };
    if (std::any_of(points.begin(), points.end(), follows)) {
      machine_.Tell(&Watcher::OnDeadlock, own, "the very function that makes this call");
    }
  }
  const auto waiter = waiters_.insert(waiters_.end(), {&ready, !deadline && !from_outside});
  const auto leave = [&](void* /*unused*/) { waiters_.erase(waiter); };
  const std::unique_ptr<void, decltype(leave)> scope(this, leave);
  for (Clock::time_point next_proof = Clock::now() + kBetweenProofs;;) {
    Bell& bell = machine_.bell();
    const uint32_t rings = bell.rings();
    RunDue();
    CallFailureCallbacks();
    if (ready()) return true;
    if (hurried_) continue;
    const Clock::time_point now = Clock::now();
    if (deadline && now >= *deadline) return false;
    if (now >= next_proof) {
      if (IsDeadlocked() && !MakeOneGiveUp()) ReportDeadlock(points, waits_for);
      next_proof = now + kBetweenProofs;
    }
    if (!points.empty() && RingsSoon(bell, rings)) continue;
    bell.Await(rings, Earlier(Earlier(next_proof, deadline), NextAlarm()));
  }
}

Deadline Scheduler::NextAlarm() const {
  Deadline next;
  for (const auto& stream : due_) {
    if (stream->tasks.empty() || stream->running || stream->halted) continue;
    if (const Deadline alarm = stream->tasks.front()->alarm) next = Earlier(*alarm, next);
  }
  return next;
}

// Every thread of the program is in a wait that only a task could end, and no task can run.
bool Scheduler::IsDeadlocked() const {
  const auto stuck = [](const Waiter& waiter) { return waiter.hopeless && !(*waiter.ready)(); };
  const auto blocked = [](const auto& entry) {
    const Stream& stream = *entry.second;
    return stream.blocked.state != Progress::State::kDone && !stream.blocked.from_outside &&
           !stream.tasks.front()->alarm;
  };
  return stepping_ == 0 && std::all_of(waiters_.begin(), waiters_.end(), stuck) &&
         std::all_of(busy_.begin(), busy_.end(), blocked) &&
         ThreadsInProcess() == waiters_.size() + OwnThreadsOutsideProgram();
}

bool Scheduler::MakeOneGiveUp() {
  const auto entry =
      std::find_if(busy_.begin(), busy_.end(), [](const auto& one) { return one.second->blocked.gives_up; });
  if (entry == busy_.end()) return false;
  entry->second->tasks.front()->in_vain = true;
  Announce();
  return true;
}

bool Scheduler::HasEndlessWait() const {
  return std::any_of(waiters_.begin(), waiters_.end(), std::mem_fn(&Waiter::hopeless));
}

void Scheduler::ReportDeadlock(const std::vector<Point>& points, const char* waits_for) {
  const auto unfinished = std::find_if_not(points.begin(), points.end(), std::mem_fn(&Point::done));
  const Stream* stream = unfinished != points.end() ? unfinished->timeline->stream : nullptr;
  for (size_t hops = busy_.size(); stream != nullptr && !stream->blocked.point.done() && hops > 0; --hops) {
    stream = stream->blocked.point.timeline->stream;
  }
  machine_.Tell(&Watcher::OnDeadlock, stream != nullptr ? stream->tasks.front().get() : nullptr,
                stream != nullptr ? stream->blocked.waits_for : waits_for);
}

bool Scheduler::Poll(const Point& point, uint64_t& polled) {
  if (point.done()) return true;
  // What the last poll asked about is run now, even if the program has queued more since.
  Hurry({point.timeline, std::min(point.task, std::exchange(polled, point.task))});
  RunDue();
  CallFailureCallbacks();
  return point.done();
}

void Scheduler::Observe(const Point& point, const Past& past) {
  const Tick tick = machine_.NextTick();
  const auto observe = [&](const Point& one) {
    if (one.timeline == nullptr) return;
    const uint64_t before = one.timeline->Observe(one.task, tick);
    if (before < one.task) machine_.Tell(&UseWatcher::OnObserved, *one.timeline, before);
  };
  observe(point);
  // Whether a task races depends on what had been observed when it was queued, so it must run before that is forgotten.
  if (point.timeline != nullptr && point.timeline->SoonForgets(OldestQueued())) {
    for (const auto& [queued_at, stream] : busy_) {
      if (!point.timeline->SoonForgets(queued_at)) break;
      Hurry(stream->End());
    }
  }
  std::for_each(past.points.begin(), past.points.end(), observe);
}

}  // namespace fakenpu::device
