#include "stubs/device/timeline.h"

#include <algorithm>

namespace fakenpu::device {
namespace {

constexpr size_t kObservationsKept = 64;

bool ByTimeline(const Point& first, const Point& second) { return first.timeline < second.timeline; }

}  // namespace

uint64_t Timeline::ObservedAt(Tick tick) const {
  const auto last =
      std::find_if(history_.rbegin(), history_.rend(), [&](const Observation& one) { return one.tick <= tick; });
  return last != history_.rend() ? last->task : forgotten_;
}

bool Timeline::Observe(uint64_t task, Tick tick) {
  if (task <= observed()) return false;
  if (history_.size() == kObservationsKept) {
    forgotten_ = history_[kObservationsKept / 2 - 1].task;
    history_.erase(history_.begin(), history_.begin() + kObservationsKept / 2);
  }
  history_.push_back({tick, task});
  return true;
}

bool Past::Includes(const Point& point) const {
  if (point.timeline == nullptr || point.task <= point.timeline->ObservedAt(tick)) return true;
  const auto found = std::lower_bound(points.begin(), points.end(), point, ByTimeline);
  return found != points.end() && found->timeline == point.timeline && found->task >= point.task;
}

void Past::Merge(const Past& other) {
  tick = std::max(tick, other.tick);
  std::vector<Point> all;
  all.reserve(points.size() + other.points.size());
  std::merge(std::make_move_iterator(points.begin()), std::make_move_iterator(points.end()), other.points.begin(),
             other.points.end(), std::back_inserter(all), ByTimeline);
  points.clear();
  for (Point& point : all) {
    if (!points.empty() && points.back().timeline == point.timeline) {
      points.back().task = std::max(points.back().task, point.task);
    } else if (point.task > point.timeline->ObservedAt(tick)) {
      points.push_back(std::move(point));
    }
  }
}

}  // namespace fakenpu::device
