#include "stubs/device/control_flow.h"

#include <algorithm>

#include "stubs/device/machine.h"
#include "stubs/device/number.h"
#include "stubs/device/replay.h"

namespace fakenpu::device {
namespace {

using namespace std::chrono_literals;

// A loop pauses this often, or one that waits for the host would keep the host out for ever.
constexpr uint64_t kJumpsBetweenPauses = 256;

struct Destination {
  std::weak_ptr<Lane> lane;
  size_t step = 0;
};

struct Decision {
  std::vector<Range> inputs;
  std::shared_ptr<Resource> needs;
  std::function<Destination(const std::vector<int64_t>& values)> choose;
};

class JumpWork : public Work {
 public:
  JumpWork(Replay& replay, std::shared_ptr<const Decision> decision)
      : replay_(replay.shared_from_this()), decision_(std::move(decision)) {}

  void OnQueued(Task& task) const override {
    for (const Range& input : decision_->inputs) task.Use(*input.allocation);
    if (decision_->needs != nullptr) task.Use(*decision_->needs);
  }

  Progress Run(Task& task) const override {
    if ((replay_->jumps + 1) % kJumpsBetweenPauses == 0 && !task.TimeIsUp(1ms)) return {Progress::State::kAfterHost};
    ++replay_->jumps;
    std::vector<int64_t> values;
    for (const Range& input : decision_->inputs) {
      task.Touch(input, false);
      values.push_back(
          static_cast<int64_t>(NumberType{NumberType::Form::kSigned, input.size}.LoadInteger(input.Bytes())));
    }
    const Destination place = decision_->choose(values);
    const std::shared_ptr<Lane> lane = place.lane.lock();
    Require(lane != nullptr, "", Status::kModelFailed);
    replay_->Continue(*lane, place.step, task);
    return {};
  }

 private:
  std::shared_ptr<Replay> replay_;
  std::shared_ptr<const Decision> decision_;
};

class EndWork : public Work {
 public:
  explicit EndWork(Replay& replay) : replay_(replay.shared_from_this()) {}

  Progress Run(Task& /*task*/) const override {
    replay_->reached_end = true;
    return {};
  }

 private:
  std::shared_ptr<Replay> replay_;
};

Lane& BoundLane(const Stream& stream) {
  Lane* lane = LaneOf(stream);
  Require(lane != nullptr && !stream.capturing, "the stream is not bound to a model", Status::kStreamModel);
  return *lane;
}

Destination StartOf(const Stream& target, const Lane& from) {
  Lane& lane = BoundLane(target);
  if (&lane.graph != &from.graph) NotModelled("a stream of another model");
  return {lane.weak_from_this(), 0};
}

Range Input(const Stream& stream, const void* address, size_t size) {
  Range range = Resolve(stream.machine(), address, size, false);
  Require(range.allocation != nullptr, "the value is not in the device's memory");
  return range;
}

void AddJump(Lane& lane, Decision decision, bool branches) {
  lane.Add([decision = std::make_shared<const Decision>(std::move(decision))](
               Replay& replay) { return std::make_shared<JumpWork>(replay, decision); },
           branches);
  lane.graph.has_control_flow = true;
}

}  // namespace

void Label::Set(Stream& stream) {
  Lane& bound = BoundLane(stream);
  Require(!step, "the label is set already", Status::kInternal);
  Require(listed, "the label must be put in a list first", Status::kInternal);
  lane = bound.weak_from_this();
  step = bound.steps.size();
}

LabelList::LabelList(std::vector<std::shared_ptr<Label>> labels) : Resource(kKind), labels(std::move(labels)) {
  for (const auto& label : this->labels) label->listed = true;
}

void AddSwitchByIndex(Stream& stream, const void* index, uint32_t count, LabelList& list) {
  Lane& lane = BoundLane(stream);
  Require(count != 0 && count <= list.labels.size(), "the list does not have that many labels");
  const auto choose = [&list, count](const std::vector<int64_t>& values) {
    const Label& label = *list.labels[std::min(static_cast<uint32_t>(values[0]), count - 1)];
    return Destination{label.lane, label.step.value_or(0)};
  };
  AddJump(lane, {{Input(stream, index, sizeof(uint32_t))}, list.Shared<LabelList>(), choose}, true);
}

void AddSwitch(Stream& stream, const void* left, const void* right, size_t size, Condition holds, Stream& target) {
  Lane& lane = BoundLane(stream);
  const auto choose = [holds, taken = StartOf(target, lane),
                       next = Destination{lane.weak_from_this(), lane.steps.size() + 1}](
                          const std::vector<int64_t>& values) { return holds(values[0], values[1]) ? taken : next; };
  AddJump(lane, {{Input(stream, left, size), Input(stream, right, size)}, nullptr, choose}, true);
}

void AddActivation(Stream& stream, Stream& target) {
  Lane& lane = BoundLane(stream);
  const auto choose = [start = StartOf(target, lane)](const std::vector<int64_t>& /*values*/) { return start; };
  AddJump(lane, {{}, nullptr, choose}, &stream == &target);
}

void AddEnd(Graph& graph, Stream& stream) {
  Lane* lane = LaneOf(stream);
  Require(lane != nullptr && &lane->graph == &graph, "the stream is not bound to the model", Status::kInternal);
  lane->Add([](Replay& replay) { return std::make_shared<EndWork>(replay); });
  graph.has_end = true;
}

}  // namespace fakenpu::device
