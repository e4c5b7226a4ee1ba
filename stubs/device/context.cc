#include "stubs/device/context.h"

#include <fmt/core.h>

#include "stubs/device/machine.h"

namespace fakenpu::device {

Context& Context::Create(Device& device) {
  Require(device.stream_ids.available() != 0, "there is no stream left for the context", Status::kOutOfStreams);
  WatchForCrashes();
  device.machine.NoteStart();
  auto& context = device.machine.registry.Make<Context>(device.contexts, device);
  context.default_stream = &Stream::Create(context);
  context.default_stream->runtime_owned = true;
  return context;
}

void Context::Destroy() {
  const auto kept = Shared<Context>();
  device.machine.scheduler.WaitFor(Ends(), std::nullopt);
  device.machine.registry.ReleaseAll(holdings, device.broken() ? ""
                                               : runtime_owned ? "its device was reset"
                                                               : "its context was destroyed");
  device.machine.registry.Release(*this);
  device.CloseIfUnused();
}

void Context::OnRelease() {
  device.machine.registry.ReleaseAll(holdings, "");
  default_stream = nullptr;
  if (device.default_context == this) device.default_context = nullptr;
}

std::vector<Point> Context::Ends() const {
  std::vector<Point> ends;
  for (const auto& [id, stream] : unsettled) {
    const Point end = stream->End();
    if (!stream->never_waited_for && !(end.done() && end.observed())) ends.push_back(end);
  }
  return ends;
}

void Context::Synchronize(Milliseconds timeout) {
  const auto kept = Shared<Context>();
  for (const auto& [id, stream] : unsettled) {
    if (!stream->never_waited_for) stream->RequireNotCapturing();
  }
  RequireNotStopped();
  Scheduler& scheduler = device.machine.scheduler;
  Require(scheduler.WaitFor(Ends(), scheduler.AfterMilliseconds(timeout)),
          "the device's streams were not finished in time", Status::kStreamTimeout);
  Status first = Status::kOk;
  for (auto entry = unsettled.begin(); entry != unsettled.end();) {
    Stream& stream = *entry->second;
    const Status status = std::exchange(stream.failure, Status::kOk);
    if (first == Status::kOk) first = status;
    const bool settled = stream.tasks.empty() && !stream.capturing && stream.End().observed();
    entry = settled ? unsettled.erase(entry) : std::next(entry);
  }
  RequireNotStopped();
  Require(first == Status::kOk, "a task failed", first);
}

bool Context::IsStopped() const { return failure_ != Status::kOk || device.broken(); }

void Context::RequireNotStopped() const {
  device.RequireWorking();
  if (failure_ == Status::kOk) return;
  CountWorkAsOver();
  Refuse(failure_, "a task has failed, and the context is in stop-on-failure mode");
}

void Context::CountWorkAsOver() const {
  for (const auto& [id, stream] : streams) device.machine.scheduler.Observe(stream->End(), {});
}

void Context::NoteFailure(Status status) {
  if (stops_on_failure && failure_ == Status::kOk) failure_ = status;
}

Device::Device(Machine& machine, uint32_t user_id, uint32_t logic_id, uint32_t physical_id)
    : machine(machine),
      user_id(user_id),
      logic_id(logic_id),
      physical_id(physical_id),
      memory(machine.config.memory.value_or(machine.soc.memory), &machine, logic_id),
      stream_ids(machine.config.stream_limit.value_or(machine.soc.traits.stream_limit),
                 machine.soc.traits.control_stream ? 1 : 0),
      event_ids(machine.config.event_limit.value_or(machine.soc.traits.event_limit)),
      notify_ids(machine.config.notify_limit.value_or(machine.soc.traits.notify_limit)) {}

Context& Device::Select() {
  if (default_context == nullptr) {
    default_context = &Context::Create(*this);
    default_context->runtime_owned = true;
  }
  ++uses_;
  return *default_context;
}

void Device::Reset(bool force) {
  Require(uses_ != 0, "the device is not set", Status::kNothingToRelease);
  uses_ = force ? 0 : uses_ - 1;
  if (uses_ != 0) return;
  // Out of reach before the wait, so that a thread that selects the device meanwhile gets a new one.
  Context& context = *std::exchange(default_context, nullptr);
  if (force) {
    for (const auto& [id, stream] : context.streams) stream->Abort();
  }
  context.Destroy();
  if (breakage_ &&
      (breakage_->cure == scenario::Cure::kReset || (force && breakage_->cure == scenario::Cure::kForceReset))) {
    breakage_.reset();
  }
}

void Device::Break(Status status, scenario::Cure cure) {
  if (!breakage_ || breakage_->cure < cure) breakage_ = {status, cure};
  machine.scheduler.Announce();
}

void Device::RequireWorking() const {
  if (!breakage_) return;
  for (const auto& context : contexts) static_cast<const Context&>(*context).CountWorkAsOver();
  Refuse(breakage_->status, fmt::format("device {} is broken", user_id));
}

void Device::CloseIfUnused() {
  if (!contexts.empty()) return;
  // What the program could not release, it has not leaked.
  machine.registry.ReleaseAll(holdings, broken() ? "" : "its device was reset");
  parts.Clear();
}

}  // namespace fakenpu::device
