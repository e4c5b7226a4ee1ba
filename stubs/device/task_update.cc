// Replacing the kernels of a task group.
#include "stubs/device/capture.h"
#include "stubs/device/kernel.h"
#include "stubs/device/machine.h"

namespace fakenpu::device {
namespace {

class ReplaceWork : public Work {
 public:
  ReplaceWork(std::shared_ptr<Step> step, std::shared_ptr<const Work> work)
      : step_(std::move(step)), work_(std::move(work)) {}

  // The checks cannot see a replay that overtakes its update, so the update is not held back.
  void OnQueued(Task& task) const override { task.stream->machine().scheduler.Hurry(task.point); }

  Progress Run(Task& /*task*/) const override {
    step_->work = work_;
    return {};
  }

 private:
  std::shared_ptr<Step> step_;
  std::shared_ptr<const Work> work_;
};

class Update : public Diversion {
 public:
  Update(Stream& stream, TaskGroup& group) : stream_(stream), group_(group.Shared<TaskGroup>()) {
    group.being_updated = true;
  }
  Update(const Update&) = delete;
  Update& operator=(const Update&) = delete;
  ~Update() override { group_->being_updated = false; }

  void Take(std::shared_ptr<const Work> work) override {
    Require(!finished(), "the task group has no more tasks", Status::kInternal);
    const std::shared_ptr<Step> step = group_->steps[next_];
    if (step->work == nullptr || LaunchOf(*step->work) == nullptr || LaunchOf(*work) == nullptr)
      NotModelled("a task update that is not of one kernel by another");
    ++next_;
    stream_.Submit(std::make_shared<ReplaceWork>(step, std::move(work)));
  }

  bool finished() const { return next_ == group_->steps.size(); }

 private:
  Stream& stream_;
  std::shared_ptr<TaskGroup> group_;
  size_t next_ = 0;
};

void RequireOutsideGraphs(const Stream& stream) {
  stream.RequireNotCapturing();
  Require(LaneOf(stream) == nullptr, "the stream is bound to a model", Status::kStreamModel);
}

}  // namespace

void BeginTaskUpdate(Stream& stream, TaskGroup& group) {
  RequireOutsideGraphs(stream);
  Require(stream.diversion == nullptr && !group.being_updated, "an update is under way", Status::kTaskGroupStatus);
  stream.diversion = std::make_shared<Update>(stream, group);
}

void EndTaskUpdate(Stream& stream) {
  RequireOutsideGraphs(stream);
  const auto update = std::dynamic_pointer_cast<Update>(std::exchange(stream.diversion, nullptr));
  Require(update != nullptr, "no update is under way", Status::kTaskGroupStatus);
  Require(update->finished(), "the task group has more tasks than were given", Status::kInternal);
}

}  // namespace fakenpu::device
