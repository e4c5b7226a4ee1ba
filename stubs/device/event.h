// Events: marks on a stream, which the host and other streams can wait for.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "stubs/device/stream.h"

namespace fakenpu::device {

// How long a stream may wait for an event before the task fails; per machine.
struct WaitLimit {
  std::optional<scenario::Duration> time;
};

// One recording of an event.
struct Mark {
  // The running task reaches it, or waits for that.
  void Reach(const Task& task);
  Progress Await(const Task& task) const;

  Point point;  // No timeline while a wait is ahead of its record.
  bool reached = false;
  Past past;
  Clock::time_point time;
};

std::shared_ptr<const Work> RecordOf(std::shared_ptr<Mark> mark);
std::shared_ptr<const Work> WaitOn(std::shared_ptr<Mark> mark);

// An event as the hardware has it: a record sets it, a reset clears it, and a wait ends while it is set. A graph's
// steps use this, since the host does not queue them and so gives them no order.
struct Latch {
  std::shared_ptr<Mark> set_by;
};

class Event : public Resource {
 public:
  static constexpr ResourceKind kKind = ResourceKind::kEvent;

  struct Traits {
    bool reusable = false;  // It needs no reset, and counts as complete until it is recorded.
    bool streams_can_wait = true;
    bool wait_may_come_first = false;
    bool timed = true;
    bool takes_id = false;
  };

  static Event& Create(Device& device, Traits traits, uint32_t flags);
  Event(Device& device, Traits traits, uint32_t flags)
      : Resource(kKind), device(device), traits(traits), flags(flags) {}

  virtual void Record(Stream& stream);
  void Reset(Stream& stream);
  virtual void MakeWait(Stream& stream, std::optional<scenario::Duration> limit);

  // The work of a record or a wait, which the caller must queue at once. Null if there is nothing to wait for.
  std::shared_ptr<const Work> NextRecord(std::shared_ptr<Context> context);
  std::shared_ptr<const Work> NextWait(std::optional<scenario::Duration> limit);

  bool in_graph() const { return latch_ != nullptr; }

  virtual bool recorded() const { return latest_ != nullptr; }

  // Whether the latest record is complete, or there is none.
  virtual bool Query();
  virtual void Synchronize(Milliseconds timeout);

  // Whether every stream that was made to wait has got past that.
  bool QueryWaits();

  // When the latest record was reached. Refuses the call if that is not known.
  Clock::time_point Time() const;

  uint32_t Id();

  Device& device;
  const Traits traits;
  const uint32_t flags;  // As the program gave them.

 protected:
  void OnRelease() override;

 private:
  void ObserveLatest(const Mark& mark, const Context& context);
  void LatchIfKept(const Stream& stream);

  std::shared_ptr<Mark> latest_;
  std::shared_ptr<Mark> awaited_;  // What a wait that is queued now waits for.
  std::shared_ptr<Latch> latch_;   // Once a graph has used it.
  std::shared_ptr<Context> recorded_in_;
  std::vector<Point> waits_;
  std::optional<uint32_t> id_;
  uint64_t polled_ = 0;
  bool reset_ahead_ = false;  // Of the record that a queued wait still needs, which that reset will then clear.
};

}  // namespace fakenpu::device
