#include "stubs/device/notify.h"

#include <deque>
#include <set>

#include "stubs/device/machine.h"
#include "stubs/device/sharing.h"

namespace fakenpu::device {

// Hardware has one bit. But there a wait takes its signal at once, where we may run it late; so a record does not merge
// with an earlier one that a wait, queued before it, has yet to take.
class Notify::Flag {
 public:
  explicit Flag(Machine& machine, std::shared_ptr<Segment> segment = nullptr)
      : machine_(machine), segment_(std::move(segment)) {}

  bool shared() const { return segment_ != nullptr; }

  Segment& Share() {
    if (shared()) return *segment_;
    segment_ = machine_.commons().NewSegment(sizeof(Shared));
    const auto lock = machine_.commons().Lock();
    for (const Past& signal : signals_) State().past.Merge(machine_, signal);
    State().signals = signals_.size();
    State().waits = waits_.size();
    return *segment_;
  }

  void ExpectWait(Tick queued_at) {
    waits_.insert(queued_at);
    if (shared()) ++State().waits;
  }

  void ForgetWait(Tick queued_at) {
    if (waits_.erase(queued_at) != 0 && shared()) --State().waits;
  }

  void Raise(const Past& past, Tick queued_at) {
    if (shared()) {
      const auto lock = machine_.commons().Lock();
      State().past.Merge(machine_, past);
      if (State().signals <= State().waits) ++State().signals;
      machine_.commons().RingOthers();
      return;
    }
    size_t claimed = 0;
    for (auto wait = waits_.begin(); claimed < signals_.size() && wait != waits_.end() && *wait < queued_at; ++wait)
      ++claimed;
    if (claimed == signals_.size()) signals_.emplace_back();
    signals_.back().Merge(past);
  }

  // Clears it, and adds what came before its raising to `past`. False if it is not raised.
  bool Take(Past& past) {
    if (shared()) {
      const auto lock = machine_.commons().Lock();
      if (State().signals == 0) return false;
      --State().signals;
      past.Merge(State().past.Read(machine_));
      return true;
    }
    if (signals_.empty()) return false;
    past.Merge(signals_.front());
    signals_.pop_front();
    return true;
  }

 private:
  struct Shared {
    uint64_t signals;
    std::atomic<uint64_t> waits;
    SharedPast past;
  };

  Shared& State() const { return *reinterpret_cast<Shared*>(segment_->data()); }

  Machine& machine_;
  std::shared_ptr<Segment> segment_;
  std::deque<Past> signals_;
  std::set<Tick> waits_;
};

namespace {

class NotifyWork : public Work {
 public:
  NotifyWork(Notify& notify, std::shared_ptr<Notify::Flag> flag)
      : notify_(notify.Shared<Notify>()), flag_(std::move(flag)) {}

  void OnQueued(Task& task) const override {
    task.Use(*notify_);
    // We cannot know when another process waits for it.
    if (flag_->shared()) task.stream->machine().scheduler.Hurry(task.point);
  }

 protected:
  std::shared_ptr<Notify> notify_;
  std::shared_ptr<Notify::Flag> flag_;
};

class RecordWork : public NotifyWork {
 public:
  using NotifyWork::NotifyWork;

  Progress Run(Task& task) const override {
    flag_->Raise(task.stream->PastOfHead(), task.queued_at);
    return {};
  }
};

class WaitWork : public NotifyWork {
 public:
  WaitWork(Notify& notify, std::shared_ptr<Notify::Flag> flag, std::optional<scenario::Duration> limit)
      : NotifyWork(notify, std::move(flag)), limit_(limit) {}

  void OnQueued(Task& task) const override {
    NotifyWork::OnQueued(task);
    flag_->ExpectWait(task.queued_at);
  }

  Progress Run(Task& task) const override {
    if (!flag_->Take(task.stream->past)) {
      Require(!limit_ || !task.TimeIsUp(*limit_), "", Status::kTaskTimeout);
      return {Progress::State::kAfterAnyTask, {}, "a notify that nothing can record", flag_->shared()};
    }
    flag_->ForgetWait(task.queued_at);
    return {};
  }

  void OnSkipped(Task& task) const override { flag_->ForgetWait(task.queued_at); }

 private:
  std::optional<scenario::Duration> limit_;
};

Notify& Make(Device& device, std::shared_ptr<Segment> segment) {
  return device.machine.registry.Make<Notify>(device.holdings, device, device.notify_ids.Take(Status::kOutOfNotifies),
                                              std::make_shared<Notify::Flag>(device.machine, std::move(segment)));
}

}  // namespace

Notify& Notify::Create(Device& device) { return Make(device, nullptr); }

Notify& Notify::Open(Device& device, std::string_view name) {
  return Make(device, Import(device.machine, name, kKind).second);
}

void Notify::Record(Stream& stream) { stream.Enqueue(std::make_shared<RecordWork>(*this, flag_)); }

void Notify::WaitAndReset(Stream& stream, std::optional<scenario::Duration> limit) {
  stream.Enqueue(std::make_shared<WaitWork>(*this, flag_, limit));
}

void Notify::Reset() {
  for (Past ignored; flag_->Take(ignored);) continue;
}

std::string Notify::ExportedName(bool open_to_all) {
  const Segment& segment = flag_->Share();
  if (export_ == nullptr)
    export_ = std::make_unique<Export>(device.machine, Exported{kKind, segment.id(), 0, segment.size()}, open_to_all);
  return export_->name();
}

void Notify::OnRelease() {
  device.notify_ids.GiveBack(id);
  export_.reset();
  flag_.reset();
}

}  // namespace fakenpu::device
