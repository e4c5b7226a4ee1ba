// The steps of a built graph that decide what runs. Each is given a stream that is bound to the graph.
#pragma once

#include "stubs/device/graph.h"

namespace fakenpu::device {

// A place in a lane.
class Label : public Resource {
 public:
  static constexpr ResourceKind kKind = ResourceKind::kLabel;

  explicit Label(const Context& context) : Resource(kKind), context(&context) {}

  void Set(Stream& stream);

  const Context* const context;
  bool listed = false;
  std::weak_ptr<Lane> lane;
  std::optional<size_t> step;
};

class LabelList : public Resource {
 public:
  static constexpr ResourceKind kKind = ResourceKind::kLabelList;

  explicit LabelList(std::vector<std::shared_ptr<Label>> labels);

  const std::vector<std::shared_ptr<Label>> labels;
};

// Goes on at the label whose index is in device memory; at the last of the `count` for any greater index.
void AddSwitchByIndex(Stream& stream, const void* index, uint32_t count, LabelList& list);

// If the two integers in device memory compare so, starts `target` and stops this stream.
using Condition = bool (*)(int64_t left, int64_t right);
void AddSwitch(Stream& stream, const void* left, const void* right, size_t size, Condition holds, Stream& target);

// Starts `target`, and goes on.
void AddActivation(Stream& stream, Stream& target);

// A replay that never reaches this never ends.
void AddEnd(Graph& graph, Stream& stream);

}  // namespace fakenpu::device
