// Running a graph. Its steps become ordinary tasks on its lanes' streams, so the checks see them as any others.
#pragma once

#include <map>

#include "stubs/device/graph.h"

namespace fakenpu::device {

// Queues a replay. It starts after the stream's earlier tasks and the graph's earlier replays.
void ReplayLater(Graph& graph, Stream& stream);

// The same on a stream of the graph's own, and waits for it.
void ReplayNow(Graph& graph, Milliseconds timeout);

class Replay : public std::enable_shared_from_this<Replay> {
 public:
  explicit Replay(Graph& graph);

  // Queues the lane's steps, from the one at `index` to the next that branches, to run after the task.
  void Continue(const Lane& lane, size_t index, const Task& after);

  // This replay's recording of a captured event.
  const std::shared_ptr<Mark>& MarkFor(size_t slot);

  const Origin origin;
  bool reached_end = false;
  uint64_t jumps = 0;

 private:
  class Begin;
  class End;
  class StepWork;
  class Close;
  friend void ReplayLater(Graph& graph, Stream& stream);

  void Feed(const Lane& lane, size_t index, std::shared_ptr<Mark> after);
  void FeedHeads();
  Point Add(Stream& stream, std::shared_ptr<const Work> work, const Step* step = nullptr) const;

  std::shared_ptr<Graph> graph_;
  std::vector<std::shared_ptr<Lane>> lanes_;
  Tick issued_at_;
  std::shared_ptr<Mark> start_ = std::make_shared<Mark>();
  std::map<size_t, std::shared_ptr<Mark>> marks_;
  std::vector<Point> unfinished_;  // The ends of what has been queued.
  Past finished_;
  bool started_ = false;
  bool failed_ = false;  // The rest is skipped.
};

}  // namespace fakenpu::device
