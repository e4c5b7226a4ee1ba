#include "stubs/device/graph.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "stubs/core/describe.h"
#include "stubs/device/kernel.h"
#include "stubs/device/machine.h"

namespace fakenpu::device {
namespace {

struct GraphIds {
  IdPool pool{UINT32_MAX};
};

}  // namespace

Lane::Lane(Graph& graph, Stream& source, Stream& runs_on, bool head)
    : graph(graph), source(source.Shared<Stream>()), runs_on(runs_on.Shared<Stream>()), head(head) {}

void Lane::Take(std::shared_ptr<const Work> work) { Append({std::move(work), nullptr, false, {}, {}}); }

void Lane::Add(Step::Maker make, bool branches) {
  runs_on->context->RequireNotStopped();
  Append({nullptr, std::move(make), branches, {}, {}});
}

void Lane::Append(Step step) {
  auto& group = graph.open_group;
  if (group && group->lane != this) {
    group->interrupted = true;
    Refuse(Status::kTaskGroupInterrupted, "another stream of the capture is in a task group");
  }
  step.origin = Here();
  step.fault = TakeTaskFault();
  NoteQueued(runs_on->handle());
  steps.push_back(std::make_shared<Step>(std::move(step)));
  if (group) group->steps.push_back(steps.back());
  ThisThread().last_task = {runs_on->id, static_cast<uint32_t>(steps.size())};
}

Lane* LaneOf(const Stream& stream) { return dynamic_cast<Lane*>(stream.diversion.get()); }

Graph& Graph::Create(Context& context, bool captured) {
  const uint32_t id = context.device.parts.Get<GraphIds>().pool.Take(Status::kInternal);
  return context.device.machine.registry.Make<Graph>(context.holdings, context.Shared<Context>(), captured, id);
}

Stream& Graph::NewStream() {
  Stream& stream = Stream::Create(*context);
  stream.runtime_owned = true;
  stream.timeline->name = Name();
  own_streams_.push_back(stream.Shared<Stream>());
  return stream;
}

Lane& Graph::AddLane(Stream& source, bool head) {
  Require(source.diversion == nullptr, "the stream is updating a task group", Status::kTaskGroupStatus);
  Stream& runs_on = captured ? NewStream() : source;
  runs_on.never_waited_for = true;
  runs_on.timeline->name = fmt::format("{} in {}", source.Name(), Name());
  source.diversion = lanes.emplace_back(std::make_shared<Lane>(*this, source, runs_on, head));
  source.capturing = captured;
  source.Unsettle();
  return *lanes.back();
}

void Graph::Unbind(Stream& stream) {
  const auto lane = std::find(lanes.begin(), lanes.end(), stream.diversion);
  Require(lane != lanes.end(), "the stream is not bound to the model", Status::kStreamModel);
  // The device would stop running its tasks, so a replay that is under way loses them.
  if (!stream.tasks.empty()) stream.Abort();
  stream.diversion.reset();
  lanes.erase(lane);
}

void Graph::LetStreamsGo() {
  for (const auto& lane : lanes) {
    const auto source = lane->source.lock();
    if (source == nullptr || source->diversion != lane) continue;
    source->diversion.reset();
    source->capturing = false;
  }
}

void Graph::Abort() {
  aborted_at = context->device.machine.NextTick();
  for (const auto& lane : lanes) {
    if (!lane->runs_on->tasks.empty()) lane->runs_on->Abort();
  }
}

std::string Graph::Json() const {
  std::string json;
  for (const auto& lane : lanes) {
    for (size_t index = 0; index < lane->steps.size(); ++index) {
      const Step& step = *lane->steps[index];
      const Launch* launch = step.work != nullptr ? LaunchOf(*step.work) : nullptr;
      json += json.empty() ? "\n" : ",\n";
      json += R"({"name": )";
      AppendJsonText(json, launch != nullptr ? launch->kernel->name : step.origin.name());
      json += fmt::format(R"(, "pid": "{0} aclGraph", "tid": "stream{1}", "ts": {2}, "dur": 1, "ph": "X", )"
                          R"("args": {{"Model Id": {3}, "Stream Id": {1}, "Task Id": {2}, "Task Type": "{4}"}}}})",
                          getpid(), lane->runs_on->id, index, id, step.origin.name());
    }
  }
  return "[" + json + "\n]\n";
}

void Graph::OnRelease() {
  Registry& registry = context->device.machine.registry;
  LetStreamsGo();
  Abort();
  registry.ReleaseAll(task_groups, "");
  for (const auto& stream : own_streams_) registry.Release(*stream);
  context->device.parts.Get<GraphIds>().pool.GiveBack(id);
  own_streams_.clear();
  lanes.clear();
  open_group.reset();
  last_finish.reset();
}

}  // namespace fakenpu::device
