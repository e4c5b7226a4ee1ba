// Notifies: a flag that one stream sets and another waits for and clears, in whichever order they are queued.
#pragma once

#include <deque>
#include <optional>
#include <set>

#include "stubs/device/stream.h"

namespace fakenpu::device {

class Notify : public Resource {
 public:
  static constexpr ResourceKind kKind = ResourceKind::kNotify;

  static Notify& Create(Device& device);
  Notify(Device& device, uint32_t id) : Resource(kKind), device(device), id(id) {}

  void Record(Stream& stream);
  void WaitAndReset(Stream& stream, std::optional<scenario::Duration> limit);
  void Reset() { signals_.clear(); }

  Device& device;
  const uint32_t id;

 protected:
  void OnRelease() override;

 private:
  class RecordWork;
  class WaitWork;

  // Hardware has one bit. But there a wait takes its signal at once, where we may run it late; so a record does not
  // merge with an earlier one while a wait that was queued between them is still to run.
  std::deque<Past> signals_;
  std::set<Tick> waits_;
};

}  // namespace fakenpu::device
