// Events.
#include "stubs/device/event.h"

#include "stubs/device/capture.h"
#include "stubs/device/ipc_event.h"
#include "stubs/rt/event.h"
#include "stubs/rt/graph.h"

namespace fakenpu::model {
namespace {

constexpr uint64_t kCombinableFlags = RT_EVENT_DDSYNC_NS | RT_EVENT_STREAM_MARK | RT_EVENT_DDSYNC | RT_EVENT_TIME_LINE;

// The context in which an event was made answers for it, even if the event has never been recorded.
struct Maker {
  std::weak_ptr<Context> context;
};

void RequireMakerNotStopped(Event& event) {
  const std::shared_ptr<Context> context = event.parts.Get<Maker>().context.lock();
  if (context != nullptr && context->live()) context->RequireNotStopped();
}

rtError_t CreateEvent(rtEvent_t* handle, uint64_t flags, bool reusable) {
  Need(handle);
  const bool alone = reusable ? flags == RT_EVENT_IPC : flags == RT_EVENT_MC2 || flags == RT_EVENT_EXTERNAL;
  Require(alone || (flags != 0 && (flags & ~kCombinableFlags) == 0), "an event cannot have these flags");
  if (flags == RT_EVENT_IPC) {
    *handle = IpcEvent::Create(CurrentDevice(), flags).handle();
    return RT_ERROR_NONE;
  }
  Event::Traits traits;
  traits.reusable = reusable;
  traits.streams_can_wait = (flags & (RT_EVENT_DDSYNC | RT_EVENT_DDSYNC_NS | RT_EVENT_EXTERNAL)) != 0;
  traits.wait_may_come_first = !reusable && (flags & (RT_EVENT_DDSYNC_NS | RT_EVENT_EXTERNAL)) != 0;
  traits.timed = (flags & RT_EVENT_TIME_LINE) != 0;
  traits.takes_id = traits.wait_may_come_first || flags == RT_EVENT_MC2;
  Context& context = CurrentContext();
  Event& event = Event::Create(context.device, traits, flags);
  event.parts.Get<Maker>().context = context.Shared<Context>();
  *handle = event.handle();
  return RT_ERROR_NONE;
}

Event& HostEvent(rtEvent_t handle) {
  auto& event = Get<Event>(handle);
  Require(event.flags != RT_EVENT_MC2, "the event is for the device's use only");
  return event;
}

// The older calls are not for events that need no reset.
Event& ResettableEvent(rtEvent_t handle) {
  auto& event = Get<Event>(handle);
  Require(!event.traits.reusable, "this call is not for events that need no reset", Status::kNotSupported);
  return event;
}

// For the host's questions about an event's record.
Event& Queryable(Event& event) {
  Require(event.flags != RT_EVENT_EXTERNAL, "the host cannot ask about an external event", Status::kNotSupported);
  Require(!IsCaptured(event), "the event was recorded in a capture", Status::kEventCaptured);
  return event;
}

// An event is recorded always with the external flag or never, and likewise waited for.
struct ExternalUse {
  std::optional<bool> record;
  std::optional<bool> wait;
};

// Set while an event's latest record is a step of a built model.
struct ModelRecord {
  std::optional<std::weak_ptr<Stream>> stream;
};

// Most events never meet a model, and are spared the part.
void NoteRecord(Event& event, Stream& stream) {
  if (IsBound(stream)) {
    event.parts.Get<ModelRecord>().stream = stream.Shared<Stream>();
  } else if (auto* record = event.parts.Find<ModelRecord>()) {
    record->stream.reset();
  }
}

// A model that only waits for the event, or resets it, does not keep the host from waiting too.
void RequireNoModelRecord(const Event& event) {
  const auto* record = event.parts.Find<ModelRecord>();
  if (record == nullptr || !record->stream) return;
  const std::shared_ptr<Stream> stream = record->stream->lock();
  Require(stream == nullptr || !stream->live() || !IsBound(*stream), "the event was last recorded in a model");
  NotModelled("an event that was last recorded on a stream that has since left its model");
}

Stream& StreamFor(Event& event, rtStream_t handle) {
  const Stream& stream = AnyStream(handle);
  Require(event.flags != RT_EVENT_IPC || !stream.capturing, "an IPC event cannot be captured", Status::kNotSupported);
  Require(!IsBound(stream) || (!event.traits.reusable && event.flags != RT_EVENT_DEFAULT),
          "this kind of event cannot be used in a built model", Status::kNotSupported);
  return OwnStream(handle);
}

void RequireSameUse(const Event& event, std::optional<bool>& so_far, bool external) {
  Require(!external || (event.traits.reusable && event.flags == RT_EVENT_DDSYNC_NS),
          "this kind of event cannot take the external flag", Status::kNotSupported);
  Require(so_far.value_or(external) == external, "the event was used with the other flag before");
  so_far = external;
}

// Whether a capture must take the event's use for an edge of its graph.
bool IsForCapture(const Event& event, const Stream& stream) {
  if (!stream.capturing || event.flags == RT_EVENT_EXTERNAL) return false;
  Require(event.traits.reusable, "only events that need no reset can be captured", Status::kNotSupported);
  return true;
}

}  // namespace

rtError_t RecordEvent(rtEvent_t event, rtStream_t stream, bool external) {
  Event& own = HostEvent(event);
  RequireSameUse(own, own.parts.Get<ExternalUse>().record, external);
  Stream& on = StreamFor(own, stream);
  if (external) {
    CaptureExternalRecord(own, on);
  } else if (!IsForCapture(own, on)) {
    NoteRecord(own, on);
    own.Record(on);
  } else if (own.traits.streams_can_wait) {
    CaptureRecord(own, on);
  }
  return RT_ERROR_NONE;
}

rtError_t WaitForEvent(rtStream_t stream, rtEvent_t event, uint32_t timeout, bool external) {
  Event& own = HostEvent(event);
  if (!own.traits.streams_can_wait) return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
  RequireSameUse(own, own.parts.Get<ExternalUse>().wait, external);
  Stream& on = StreamFor(own, stream);
  if (external) {
    CaptureExternalWait(own, on);
  } else if (IsCaptured(own)) {
    RequireCapturable(on, Status::kCaptureImplicit);
    CaptureWait(own, on);
  } else {
    Require(!IsForCapture(own, on) || !own.recorded(), "the event was recorded outside the capture",
            Status::kCaptureDependency);
    own.MakeWait(on, timeout != UINT32_MAX ? SecondsOrNone(timeout) : on.machine().parts.Get<WaitLimit>().time);
  }
  return RT_ERROR_NONE;
}

rtError_t rtEventCreate(rtEvent_t* evt) { return CreateEvent(evt, RT_EVENT_DEFAULT, false); }
rtError_t rtEventCreateWithFlag(rtEvent_t* evt, uint32_t flag) { return CreateEvent(evt, flag, false); }
rtError_t rtEventCreateExWithFlag(rtEvent_t* evt, uint32_t flag) { return CreateEvent(evt, flag, true); }
rtError_t rtsEventCreate(rtEvent_t* evt, uint64_t flag) {
  return CreateEvent(evt, flag == RT_EVENT_FLAG_DEFAULT ? RT_EVENT_DEFAULT : flag, false);
}
rtError_t rtsEventCreateEx(rtEvent_t* evt, uint64_t flag) {
  return CreateEvent(evt, flag == RT_EVENT_FLAG_DEFAULT ? RT_EVENT_DEFAULT : flag, true);
}

rtError_t rtEventDestroy(rtEvent_t evt) {
  Release(Get<Event>(evt));
  return RT_ERROR_NONE;
}
rtError_t rtsEventDestroy(rtEvent_t evt) { return model::rtEventDestroy(evt); }

rtError_t rtEventRecord(rtEvent_t evt, rtStream_t stm) { return RecordEvent(evt, stm, false); }
rtError_t rtsEventRecord(rtEvent_t evt, rtStream_t stm) { return model::rtEventRecord(evt, stm); }

rtError_t rtEventReset(rtEvent_t evt, rtStream_t stm) {
  constexpr const char* kCannotBeReset = "this kind of event cannot be reset";
  Event& event = HostEvent(evt);
  if (stm != nullptr) Get<Stream>(stm);
  Require(event.traits.streams_can_wait && event.flags != RT_EVENT_IPC, kCannotBeReset, Status::kNotSupported);
  CurrentContext();
  Require(!event.traits.reusable, kCannotBeReset, Status::kNotSupported);
  Stream& stream = StreamFor(event, stm);
  Require(!IsForCapture(event, stream), kCannotBeReset, Status::kNotSupported);
  event.Reset(stream);
  return RT_ERROR_NONE;
}
rtError_t rtsEventReset(rtEvent_t evt, rtStream_t stm) { return model::rtEventReset(evt, stm); }

rtError_t rtStreamWaitEventWithTimeout(rtStream_t stm, rtEvent_t evt, uint32_t timeout) {
  return WaitForEvent(stm, evt, timeout, false);
}
rtError_t rtStreamWaitEvent(rtStream_t stm, rtEvent_t evt) {
  return model::rtStreamWaitEventWithTimeout(stm, evt, UINT32_MAX);
}
rtError_t rtsEventWait(rtStream_t stream, rtEvent_t evt, uint32_t timeout) {
  return model::rtStreamWaitEventWithTimeout(stream, evt, timeout);
}

rtError_t rtSetOpWaitTimeOut(uint32_t timeout) {
  TheMachine().parts.Get<WaitLimit>().time = SecondsOrNone(timeout);
  return RT_ERROR_NONE;
}
rtError_t rtsSetOpWaitTimeOut(uint32_t timeout) { return model::rtSetOpWaitTimeOut(timeout); }

rtError_t rtEventSynchronizeWithTimeout(rtEvent_t evt, int32_t timeout) {
  auto& event = Get<Event>(evt);
  const Milliseconds limit = CheckedTimeout(timeout);
  RequireNoModelRecord(Queryable(event));
  RequireMakerNotStopped(event);
  event.Synchronize(limit);
  return RT_ERROR_NONE;
}
rtError_t rtEventSynchronize(rtEvent_t evt) { return model::rtEventSynchronizeWithTimeout(evt, -1); }
rtError_t rtsEventSynchronize(rtEvent_t evt, int32_t timeout) {
  return model::rtEventSynchronizeWithTimeout(evt, timeout);
}

rtError_t rtEventQuery(rtEvent_t evt) {
  Event& event = Queryable(ResettableEvent(evt));
  if (event.in_graph()) NotModelled("an event that a model uses");
  return event.Query() ? RT_ERROR_NONE : ACL_ERROR_RT_EVENT_NOT_COMPLETE;
}

rtError_t rtEventQueryStatus(rtEvent_t evt, rtEventStatus_t* status) {
  auto& event = Get<Event>(evt);
  Need(status);
  if (Queryable(event).in_graph()) NotModelled("an event that a model uses");
  RequireMakerNotStopped(event);
  *status = (event.recorded() ? event.Query() : event.traits.reusable) ? RT_EVENT_RECORDED : RT_EVENT_INIT;
  return RT_ERROR_NONE;
}

rtError_t rtsEventQueryStatus(rtEvent_t evt, rtEventRecordStatus* status) {
  Need(status);
  rtEventStatus_t recorded = RT_EVENT_INIT;
  Check(model::rtEventQueryStatus(evt, &recorded));
  *status = recorded == RT_EVENT_RECORDED ? RT_EVENT_STATUS_RECORDED : RT_EVENT_STATUS_NOT_RECORDED;
  return RT_ERROR_NONE;
}

rtError_t rtEventQueryWaitStatus(rtEvent_t evt, rtEventWaitStatus_t* status) {
  Event& event = ResettableEvent(evt);
  Need(status);
  *status = event.QueryWaits() ? EVENT_STATUS_COMPLETE : EVENT_STATUS_NOT_READY;
  return RT_ERROR_NONE;
}

rtError_t rtEventElapsedTime(float32_t* timeInterval, rtEvent_t startEvent, rtEvent_t endEvent) {
  const auto& start = Get<Event>(startEvent);
  const auto& end = Get<Event>(endEvent);
  Need(timeInterval);
  Require(start.recorded() && end.recorded(), "an event has never been recorded", Status::kInternal);
  *timeInterval = std::chrono::duration<float, std::milli>(end.Time() - start.Time()).count();
  return RT_ERROR_NONE;
}
rtError_t rtsEventElapsedTime(float32_t* timeInterval, rtEvent_t startEvent, rtEvent_t endEvent) {
  return model::rtEventElapsedTime(timeInterval, startEvent, endEvent);
}

rtError_t rtEventGetTimeStamp(uint64_t* timeStamp, rtEvent_t evt) {
  const auto& event = Get<Event>(evt);
  Need(timeStamp);
  *timeStamp = std::chrono::duration_cast<std::chrono::microseconds>(event.Time().time_since_epoch()).count();
  return RT_ERROR_NONE;
}
rtError_t rtsEventGetTimeStamp(uint64_t* timeStamp, rtEvent_t evt) {
  return model::rtEventGetTimeStamp(timeStamp, evt);
}

rtError_t rtGetEventID(rtEvent_t evt, uint32_t* evtId) {
  auto& event = Get<Event>(evt);
  Need(evtId);
  *evtId = event.Id();
  return RT_ERROR_NONE;
}
rtError_t rtsEventGetId(rtEvent_t evt, uint32_t* evtId) { return model::rtGetEventID(evt, evtId); }

rtError_t rtGetAvailEventNum(uint32_t* eventCount) {
  Need(eventCount);
  *eventCount = CurrentDevice().event_ids.available();
  return RT_ERROR_NONE;
}
rtError_t rtsEventGetAvailNum(uint32_t* eventCount) { return model::rtGetAvailEventNum(eventCount); }

}  // namespace fakenpu::model
