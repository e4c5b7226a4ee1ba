#include "stubs/device/capture.h"

#include <pthread.h>

#include <algorithm>
#include <set>

#include "stubs/device/machine.h"
#include "stubs/device/replay.h"

namespace fakenpu::device {
namespace {

// A part of a graph, until its capture ends.
struct Capture {
  struct Record {
    const Lane* lane;
    size_t steps_so_far;
    std::set<const Lane*> waiters{};
  };

  bool open = false;
  bool invalidated = false;
  CaptureMode mode = CaptureMode::kGlobal;
  pthread_t thread{};
  std::vector<Record> records;  // By slot.
};

struct ContextCaptures {
  std::vector<std::shared_ptr<Graph>> graphs;
};

struct CapturedRecord {
  std::weak_ptr<Graph> graph;
  size_t slot = 0;
};

struct ThreadMode {
  CaptureMode mode = CaptureMode::kGlobal;
};

const Capture* OpenCapture(const Graph& graph) {
  const auto* capture = graph.parts.Find<Capture>();
  return capture != nullptr && capture->open ? capture : nullptr;
}

// Each stream that joined must end on a record that is waited for, and the first stream must wait for one of those.
bool IsJoined(const Graph& graph, const Capture& capture) {
  size_t joined = 0;
  bool reaches_first = false;
  const Lane* first = graph.lanes.front().get();
  for (const auto& [lane, steps_so_far, waiters] : capture.records) {
    if (lane == first || steps_so_far != lane->steps.size() || waiters.empty()) continue;
    ++joined;
    reaches_first |= waiters.count(first) != 0;
  }
  return joined == graph.lanes.size() - 1 && (joined == 0 || reaches_first);
}

void RequireCompletable(const Graph& graph, const Capture& capture) {
  Require(capture.mode == CaptureMode::kRelaxed || pthread_equal(capture.thread, pthread_self()) != 0,
          "another thread began the capture", Status::kCaptureWrongThread);
  Require(!capture.invalidated, "an earlier error has invalidated the capture", Status::kCaptureInvalidated);
  Require(!graph.open_group, "a task group has not been ended", Status::kTaskGroupStatus);
  Require(IsJoined(graph, capture), "a stream that joined the capture is not waited for at its end",
          Status::kStreamUnjoined);
}

void RequireOneCapture(Graph& of_event, Graph& of_stream) {
  if (&of_event == &of_stream) return;
  of_event.parts.Get<Capture>().invalidated = of_stream.parts.Get<Capture>().invalidated = true;
  Refuse(Status::kCaptureConflict, "the event and the stream are in different captures");
}

Lane& CapturingLane(const Stream& stream) {
  Require(stream.capturing, "the stream is not capturing", Status::kNotCapturing);
  return *LaneOf(stream);
}

template <typename Make>
void CaptureExternal(Event& event, Stream& stream, Make make) {
  CapturingLane(stream).Add([event = event.Shared<Event>(), make](Replay& /*replay*/) -> std::shared_ptr<const Work> {
    if (event->live()) return make(*event);
    TheMachine().Tell(&Watcher::OnBadHandle, ToWord<void*>(event->handle()), Event::kKind, event.get());
    return nullptr;
  });
}

}  // namespace

void BeginCapture(Stream& stream, CaptureMode mode) {
  Require(!stream.capturing, "the stream is capturing already", Status::kCapturing);
  Graph& graph = Graph::Create(*stream.context, true);
  try {
    graph.AddLane(stream, true);
  } catch (const Refusal&) {
    Release(graph);
    throw;
  }
  graph.parts.Get<Capture>() = {true, false, mode, pthread_self(), {}};
  stream.context->parts.Get<ContextCaptures>().graphs.push_back(graph.Shared<Graph>());
}

Graph& EndCapture(Stream& stream) {
  Lane& lane = CapturingLane(stream);
  const auto graph = lane.graph.Shared<Graph>();
  Require(&lane == graph->lanes.front().get(), "the capture began on another stream", Status::kCaptureUnmatched);
  auto& graphs = stream.context->parts.Get<ContextCaptures>().graphs;
  graphs.erase(std::find(graphs.begin(), graphs.end(), graph));
  try {
    RequireCompletable(*graph, std::exchange(graph->parts.Get<Capture>(), {}));
  } catch (const Refusal&) {
    Release(*graph);
    throw;
  }
  graph->LetStreamsGo();
  graph->complete = true;
  return *graph;
}

bool IsCapturing(const Graph& graph) { return OpenCapture(graph) != nullptr; }
bool IsInvalidated(const Graph& graph) { return IsCapturing(graph) && OpenCapture(graph)->invalidated; }

CaptureMode ExchangeThreadMode(CaptureMode mode) {
  return std::exchange(ThisThread().parts.Get<ThreadMode>().mode, mode);
}

bool HasBarringCapture(const Context& context) {
  const auto* captures = context.parts.Find<ContextCaptures>();
  if (captures == nullptr || captures->graphs.empty()) return false;
  const CaptureMode own = ThisThread().parts.Get<ThreadMode>().mode;
  for (const auto& graph : captures->graphs) {
    const Capture* capture = OpenCapture(*graph);
    if (capture == nullptr || own == CaptureMode::kRelaxed || capture->mode == CaptureMode::kRelaxed) continue;
    const bool both_global = own == CaptureMode::kGlobal && capture->mode == CaptureMode::kGlobal;
    if (both_global || pthread_equal(capture->thread, pthread_self()) != 0) return true;
  }
  return false;
}

void RequireNoBarringCapture(const Context& context) {
  Require(!HasBarringCapture(context), "a capture's mode does not allow this call", Status::kCaptureMode);
}

bool IsCaptured(const Event& event) {
  const auto* record = event.parts.Find<CapturedRecord>();
  const auto graph = record != nullptr ? record->graph.lock() : nullptr;
  return graph != nullptr && IsCapturing(*graph);
}

void CaptureRecord(Event& event, Stream& stream) {
  Lane& lane = CapturingLane(stream);
  auto& records = lane.graph.parts.Get<Capture>().records;
  const size_t slot = records.size();
  lane.Add([slot](Replay& replay) { return RecordOf(replay.MarkFor(slot)); });
  records.push_back({&lane, lane.steps.size()});
  event.parts.Get<CapturedRecord>() = {lane.graph.Shared<Graph>(), slot};
}

void CaptureWait(Event& event, Stream& stream) {
  const size_t slot = event.parts.Get<CapturedRecord>().slot;
  Graph& graph = *event.parts.Get<CapturedRecord>().graph.lock();
  Require(graph.context == stream.context, "the event is captured in another context", Status::kOtherContext);
  Lane& lane = stream.capturing ? *LaneOf(stream) : graph.AddLane(stream, true);
  RequireOneCapture(graph, lane.graph);
  lane.Add([slot](Replay& replay) { return WaitOn(replay.MarkFor(slot)); });
  graph.parts.Get<Capture>().records[slot].waiters.insert(&lane);
}

void CaptureExternalRecord(Event& event, Stream& stream) {
  CaptureExternal(event, stream, [context = stream.context](Event& live) { return live.NextRecord(context); });
}

void CaptureExternalWait(Event& event, Stream& stream) {
  CaptureExternal(event, stream, [](Event& live) { return live.NextWait(std::nullopt); });
}

void BeginTaskGroup(Stream& stream) {
  Lane& lane = CapturingLane(stream);
  const auto& open = lane.graph.open_group;
  Require(!open, "a task group is open already",
          open && open->lane == &lane ? Status::kTaskGroupStatus : Status::kTaskGroupInterrupted);
  lane.graph.open_group = Graph::OpenGroup{&lane};
}

TaskGroup& EndTaskGroup(Stream& stream) {
  Lane& lane = CapturingLane(stream);
  Graph& graph = lane.graph;
  Require(graph.open_group && graph.open_group->lane == &lane, "the stream is in no task group",
          Status::kTaskGroupStatus);
  Graph::OpenGroup open = *std::exchange(graph.open_group, std::nullopt);
  Require(!open.interrupted, "another stream was given a task meanwhile", Status::kTaskGroupInterrupted);
  Require(!IsInvalidated(graph), "an earlier error has invalidated the capture", Status::kCaptureInvalidated);
  auto& group = stream.machine().registry.Make<TaskGroup>(graph.task_groups);
  group.steps = std::move(open.steps);
  return group;
}

}  // namespace fakenpu::device
