#include "stubs/device/event.h"

#include <algorithm>

#include "stubs/device/machine.h"

namespace fakenpu::device {
namespace {

class RecordWork : public Work {
 public:
  // Either may be null.
  RecordWork(std::shared_ptr<Mark> mark, std::shared_ptr<Latch> latch)
      : mark_(std::move(mark)), latch_(std::move(latch)) {}

  void OnQueued(Task& task) const override {
    if (mark_ != nullptr) mark_->point = task.point;
  }

  Progress Run(Task& task) const override {
    if (mark_ != nullptr) mark_->Reach(task);
    if (latch_ == nullptr) return {};
    std::shared_ptr<Mark>& set_by = latch_->set_by;
    // A wait from before the event was latched may be ahead of its record.
    if (set_by == nullptr || set_by->point.timeline != nullptr) set_by = std::make_shared<Mark>();
    set_by->Reach(task);
    return {};
  }

  // Otherwise one scripted failure would hang every stream behind it.
  void OnSkipped(Task& task) const override { Run(task); }

 private:
  std::shared_ptr<Mark> mark_;
  std::shared_ptr<Latch> latch_;
};

class ResetWork : public Work {
 public:
  // With no latch, it only takes its place in the stream.
  explicit ResetWork(std::shared_ptr<Latch> latch) : latch_(std::move(latch)) {}

  Progress Run(Task& /*task*/) const override {
    if (latch_ != nullptr && latch_->set_by != nullptr && latch_->set_by->reached) latch_->set_by.reset();
    return {};
  }

 private:
  std::shared_ptr<Latch> latch_;
};

class WaitWork : public Work {
 public:
  // For the latch, if there is one.
  WaitWork(std::shared_ptr<Mark> mark, std::shared_ptr<Latch> latch, std::optional<scenario::Duration> limit)
      : mark_(std::move(mark)), latch_(std::move(latch)), limit_(limit) {}

  Progress Run(Task& task) const override {
    const Mark* mark = latch_ != nullptr ? latch_->set_by.get() : mark_.get();
    if (mark != nullptr && mark->reached) return mark->Await(task);
    Require(!limit_ || !task.TimeIsUp(*limit_), "", Status::kTaskTimeout);
    if (mark == nullptr || mark->point.timeline == nullptr)
      return {Progress::State::kAfterAnyTask, {}, "an event that is never recorded"};
    return mark->Await(task);
  }

