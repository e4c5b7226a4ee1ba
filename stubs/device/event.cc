#include "stubs/device/event.h"

#include <algorithm>

#include "stubs/device/machine.h"

namespace fakenpu::device {
namespace {

class RecordWork : public Work {
 public:
  // With no mark, it only takes its place in the stream, as a reset does.
  explicit RecordWork(std::shared_ptr<Mark> mark) : mark_(std::move(mark)) {}

  void OnQueued(Task& task) const override {
    if (mark_ != nullptr) mark_->point = task.point;
  }

  Progress Run(Task& task) const override {
    if (mark_ == nullptr) return {};
    mark_->reached = true;
    mark_->past = task.stream->PastOfHead();
    mark_->time = Clock::now();
    return {};
  }

  // Otherwise one scripted failure would hang every stream behind it.
  void OnSkipped(Task& task) const override { Run(task); }

 private:
  std::shared_ptr<Mark> mark_;
};

class WaitWork : public Work {
 public:
  WaitWork(std::shared_ptr<Mark> mark, std::optional<scenario::Duration> limit)
      : mark_(std::move(mark)), limit_(limit) {}

  Progress Run(Task& task) const override {
    if (mark_->reached) {
      task.stream->past.Merge(mark_->past);
      return {};
    }
    Require(!limit_ || !task.TimeIsUp(*limit_), "", Status::kTaskTimeout);
    if (mark_->point.timeline == nullptr) return {Progress::State::kAfterHost, {}, "an event that is never recorded"};
    return {Progress::State::kAfterPoint, mark_->point, "an event whose record in turn waits for this stream"};
  }

 private:
  std::shared_ptr<Mark> mark_;
  std::optional<scenario::Duration> limit_;
};

}  // namespace

Event& Event::Create(Device& device, Traits traits, uint32_t flags) {
  const auto id = traits.takes_id ? std::optional(device.event_ids.Take(Status::kOutOfEvents)) : std::nullopt;
  auto& event = device.machine.registry.Make<Event>(device.holdings, device, traits, flags);
  event.id_ = id;
  return event;
}

void Event::Record(Stream& stream) {
  stream.context->RequireNotStopped();
  const bool wait_came_first = awaited_ != nullptr && awaited_->point.timeline == nullptr;
  latest_ = awaited_ = wait_came_first ? awaited_ : std::make_shared<Mark>();
  recorded_in_ = stream.context;
  polled_ = 0;
  stream.Enqueue(std::make_shared<RecordWork>(latest_));
}

void Event::Reset(Stream& stream) {
  Require(traits.streams_can_wait && !traits.reusable, "this kind of event cannot be reset", Status::kNotSupported);
  if (traits.wait_may_come_first && awaited_ == latest_) awaited_.reset();
  stream.Enqueue(std::make_shared<RecordWork>(nullptr));
}

void Event::MakeWait(Stream& stream, std::optional<scenario::Duration> limit) {
  if (awaited_ == nullptr) {
    if (traits.reusable) return;
    Require(traits.wait_may_come_first, "the event has never been recorded");
    awaited_ = std::make_shared<Mark>();
  }
  const auto kept = Shared<Event>();
  const Point wait = stream.Enqueue(std::make_shared<WaitWork>(awaited_, limit));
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
  recorded_in_.reset();
  waits_.clear();
}

}  // namespace fakenpu::device
