#include "stubs/device/replay.h"

#include <algorithm>

#include "stubs/device/machine.h"

namespace fakenpu::device {
namespace {

struct SynchronousStream {
  std::shared_ptr<Stream> stream;
};

void ForgetDone(std::vector<Point>& points) {
  points.erase(std::remove_if(points.begin(), points.end(), std::mem_fn(&Point::done)), points.end());
}

}  // namespace

// One step in one replay.
class Replay::StepWork : public Work {
 public:
  StepWork(std::shared_ptr<Replay> replay, std::shared_ptr<const Step> step, std::shared_ptr<const Work> work)
      : replay_(std::move(replay)), step_(std::move(step)), work_(std::move(work)) {}

  void OnQueued(Task& task) const override { work_->OnQueued(task); }

  Progress Run(Task& task) const override {
    if (replay_->failed_) {
      work_->OnSkipped(task);
      return {};
    }
    // An update counts until the step starts: programs launch a graph first, and hold it back with an event.
    if (const auto step = std::exchange(step_, nullptr); step != nullptr && step->work != nullptr) work_ = step->work;
    return work_->Run(task);
  }

  void OnSkipped(Task& task) const override {
    replay_->failed_ = true;
    work_->OnSkipped(task);
  }

  const Work& Unwrapped() const override { return *work_; }

 private:
  std::shared_ptr<Replay> replay_;
  mutable std::shared_ptr<const Step> step_;
  mutable std::shared_ptr<const Work> work_;
};

// Follows each stretch of a lane.
class Replay::Close : public Work {
 public:
  explicit Close(std::shared_ptr<Replay> replay) : replay_(std::move(replay)) {}

  Progress Run(Task& task) const override {
    replay_->finished_.Merge(task.stream->PastOfHead());
    task.stream->failure = Status::kOk;  // The launching stream tells of it.
    return {};
  }

  void OnSkipped(Task& /*task*/) const override { replay_->failed_ = true; }

 private:
  std::shared_ptr<Replay> replay_;
};

// The first of the two tasks on the launching stream.
class Replay::Begin : public Work {
 public:
  Begin(std::shared_ptr<Replay> replay, std::shared_ptr<Mark> previous, bool feeds)
      : replay_(std::move(replay)), previous_(std::move(previous)), feeds_(feeds) {}

  void OnQueued(Task& task) const override { replay_->start_->point = task.point; }

  Progress Run(Task& task) const override {
    if (previous_ != nullptr) {
      if (Progress progress = previous_->Await(task); progress.state != Progress::State::kDone) return progress;
    }
    replay_->started_ = true;
    replay_->start_->Reach(task);
    if (feeds_) replay_->FeedHeads();
    return {};
  }

  void OnSkipped(Task& task) const override {
    replay_->failed_ = true;
    replay_->start_->Reach(task);
  }

 private:
  std::shared_ptr<Replay> replay_;
  std::shared_ptr<Mark> previous_;
  bool feeds_;
};

class Replay::End : public Work {
 public:
  End(std::shared_ptr<Replay> replay, std::shared_ptr<Mark> finish)
      : replay_(std::move(replay)), finish_(std::move(finish)) {}

  void OnQueued(Task& task) const override {
    finish_->point = task.point;
    task.Use(*replay_->graph_);
  }

  Progress Run(Task& task) const override {
    Replay& replay = *replay_;
    ForgetDone(replay.unfinished_);
    for (const Point& point : replay.unfinished_) task.stream->machine().scheduler.Hurry(point);
    if (!replay.unfinished_.empty()) return {Progress::State::kAfterPoint, replay.unfinished_.front(), "a model"};
    if (!replay.failed_ && !replay.graph_->captured && !replay.reached_end)
      return {Progress::State::kAfterHost, {}, "a model whose streams have all stopped short of its end task"};
    task.stream->past.Merge(replay.finished_);
    finish_->Reach(task);
    // A failure to start has been told already.
    Require(!replay.failed_ || !replay.started_, "", Status::kModelFailed);
    return {};
  }

  void OnSkipped(Task& task) const override {
    replay_->failed_ = true;
    for (const Point& point : std::exchange(replay_->unfinished_, {})) {
      if (!point.done()) point.timeline->stream->Abort();
    }
    task.stream->past.Merge(replay_->finished_);
    finish_->Reach(task);
  }

 private:
  std::shared_ptr<Replay> replay_;
  std::shared_ptr<Mark> finish_;
};

Replay::Replay(Graph& graph)
    : origin(Here()),
      graph_(graph.Shared<Graph>()),
      lanes_(graph.lanes),
      issued_at_(graph.context->device.machine.NextTick()) {}

const std::shared_ptr<Mark>& Replay::MarkFor(size_t slot) {
  std::shared_ptr<Mark>& mark = marks_[slot];
  if (mark == nullptr) mark = std::make_shared<Mark>();
  return mark;
}

Point Replay::Add(Stream& stream, std::shared_ptr<const Work> work, const Step* step) const {
  const std::shared_ptr<Task> task = stream.NewTask(std::move(work), step != nullptr ? step->origin : origin);
  task->issued_at = issued_at_;
  task->replayed_by = origin;
  if (step != nullptr) task->fault = step->fault;
  stream.machine().scheduler.Add(task);
  return task->point;
}

void Replay::Feed(const Lane& lane, size_t index, std::shared_ptr<Mark> after) {
  Stream& stream = *lane.runs_on;
  failed_ |= !stream.live() || graph_->aborted_at > issued_at_;
  if (failed_) return;
  Add(stream, WaitOn(std::move(after)));
  for (bool branched = false; index < lane.steps.size() && !branched; ++index) {
    const std::shared_ptr<Step>& step = lane.steps[index];
    branched = step->branches;
    std::shared_ptr<const Work> work = step->work != nullptr ? step->work : step->make(*this);
    if (work != nullptr) Add(stream, std::make_shared<StepWork>(shared_from_this(), step, std::move(work)), step.get());
  }
  ForgetDone(unfinished_);
  unfinished_.push_back(Add(stream, std::make_shared<Close>(shared_from_this())));
}

void Replay::FeedHeads() {
  for (const auto& lane : lanes_) {
    if (lane->head) Feed(*lane, 0, start_);
  }
}

void Replay::Continue(const Lane& lane, size_t index, const Task& after) {
  auto mark = std::make_shared<Mark>();
  mark->Reach(after);
  Feed(lane, index, std::move(mark));
}

void ReplayLater(Graph& graph, Stream& stream) {
  Require(graph.complete, "the model has not been completed", Status::kModelFailed);
  stream.context->RequireNotStopped();
  const auto replay = std::make_shared<Replay>(graph);
  auto finish = std::make_shared<Mark>();
  auto previous = std::exchange(graph.last_finish, finish);
  // What is sure to run is queued now, so that the checks judge it by the host's order; the rest when it is reached.
  const Step launch{nullptr, nullptr, false, replay->origin, TakeTaskFault()};
  replay->Add(stream, std::make_shared<Replay::Begin>(replay, std::move(previous), graph.has_control_flow), &launch);
  if (!graph.has_control_flow) replay->FeedHeads();
  stream.Submit(std::make_shared<Replay::End>(replay, std::move(finish)));
}

void ReplayNow(Graph& graph, Milliseconds timeout) {
  std::shared_ptr<Stream>& own = graph.parts.Get<SynchronousStream>().stream;
  if (own == nullptr) own = graph.NewStream().Shared<Stream>();
  const std::shared_ptr<Stream> stream = own;
  ReplayLater(graph, *stream);
  stream->Synchronize(timeout);
}

}  // namespace fakenpu::device
