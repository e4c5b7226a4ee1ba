// Streams.
#include <algorithm>

#include "stubs/device/kernel.h"
#include "stubs/device/stream_value.h"
#include "stubs/rt/context.h"
#include "stubs/rt/graph.h"
#include "stubs/rt/state_callback.h"

namespace fakenpu::model {
namespace {

constexpr int32_t kLeastPriority = 7;
constexpr uint32_t kMostFlags = 0xffff & ~(RT_STREAM_PRIMARY_DEFAULT | RT_STREAM_PRIMARY_FIRST_DEFAULT);

rtError_t DestroyStream(rtStream_t handle, bool force) {
  const auto stream = Get<Stream>(handle).Shared<Stream>();
  stream->RequireNotCapturing();
  OwnStream(handle);
  Require(!stream->runtime_owned, "a default stream goes only with its context");
  Require(!IsBound(*stream), "the stream is bound to a model; unbind it first", Status::kStreamModel);
  TellStreamState(handle, RT_STREAM_STATE_DESTROY_PRE);
  if (force) {
    FinishLeadingKernels(*stream);
    stream->Abort();  // Whether its tasks have run or not, none is left when the call returns.
  }
  if (!force && !stream->never_waited_for) stream->machine().scheduler.WaitFor({stream->End()}, std::nullopt);
  Release(*stream);
  return RT_ERROR_NONE;
}

// Waits and queries succeed at once for these, even with no context.
bool IsNeverWaitedFor(rtStream_t handle) {
  if (handle == nullptr) return false;
  const auto& stream = Get<Stream>(handle);
  return stream.never_waited_for && !stream.capturing;
}

Stream& StreamForValue(const void* address, rtStream_t handle) {
  Stream& stream = OwnStream(handle);
  Require(address != nullptr && LocationOf(address) == Location::kDevice, "the value must lie in device memory");
  return stream;
}

}  // namespace

rtError_t rtStreamCreateWithFlags(rtStream_t* stm, int32_t priority, uint32_t flags) {
  Need(stm);
  if ((flags & RT_STREAM_HUGE) != 0 && !TheMachine().soc.traits.huge_streams) return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
  Require(flags <= kMostFlags, "there are no such flags");
  Require((flags & RT_STREAM_CP_PROCESS_USE) == 0 || (flags & ~(RT_STREAM_CP_PROCESS_USE | RT_STREAM_ACSQ_LOCK)) == 0,
          "a stream for the device's use takes no other flag");
  Stream& stream = Stream::Create(CurrentContext());
  stream.priority = std::clamp(priority, 0, kLeastPriority);
  stream.flags = flags;
  stream.never_waited_for = (flags & (RT_STREAM_PERSISTENT | RT_STREAM_CP_PROCESS_USE)) != 0;
  *stm = stream.handle();
  TellStreamState(*stm, RT_STREAM_STATE_CREATE_POST);
  return RT_ERROR_NONE;
}
rtError_t rtStreamCreate(rtStream_t* stm, int32_t priority) {
  return model::rtStreamCreateWithFlags(stm, priority, RT_STREAM_DEFAULT);
}

rtError_t rtsStreamCreate(rtStream_t* stream, rtStreamCreateConfig_t* config) {
  int32_t priority = 0;
  uint32_t flags = RT_STREAM_DEFAULT;
  for (size_t index = 0; config != nullptr && index < config->numAttrs; ++index) {
    const rtStreamCreateAttr_t& attribute = (&Need(config->attrs))[index];
    Require(attribute.id == RT_STREAM_CREATE_ATTR_FLAGS || attribute.id == RT_STREAM_CREATE_ATTR_PRIORITY,
            "there is no such attribute");
    if (attribute.id == RT_STREAM_CREATE_ATTR_FLAGS) flags = attribute.value.flags;
    if (attribute.id == RT_STREAM_CREATE_ATTR_PRIORITY) priority = static_cast<int32_t>(attribute.value.priority);
  }
  return model::rtStreamCreateWithFlags(stream, priority, flags);
}

rtError_t rtStreamDestroy(rtStream_t stm) { return DestroyStream(stm, false); }
rtError_t rtStreamDestroyForce(rtStream_t stm) { return DestroyStream(stm, true); }
rtError_t rtsStreamDestroy(rtStream_t stm, uint64_t flags) {
  Require(flags <= RT_STREAM_DESTORY_FLAG_FORCE, "there are no such flags");
  return DestroyStream(stm, flags == RT_STREAM_DESTORY_FLAG_FORCE);
}

rtError_t rtStreamSynchronizeWithTimeout(rtStream_t stm, int32_t timeout) {
  const bool at_once = IsNeverWaitedFor(stm);
  const Milliseconds limit = CheckedTimeout(timeout);
  if (at_once) return RT_ERROR_NONE;
  Stream& stream = AnyStream(stm);
  // The runtime changes to the stream's context for the wait, and back by name.
  if (stream.context != ThisThread().context) MakeCurrent(CurrentContext(), Hold::kByName);
  stream.Synchronize(limit);
  return RT_ERROR_NONE;
}
rtError_t rtStreamSynchronize(rtStream_t stm) { return model::rtStreamSynchronizeWithTimeout(stm, -1); }
rtError_t rtsStreamSynchronize(rtStream_t stm, int32_t timeout) {
  return model::rtStreamSynchronizeWithTimeout(stm, timeout);
}

rtError_t rtStreamQuery(rtStream_t stm) {
  return IsNeverWaitedFor(stm) || AnyStream(stm).Query() ? RT_ERROR_NONE : ACL_ERROR_RT_STREAM_NOT_COMPLETE;
}
rtError_t rtsStreamQuery(rtStream_t stm) { return model::rtStreamQuery(stm); }

rtError_t rtStreamAbort(rtStream_t stm) {
  Stream& stream = OwnStream(NamedOrDefaultStream(stm).handle());
  Require(!IsBound(stream), "the stream is bound to a model; abort the model instead", Status::kInternal);
  stream.Abort();
  return RT_ERROR_NONE;
}
rtError_t rtsStreamAbort(rtStream_t stm) { return model::rtStreamAbort(stm); }

rtError_t rtsStreamStop(rtStream_t stm) {
  Get<Stream>(stm);
  OwnStream(stm).halted = true;
  return RT_ERROR_NONE;
}

rtError_t rtStreamSetMode(rtStream_t stm, uint64_t stmMode) {
  Stream& stream = NamedOrDefaultStream(stm);
  if ((stream.flags & RT_STREAM_CP_PROCESS_USE) != 0) return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
  CurrentContext();
  Require(!IsBound(stream), "the stream is bound to a model", Status::kNotSupported);
  const bool stop = (stmMode & RT_STREAM_FAILURE_MODE_STOP_ON_FAILURE) != 0;
  Require(!stream.stops_on_failure || !stream.has_failed, "the stream has stopped on a failure", Status::kNotSupported);
  if (stream.stops_on_failure == stop) return RT_ERROR_NONE;
  Require(stop, "a stream that stops on failure cannot be changed back", Status::kNotSupported);
  OwnStream(stm).stops_on_failure = true;
  stream.context->stops_on_failure = true;
  return RT_ERROR_NONE;
}

rtError_t rtStreamGetMode(rtStream_t stm, uint64_t* stmMode) {
  Need(stmMode);
  *stmMode = AnyStream(stm).stops_on_failure ? RT_STREAM_FAILURE_MODE_STOP_ON_FAILURE
                                             : RT_STREAM_FAILURE_MODE_CONTINUE_ON_FAILURE;
  return RT_ERROR_NONE;
}

rtError_t rtGetStreamId(rtStream_t stm, int32_t* streamId) {
  Need(streamId);
  *streamId = static_cast<int32_t>((stm != nullptr ? Get<Stream>(stm) : AnyStream(stm)).id);
  return RT_ERROR_NONE;
}
rtError_t rtsStreamGetId(rtStream_t stm, int32_t* streamId) { return model::rtGetStreamId(stm, streamId); }

rtError_t rtStreamGetPriority(rtStream_t stm, uint32_t* priority) {
  Need(priority);
  *priority = AnyStream(stm).priority;
  return RT_ERROR_NONE;
}

rtError_t rtStreamGetFlags(rtStream_t stm, uint32_t* flags) {
  Need(flags);
  *flags = AnyStream(stm).flags;
  return RT_ERROR_NONE;
}

rtError_t rtsStreamGetAvailableNum(uint32_t* streamCount) {
  Need(streamCount);
  *streamCount = CurrentDevice().stream_ids.available();
  return RT_ERROR_NONE;
}

rtError_t rtGetTaskIdAndStreamID(uint32_t* taskId, uint32_t* streamId) {
  Require(taskId != nullptr && streamId != nullptr, "a pointer argument is null");
  *taskId = ThisThread().last_task.task_id;
  *streamId = ThisThread().last_task.stream_id;
  return RT_ERROR_NONE;
}

rtError_t rtsGetThreadLastTaskId(uint32_t* taskId) {
  Need(taskId) = ThisThread().last_task.task_id;
  return RT_ERROR_NONE;
}

rtError_t rtsValueWrite(const void* devAddr, uint64_t value, uint32_t flag, rtStream_t stm) {
  Require(flag == 0, "the flag must be 0");
  WriteValueLater(StreamForValue(devAddr, stm), devAddr, value);
  return RT_ERROR_NONE;
}

rtError_t rtsValueWait(const void* devAddr, uint64_t value, uint32_t flag, rtStream_t stm) {
  static constexpr Comparison kByFlag[] = {
      [](uint64_t in_memory, uint64_t given) { return static_cast<int64_t>(in_memory - given) >= 0; },
      [](uint64_t in_memory, uint64_t given) { return in_memory == given; },
      [](uint64_t in_memory, uint64_t given) { return (in_memory & given) != 0; },
      [](uint64_t in_memory, uint64_t given) { return ~(in_memory | given) != 0; }};
  Require(flag < std::size(kByFlag), "there is no such comparison");
  WaitForValue(StreamForValue(devAddr, stm), devAddr, value, kByFlag[flag]);
  return RT_ERROR_NONE;
}

}  // namespace fakenpu::model