 private:
  std::shared_ptr<Mark> mark_;
  std::shared_ptr<Latch> latch_;
  std::optional<scenario::Duration> limit_;
};

}  // namespace

void Mark::Reach(const Task& task) {
  point = task.point;
  reached = true;
  past = task.stream->PastOfHead();
  time = Clock::now();
}

Progress Mark::Await(const Task& task) const {
  if (!reached) return {Progress::State::kAfterPoint, point, "an event whose record in turn waits for this stream"};
  task.stream->past.Merge(past);
  return {};
}

std::shared_ptr<const Work> RecordOf(std::shared_ptr<Mark> mark) {
  return std::make_shared<RecordWork>(std::move(mark), nullptr);
}

std::shared_ptr<const Work> WaitOn(std::shared_ptr<Mark> mark) {
  return std::make_shared<WaitWork>(std::move(mark), nullptr, std::nullopt);
}

Event& Event::Create(Device& device, Traits traits, uint32_t flags) {
  const auto id = traits.takes_id ? std::optional(device.event_ids.Take(Status::kOutOfEvents)) : std::nullopt;
  auto& event = device.machine.registry.Make<Event>(device.holdings, device, traits, flags);
  event.id_ = id;
  return event;
}

void Event::LatchIfKept(const Stream& stream) {
  if (stream.diversion != nullptr && !traits.reusable && latch_ == nullptr)
    latch_ = std::make_shared<Latch>(Latch{awaited_});
}

std::shared_ptr<const Work> Event::NextRecord(std::shared_ptr<Context> context) {
  const bool wait_came_first = awaited_ != nullptr && awaited_->point.timeline == nullptr;
  latest_ = wait_came_first ? awaited_ : std::make_shared<Mark>();
  awaited_ = std::exchange(reset_ahead_, false) ? nullptr : latest_;
  recorded_in_ = std::move(context);
  polled_ = 0;
  return std::make_shared<RecordWork>(latest_, latch_);
}

void Event::Record(Stream& stream) {
  stream.context->RequireNotStopped();
  LatchIfKept(stream);
  stream.Enqueue(stream.diversion != nullptr ? std::make_shared<RecordWork>(nullptr, latch_)
                                             : NextRecord(stream.context));
}

void Event::Reset(Stream& stream) {
  LatchIfKept(stream);
  if (traits.wait_may_come_first && awaited_ != nullptr) {
    reset_ahead_ = awaited_->point.timeline == nullptr;
    if (!reset_ahead_) awaited_.reset();
  }
  stream.Enqueue(std::make_shared<ResetWork>(latch_));
}

std::shared_ptr<const Work> Event::NextWait(std::optional<scenario::Duration> limit) {
  if (awaited_ == nullptr && latch_ == nullptr) {
    if (traits.reusable) return nullptr;
    Require(traits.wait_may_come_first, "the event has never been recorded");
    awaited_ = std::make_shared<Mark>();
  }
  return std::make_shared<WaitWork>(awaited_, latch_, limit);
}

void Event::MakeWait(Stream& stream, std::optional<scenario::Duration> limit) {
  // The runtime queues nothing for an event that is complete, so a stopped context has nothing to refuse.
  if (stream.context->IsStopped() && !traits.wait_may_come_first && awaited_ != nullptr && awaited_->reached) return;
  LatchIfKept(stream);
  std::shared_ptr<const Work> work = NextWait(limit);
  if (work == nullptr) return;
  const auto kept = Shared<Event>();
  const Point wait = stream.Enqueue(std::move(work));
  if (wait.timeline == nullptr) return;
  if (waits_.size() == waits_.capacity())
    waits_.erase(std::remove_if(waits_.begin(), waits_.end(), std::mem_fn(&Point::done)), waits_.end());
  waits_.push_back(wait);
}

void Event::ObserveLatest(const Mark& mark, const Context& context) {
  if (mark.reached) device.machine.scheduler.Observe(mark.point, mark.past);
  context.RequireNotStopped();
}

bool Event::Query() {
  if (latest_ == nullptr) return true;
  const auto [kept, mark, context] = std::tuple(Shared<Event>(), latest_, recorded_in_);
  device.machine.scheduler.Poll(mark->point, polled_);
  ObserveLatest(*mark, *context);
  return mark->reached;
}

void Event::Synchronize(Milliseconds timeout) {
  if (latest_ == nullptr) return;
  const auto [kept, mark, context] = std::tuple(Shared<Event>(), latest_, recorded_in_);
  Scheduler& scheduler = device.machine.scheduler;
  Require(scheduler.Reach({mark->point}, scheduler.AfterMilliseconds(timeout)), "the event was not reached in time",
          Status::kEventTimeout);
  ObserveLatest(*mark, *context);
}

bool Event::QueryWaits() {
  const std::vector<Point> waits = waits_;
  Scheduler& scheduler = device.machine.scheduler;
  for (const Point& wait : waits) scheduler.Hurry(wait);
  scheduler.RunDue();
  if (!std::all_of(waits.begin(), waits.end(), std::mem_fn(&Point::done))) return false;
  return scheduler.WaitFor(waits, std::nullopt);
}

Clock::time_point Event::Time() const {
  Require(latest_ != nullptr, "the event has never been recorded", Status::kInternal);
  Require(traits.timed && latest_->reached, "the event has no time stamp, or has not been reached yet",
          Status::kNoTimestamp);
  return latest_->time;
}

uint32_t Event::Id() {
  if (!id_) id_ = device.event_ids.Take(Status::kOutOfEvents);
  return *id_;
}

void Event::OnRelease() {
  if (id_) device.event_ids.GiveBack(*id_);
  latest_ = awaited_ = nullptr;
  latch_.reset();
  recorded_in_.reset();
  waits_.clear();
}

}  // namespace fakenpu::device
