#include "stubs/device/stream.h"

#include <fmt/core.h>

#include "stubs/core/journal.h"
#include "stubs/device/machine.h"

namespace fakenpu::device {

Stream& Stream::Create(Context& context) {
  Device& device = context.device;
  auto& stream = device.machine.registry.Make<Stream>(context.holdings, context.Shared<Context>(),
                                                      device.stream_ids.Take(Status::kOutOfStreams));
  stream.timeline->name = stream.Name();
  context.streams.emplace(stream.id, &stream);
  return stream;
}

Stream::Stream(std::shared_ptr<Context> context, uint32_t id) : Resource(kKind), context(std::move(context)), id(id) {
  timeline->stream = this;
}

Machine& Stream::machine() const { return context->device.machine; }

Point Stream::Enqueue(std::shared_ptr<const Work> work) {
  context->RequireNotStopped();
  if (diversion == nullptr) return Submit(std::move(work));
  std::shared_ptr<Diversion>(diversion)->Take(std::move(work));
  return {};
}

std::shared_ptr<Task> Stream::NewTask(std::shared_ptr<const Work> work, const Origin& origin) {
  auto task = std::make_shared<Task>();
  task->work = std::move(work);
  task->stream = Shared<Stream>();
  task->point = {timeline, ++timeline->queued};
  Unsettle();
  task->queued_at = task->issued_at = machine().NextTick();
  task->origin = origin;
  if (const ThreadSlot* slot = CurrentThread().slot) task->thread = slot->tid;
  return task;
}

void Stream::Unsettle() {
  if (live()) context->unsettled.try_emplace(id, this);
}

Point Stream::Submit(std::shared_ptr<const Work> work) {
  std::shared_ptr<Task> task = NewTask(std::move(work), Here());
  task->fault = TakeTaskFault();
  NoteQueued(handle());
  ThisThread().last_task = {id, static_cast<uint32_t>(task->point.task)};
  Point point = task->point;
  machine().scheduler.Submit(std::move(task));
  return point;
}

Past Stream::PastOfHead() const {
  Past result = past;
  result.Merge({0, {{timeline, timeline->done + 1}}});
  return result;
}

void Stream::Synchronize(Milliseconds timeout) {
  RequireNotCapturing();
  if (never_waited_for) return;
  const auto kept = Shared<Stream>();
  const uint64_t aborts = aborts_;
  context->RequireNotStopped();
  Scheduler& scheduler = machine().scheduler;
  Require(scheduler.WaitFor({End()}, scheduler.AfterMilliseconds(timeout)), "the stream was not finished in time",
          Status::kStreamTimeout);
  if (aborts != aborts_) Refuse(abort_status_, "the stream's tasks were dropped");
  DeliverFailure();
}

bool Stream::Query() {
  RequireNotCapturing();
  if (never_waited_for) return true;
  const auto kept = Shared<Stream>();
  const bool finished = machine().scheduler.Poll(End(), polled_);
  if (finished) machine().scheduler.Observe(End(), past);
  context->RequireNotStopped();
  return finished;
}

void Stream::DeliverFailure() {
  const Status status = std::exchange(failure, Status::kOk);
  context->RequireNotStopped();
  if (status != Status::kOk) Refuse(status, fmt::format("a task on stream {} failed", id));
}

void Stream::Abort(Status status) {
  ++aborts_;
  abort_status_ = status;
  halted = false;
  failure = Status::kOk;
  machine().scheduler.Drop(*this);
  machine().scheduler.Observe(End(), past);
}

void Stream::OnRelease() {
  if (!tasks.empty()) Abort();
  diversion.reset();
  capturing = false;
  timeline->stream = nullptr;
  past = {};
  blocked = {};
  timeline->parts.Clear();
  context->streams.erase(id);
  context->unsettled.erase(id);
  context->device.stream_ids.GiveBack(id);
}

}  // namespace fakenpu::device
