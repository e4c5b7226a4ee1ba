// Models: capturing, building and running them.
#include "stubs/rt/graph.h"

#include <fstream>

#include "stubs/device/capture.h"
#include "stubs/device/control_flow.h"
#include "stubs/device/replay.h"
#include "stubs/rt/context.h"

namespace fakenpu::model {
namespace {

constexpr Milliseconds kWaitBeforeDestroying = 10'000;

Graph& OwnGraph(rtModel_t handle) {
  auto& graph = Get<Graph>(handle);
  Require(graph.context.get() == &CurrentContext(), "the model belongs to another context", Status::kModelContext);
  return graph;
}

Graph& BuiltGraph(rtModel_t handle) {
  Require(!Get<Graph>(handle).captured, "this call is not for a captured model");
  return OwnGraph(handle);
}

// For a call that builds a model. Both handles are checked before any context is.
Stream& StreamToBuildWith(rtModel_t graph, rtStream_t handle) {
  const bool captured = Get<Graph>(graph).captured;
  Stream& stream = NamedOrDefaultStream(handle);
  Require(!captured, "this call is not for a captured model");
  stream.RequireNotCapturing();
  return stream;
}

// The stream, which may not be the default one.
Stream& NamedStream(rtStream_t handle) {
  Get<Stream>(handle);
  return OwnStream(handle);
}

Stream& StreamToCapture(rtStream_t handle) {
  Stream& stream = NamedStream(handle);
  RequireCapturable(stream, Status::kNotSupported);
  return stream;
}

void RequireCanLaunch(const Stream& stream) {
  stream.RequireNotCapturing();
  const bool special = stream.never_waited_for || (stream.flags & RT_STREAM_AICPU) != 0;
  Require(stream.diversion == nullptr && !(special && stream.machine().soc.traits.family == Family::k950),
          "this stream cannot launch a model");
}

CaptureMode ModeNamed(rtStreamCaptureMode mode) {
  Require(static_cast<uint32_t>(mode) < RT_STREAM_CAPTURE_MODE_MAX, "there is no such capture mode");
  return static_cast<CaptureMode>(mode);
}

}  // namespace

void RequireCapturable(const Stream& stream, Status for_default) {
  constexpr uint32_t kBarred =
      RT_STREAM_AICPU | RT_STREAM_FORBIDDEN_DEFAULT | RT_STREAM_CP_PROCESS_USE | RT_STREAM_VECTOR_CORE_USE;
  Require((stream.flags & kBarred) == 0, "a stream with these flags cannot be captured", Status::kInternal);
  Require(!IsBound(stream), "the stream is bound to a model", Status::kStreamModel);
  Require(&stream != stream.context->default_stream, "the default stream cannot be captured", for_default);
}

rtError_t rtStreamBeginCapture(rtStream_t stm, rtStreamCaptureMode mode) {
  const CaptureMode named = ModeNamed(mode);
  BeginCapture(StreamToCapture(stm), named);
  return RT_ERROR_NONE;
}

rtError_t rtStreamEndCapture(rtStream_t stm, rtModel_t* captureMdl) {
  Stream& stream = StreamToCapture(stm);
  if (stream.capturing) Need(captureMdl) = nullptr;
  void* handle = EndCapture(stream).handle();
  Need(captureMdl) = handle;
  return RT_ERROR_NONE;
}

rtError_t rtStreamGetCaptureInfo(rtStream_t stm, rtStreamCaptureStatus* status, rtModel_t* captureMdl) {
  const auto& stream = Get<Stream>(stm);
  Require(status != nullptr || captureMdl != nullptr, "both pointers are null");
  const Graph* graph = stream.capturing ? &LaneOf(stream)->graph : nullptr;
  if (captureMdl != nullptr) *captureMdl = graph != nullptr ? graph->handle() : nullptr;
  if (status == nullptr) return RT_ERROR_NONE;
  *status = graph == nullptr        ? RT_STREAM_CAPTURE_STATUS_NONE
            : IsInvalidated(*graph) ? RT_STREAM_CAPTURE_STATUS_INVALIDATED
                                    : RT_STREAM_CAPTURE_STATUS_ACTIVE;
  return RT_ERROR_NONE;
}

rtError_t rtThreadExchangeCaptureMode(rtStreamCaptureMode* mode) {
  const CaptureMode named = ModeNamed(Need(mode));
  CurrentContext();
  *mode = static_cast<rtStreamCaptureMode>(ExchangeThreadMode(named));
  return RT_ERROR_NONE;
}

rtError_t rtsStreamBeginTaskGrp(rtStream_t stm) {
  BeginTaskGroup(NamedStream(stm));
  return RT_ERROR_NONE;
}

rtError_t rtsStreamEndTaskGrp(rtStream_t stm, rtTaskGrp_t* handle) {
  Need(handle) = nullptr;
  *handle = EndTaskGroup(NamedStream(stm)).handle();
  return RT_ERROR_NONE;
}

rtError_t rtsStreamBeginTaskUpdate(rtStream_t stm, rtTaskGrp_t handle) {
  Stream& stream = NamedStream(stm);
  BeginTaskUpdate(stream, Get<TaskGroup>(handle));
  return RT_ERROR_NONE;
}

rtError_t rtsStreamEndTaskUpdate(rtStream_t stm) {
  EndTaskUpdate(NamedStream(stm));
  return RT_ERROR_NONE;
}

rtError_t rtModelCreate(rtModel_t* mdl, uint32_t /*flag*/) {
  Need(mdl);
  *mdl = Graph::Create(CurrentContext(), false).handle();
  return RT_ERROR_NONE;
}
rtError_t rtsModelCreate(rtModel_t* mdl, uint32_t flag) {
  RequireAtTheDoor(flag == 0, "the flag must be 0");
  return model::rtModelCreate(mdl, flag);
}

rtError_t rtModelBindStream(rtModel_t mdl, rtStream_t stm, uint32_t flag) {
  Stream& stream = StreamToBuildWith(mdl, stm);
  // Where the runtime has a stream of its own, default streams launch fast.
  const bool fast = (stream.flags & RT_STREAM_FAST_LAUNCH) != 0 ||
                    (stream.runtime_owned && stream.machine().soc.traits.control_stream);
  Require((stream.flags & RT_STREAM_CP_PROCESS_USE) == 0, "the stream is for the device's use", Status::kInternal);
  Require(!stream.stops_on_failure && !fast,
          "a default stream, or one that stops on failure or launches fast, cannot be bound", Status::kNotSupported);
  Require((stream.flags & (RT_STREAM_PERSISTENT | RT_STREAM_AICPU)) != 0, "the stream is not persistent");
  Graph& graph = OwnGraph(mdl);
  Require(!IsBound(stream), "the stream is bound already", Status::kStreamModel);
  graph.AddLane(OwnStream(stm), flag == RT_MODEL_STREAM_FLAG_HEAD);
  return RT_ERROR_NONE;
}
rtError_t rtsModelBindStream(rtModel_t mdl, rtStream_t stm, uint32_t flag) {
  RequireAtTheDoor(flag == RT_MODEL_STREAM_FLAG_HEAD || flag == RT_MODEL_STREAM_FLAG_DEFAULT, "there is no such flag");
  Get<Graph>(mdl);
  if (stm != nullptr) {
    const auto& stream = Get<Stream>(stm);
    Require((stream.flags & RT_STREAM_PERSISTENT) != 0, "the stream is not persistent");
    Require(!IsBound(stream), "the stream is bound already", Status::kStreamModel);
  }
  return model::rtModelBindStream(mdl, stm, flag);
}

rtError_t rtModelUnbindStream(rtModel_t mdl, rtStream_t stm) {
  Stream& stream = StreamToBuildWith(mdl, stm);
  OwnGraph(mdl).Unbind(stream);
  return RT_ERROR_NONE;
}
rtError_t rtsModelUnbindStream(rtModel_t mdl, rtStream_t stm) { return model::rtModelUnbindStream(mdl, stm); }

rtError_t rtEndGraph(rtModel_t mdl, rtStream_t stm) {
  Stream& stream = OwnStream(StreamToBuildWith(mdl, stm).handle());
  AddEnd(OwnGraph(mdl), stream);
  return RT_ERROR_NONE;
}
rtError_t rtEndGraphEx(rtModel_t mdl, rtStream_t stm, uint32_t /*flags*/) { return model::rtEndGraph(mdl, stm); }
rtError_t rtsEndGraph(rtModel_t mdl, rtStream_t stm) { return model::rtEndGraph(mdl, stm); }

rtError_t rtModelLoadComplete(rtModel_t mdl) {
  Graph& graph = BuiltGraph(mdl);
  Require(!graph.lanes.empty(), "no stream is bound to the model", Status::kStreamModel);
  Require(graph.has_end, "the model has no end task", Status::kModelFailed);
  graph.complete = true;
  return RT_ERROR_NONE;
}
rtError_t rtsModelLoadComplete(rtModel_t mdl, void* reserve) {
  Require(reserve == nullptr, "the reserved argument must be null");
  return model::rtModelLoadComplete(mdl);
}

rtError_t rtModelExecute(rtModel_t mdl, rtStream_t stm, uint32_t /*flag*/) {
  Get<Graph>(mdl);
  if (stm != nullptr) RequireCanLaunch(Get<Stream>(stm));
  Graph& graph = OwnGraph(mdl);
  Stream& stream = OwnStream(stm);
  ReplayLater(graph, stream);
  if ((stream.flags & RT_STREAM_FORBIDDEN_DEFAULT) != 0) stream.Synchronize(kForever);
  return RT_ERROR_NONE;
}
rtError_t rtsModelExecuteAsync(rtModel_t mdl, rtStream_t stm) { return model::rtModelExecute(mdl, stm, 0); }

rtError_t rtsModelExecute(rtModel_t mdl, int32_t timeout) {
  const Milliseconds limit = CheckedTimeout(timeout);
  ReplayNow(BuiltGraph(mdl), limit);
  return RT_ERROR_NONE;
}

rtError_t rtModelAbort(rtModel_t mdl) {
  OwnGraph(mdl).Abort();
  return RT_ERROR_NONE;
}
rtError_t rtsModelAbort(rtModel_t mdl) { return model::rtModelAbort(mdl); }

rtError_t rtModelDestroy(rtModel_t mdl) {
  const auto graph = OwnGraph(mdl).Shared<Graph>();
  Require(!IsCapturing(*graph), "the model is still being captured", Status::kModelCapturing);
  // The runtime waits for a captured model, and only for that.
  if (const std::shared_ptr<Mark> finish = graph->last_finish; finish != nullptr && graph->captured) {
    Scheduler& scheduler = TheMachine().scheduler;
    Require(scheduler.Reach({finish->point}, scheduler.AfterMilliseconds(kWaitBeforeDestroying)),
            "the model is still running", Status::kModelRunning);
    scheduler.Observe(finish->point, finish->past);
  }
  Release(*graph);
  return RT_ERROR_NONE;
}
rtError_t rtsModelDestroy(rtModel_t mdl) { return model::rtModelDestroy(mdl); }

rtError_t rtModelGetId(rtModel_t mdl, uint32_t* modelId) {
  Need(modelId) = Get<Graph>(mdl).id;
  return RT_ERROR_NONE;
}
rtError_t rtsModelGetId(rtModel_t mdl, uint32_t* modelId) { return model::rtModelGetId(mdl, modelId); }

rtError_t rtsModelSetName(rtModel_t mdl, const char_t* mdlName) {
  Require(mdlName != nullptr, "the name is null");
  Get<Graph>(mdl).name = mdlName;
  return RT_ERROR_NONE;
}

rtError_t rtsModelGetName(rtModel_t mdl, uint32_t maxLen, char_t* mdlName) {
  const std::string& name = Get<Graph>(mdl).name;
  Require(mdlName != nullptr && maxLen != 0, "there is no buffer");
  Require(name.size() < maxLen, "there is no room for the name", Status::kInternal);
  WriteText(name, mdlName, maxLen);
  return RT_ERROR_NONE;
}

rtError_t rtModelDebugJsonPrint(rtModel_t mdl, const char* path, uint32_t /*flags*/) {
  Require(path != nullptr, "the path is null");
  const std::string json = OwnGraph(mdl).Json();
  const Unlocked unlocked;
  Require(static_cast<bool>(std::ofstream(path) << json << std::flush), "the file cannot be written");
  return RT_ERROR_NONE;
}

}  // namespace fakenpu::model
