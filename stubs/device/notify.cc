#include "stubs/device/notify.h"

#include "stubs/device/machine.h"

namespace fakenpu::device {

class Notify::RecordWork : public Work {
 public:
  explicit RecordWork(std::shared_ptr<Notify> notify) : notify_(std::move(notify)) {}

  void OnQueued(Task& task) const override { task.Use(*notify_); }

  Progress Run(Task& task) const override {
    std::deque<Past>& signals = notify_->signals_;
    auto wait = notify_->waits_.begin();
    size_t claimed = 0;
    for (; claimed < signals.size() && wait != notify_->waits_.end() && *wait < task.queued_at; ++wait) ++claimed;
    if (claimed == signals.size()) signals.emplace_back();
    signals.back().Merge(task.stream->PastOfHead());
    return {};
  }

 private:
  std::shared_ptr<Notify> notify_;
};

class Notify::WaitWork : public Work {
 public:
  WaitWork(std::shared_ptr<Notify> notify, std::optional<scenario::Duration> limit)
      : notify_(std::move(notify)), limit_(limit) {}

  void OnQueued(Task& task) const override {
    task.Use(*notify_);
    notify_->waits_.insert(task.queued_at);
  }

  Progress Run(Task& task) const override {
    if (notify_->signals_.empty()) {
      Require(!limit_ || !task.TimeIsUp(*limit_), "", Status::kTaskTimeout);
      return {Progress::State::kAfterAnyTask, {}, "a notify that nothing can record"};
    }
    task.stream->past.Merge(notify_->signals_.front());
    notify_->signals_.pop_front();
    notify_->waits_.erase(task.queued_at);
    return {};
  }

  void OnSkipped(Task& task) const override { notify_->waits_.erase(task.queued_at); }

 private:
  std::shared_ptr<Notify> notify_;
  std::optional<scenario::Duration> limit_;
};

Notify& Notify::Create(Device& device) {
  return device.machine.registry.Make<Notify>(device.holdings, device, device.notify_ids.Take(Status::kOutOfNotifies));
}

void Notify::Record(Stream& stream) { stream.Enqueue(std::make_shared<RecordWork>(Shared<Notify>())); }

void Notify::WaitAndReset(Stream& stream, std::optional<scenario::Duration> limit) {
  stream.Enqueue(std::make_shared<WaitWork>(Shared<Notify>(), limit));
}

void Notify::OnRelease() { device.notify_ids.GiveBack(id); }

}  // namespace fakenpu::device
