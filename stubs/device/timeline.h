// The order of things. A stream's tasks are numbered; the host's actions are ordered by ticks of the machine.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "stubs/device/parts.h"

namespace fakenpu::device {

class Stream;

using Tick = uint64_t;

// How far one stream has got. It outlives the stream.
class Timeline {
 public:
  // The last task that the host knew to be finished at that tick. Errs towards later for ticks long past.
  uint64_t ObservedAt(Tick tick) const;
  uint64_t observed() const { return history_.empty() ? forgotten_ : history_.back().task; }

  // Returns whether this is news.
  bool Observe(uint64_t task, Tick tick);

  std::string name;
  Stream* stream = nullptr;
  uint64_t queued = 0;
  uint64_t done = 0;
  Parts parts;

 private:
  struct Observation {
    Tick tick;
    uint64_t task;
  };
  std::vector<Observation> history_;
  uint64_t forgotten_ = 0;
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
};

}  // namespace fakenpu::device
