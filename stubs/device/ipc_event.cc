#include "stubs/device/ipc_event.h"

#include "stubs/device/machine.h"
#include "stubs/device/sharing.h"

namespace fakenpu::device {
namespace {

// Records are numbered from 1, in whichever process they are queued.
struct State {
  std::atomic<uint64_t> records;
  std::array<std::atomic<uint64_t>, 256> reached;
  SharedPast past;  // Of all that have been reached.

  bool HasReached(uint64_t record) const { return reached[record % reached.size()] >= record; }
};

State& StateIn(Segment& segment) { return *reinterpret_cast<State*>(segment.data()); }

Past PastIn(Machine& machine, Segment& segment) {
  const auto lock = machine.commons().Lock();
  return StateIn(segment).past.Read(machine);
}

class RecordWork : public Work {
 public:
  RecordWork(std::shared_ptr<Segment> state, uint64_t record) : state_(std::move(state)), record_(record) {}

  // We cannot know when another process waits for it.
  void OnQueued(Task& task) const override { task.stream->machine().scheduler.Hurry(task.point); }

  Progress Run(Task& task) const override {
    Machine& machine = task.stream->machine();
    const auto lock = machine.commons().Lock();
    State& state = StateIn(*state_);
    state.past.Merge(machine, task.stream->PastOfHead());
    if (!state.HasReached(record_)) state.reached[record_ % state.reached.size()] = record_;
    machine.commons().RingOthers();
    return {};
  }

  void OnSkipped(Task& task) const override { Run(task); }

 private:
  std::shared_ptr<Segment> state_;
  uint64_t record_;
};

class WaitWork : public Work {
 public:
  WaitWork(std::shared_ptr<Segment> state, std::optional<scenario::Duration> limit)
      : state_(std::move(state)), record_(StateIn(*state_).records), limit_(limit) {}

  Progress Run(Task& task) const override {
    if (!StateIn(*state_).HasReached(record_)) {
      Require(!limit_ || !task.TimeIsUp(*limit_), "", Status::kTaskTimeout);
      return {Progress::State::kAfterHost, {}, "an event of another process", true};
    }
    task.stream->past.Merge(PastIn(task.stream->machine(), *state_));
    return {};
  }

 private:
  std::shared_ptr<Segment> state_;
  uint64_t record_;
  std::optional<scenario::Duration> limit_;
};

}  // namespace

IpcEvent& IpcEvent::Create(Device& device, uint32_t flags) {
  return device.machine.registry.Make<IpcEvent>(device.holdings, device, flags,
                                                device.machine.commons().NewSegment(sizeof(State)));
}

IpcEvent& IpcEvent::Open(Device& device, uint32_t flags, std::string_view name) {
  return device.machine.registry.Make<IpcEvent>(device.holdings, device, flags,
                                                Import(device.machine, name, kKind).second);
}

IpcEvent::IpcEvent(Device& device, uint32_t flags, std::shared_ptr<Segment> state)
    : Event(device, {/*reusable=*/true, /*streams_can_wait=*/true, /*wait_may_come_first=*/false, /*timed=*/false},
            flags),
      state_(std::move(state)) {}

std::string IpcEvent::ExportedName() {
  if (export_ == nullptr)
    export_ = std::make_unique<Export>(device.machine, Exported{kKind, state_->id(), 0, sizeof(State)}, true);
  return export_->name();
}

void IpcEvent::Record(Stream& stream) {
  stream.context->RequireNotStopped();
  stream.Enqueue(std::make_shared<RecordWork>(state_, ++StateIn(*state_).records));
}

void IpcEvent::MakeWait(Stream& stream, std::optional<scenario::Duration> limit) {
  stream.Enqueue(std::make_shared<WaitWork>(state_, limit));
}

bool IpcEvent::recorded() const { return StateIn(*state_).records != 0; }

bool IpcEvent::Query() {
  const State& state = StateIn(*state_);
  if (!state.HasReached(state.records)) return false;
  device.machine.scheduler.Observe({}, PastIn(device.machine, *state_));
  return true;
}

void IpcEvent::Synchronize(Milliseconds timeout) {
  Machine& machine = device.machine;
  const std::shared_ptr<Segment> state = state_;
  const uint64_t record = StateIn(*state).records;
  const auto reached = [&] { return StateIn(*state).HasReached(record); };
  Require(machine.scheduler.Await(reached, machine.scheduler.AfterMilliseconds(timeout), "", true),
          "the event was not reached in time", Status::kEventTimeout);
  machine.scheduler.Observe({}, PastIn(machine, *state));
}

void IpcEvent::OnRelease() {
  export_.reset();
  state_.reset();
  Event::OnRelease();
}

}  // namespace fakenpu::device
