// The order of things. A stream's tasks are numbered; the host's actions are ordered by ticks of the machine.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "stubs/core/commons.h"
#include "stubs/device/parts.h"

namespace fakenpu::device {

class Stream;

using Tick = uint64_t;

// The latest times at which the host learnt that more of a stream's tasks were finished.
struct Observations {
  struct Observation {
    Tick tick;
    uint64_t task;
  };
  uint64_t forgotten;  // The last task of those before.
  uint64_t count;
  std::array<Observation, 32> latest;
};

// Where all processes see them; see sharing.h.
struct SharedTimeline {
  uint64_t id;
  std::array<char, 48> name;
  Observations observations;
};

// How far one stream has got. It outlives the stream.
class Timeline {
 public:
  // The last task that the host knew to be finished at that tick. Errs towards later for ticks long past.
  uint64_t ObservedAt(Tick tick) const;
  uint64_t observed() const { return ObservedAt(UINT64_MAX); }

  // Whether the next observation makes it forget what had been observed at that tick.
  bool SoonForgets(Tick tick) const {
    return own_.count == own_.latest.size() && tick < own_.latest[own_.count / 2 - 1].tick;
  }

  // Returns the last task that had been observed before.
  uint64_t Observe(uint64_t task, Tick tick);

  const Observations& observations() const { return own_; }
  void Share(std::shared_ptr<Commons> commons, SharedTimeline& entry);
  void Unshare();

  // 0 unless it is shared.
  uint64_t shared_id() const { return shared_ != nullptr && shared_->id == shared_id_ ? shared_id_ : 0; }

  std::string name;
  Stream* stream = nullptr;
  uint64_t queued = 0;
  uint64_t done = 0;
  Parts parts;

 private:
  Observations own_{};
  std::shared_ptr<Commons> commons_;
  SharedTimeline* shared_ = nullptr;
  uint64_t shared_id_ = 0;
};

// A task, and so all before it on its stream.
struct Point {
  std::shared_ptr<Timeline> timeline;
  uint64_t task = 0;

  bool done() const { return timeline == nullptr || timeline->done >= task; }
  bool observed() const { return timeline == nullptr || timeline->observed() >= task; }
};

// All that is ordered before something.
struct Past {
  Tick tick = 0;              // All that the host had done, or had seen finished, by then.
  std::vector<Point> points;  // And these; sorted by timeline.

  bool Includes(const Point& point) const;
  void Merge(const Past& other);
  void Sort();
};

}  // namespace fakenpu::device
