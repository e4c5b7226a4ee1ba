// Graphs, which the runtime calls models: tasks that are kept, to be run many times. capture.h makes one from what
// streams are given; control_flow.h gives a built one branches; replay.h runs one.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "stubs/device/event.h"

namespace fakenpu::device {

class Graph;
class Replay;

struct Step {
  // The work for one replay; null for none.
  using Maker = std::function<std::shared_ptr<const Work>(Replay&)>;

  std::shared_ptr<const Work> work;  // If it is the same for every replay.
  Maker make;                        // Otherwise.
  bool branches = false;             // It alone decides what its lane runs next.
  Origin origin;
  std::optional<TaskFault> fault;
};

// Steps whose work can be replaced.
class TaskGroup : public Resource {
 public:
  static constexpr ResourceKind kKind = ResourceKind::kTaskGroup;

  TaskGroup() : Resource(kKind) {}

  std::vector<std::shared_ptr<Step>> steps;
  bool being_updated = false;
};

// What one stream was given.
class Lane : public Diversion, public std::enable_shared_from_this<Lane> {
 public:
  Lane(Graph& graph, Stream& source, Stream& runs_on, bool head);

  void Take(std::shared_ptr<const Work> work) override;
  void Add(Step::Maker make, bool branches = false);

  Graph& graph;  // For as long as a stream is diverted here.
  const std::weak_ptr<Stream> source;
  const std::shared_ptr<Stream> runs_on;
  const bool head;  // It starts with the graph, not when another lane activates it.
  std::vector<std::shared_ptr<Step>> steps;

 private:
  void Append(Step step);
};

// Null unless the stream is capturing or bound to a graph.
Lane* LaneOf(const Stream& stream);

class Graph : public Resource {
 public:
  static constexpr ResourceKind kKind = ResourceKind::kModel;

  static Graph& Create(Context& context, bool captured);
  Graph(std::shared_ptr<Context> context, bool captured, uint32_t id)
      : Resource(kKind), context(std::move(context)), captured(captured), id(id) {}

  // From now on, what the stream is given goes into the graph.
  Lane& AddLane(Stream& source, bool head);
  void Unbind(Stream& stream);

  // Lets the streams run their tasks themselves again.
  void LetStreamsGo();

  // A stream that only the graph knows of, and that goes with it.
  Stream& NewStream();

  // Drops what its replays have not run.
  void Abort();

  // Its steps, as a trace for Perfetto.
  std::string Json() const;

  const std::shared_ptr<Context> context;
  const bool captured;
  const uint32_t id;
  std::string name;
  std::vector<std::shared_ptr<Lane>> lanes;
  bool has_end = false;
  bool has_control_flow = false;
  bool complete = false;
  Tick aborted_at = 0;
  std::shared_ptr<Mark> last_finish;  // Of its latest replay.
  Holdings task_groups;

  // The one that is being captured.
  struct OpenGroup {
    Lane* lane;
    std::vector<std::shared_ptr<Step>> steps{};
    bool interrupted = false;
  };
  std::optional<OpenGroup> open_group;

 protected:
  void OnRelease() override;

 private:
  std::vector<std::shared_ptr<Stream>> own_streams_;
};

}  // namespace fakenpu::device
