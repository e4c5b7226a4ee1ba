#include "stubs/device/timeline.h"

#include <algorithm>

namespace fakenpu::device {
namespace {

uint64_t LastBy(const Observations& observations, Tick tick) {
  for (uint64_t index = observations.count; index-- > 0;) {
    if (observations.latest[index].tick <= tick) return observations.latest[index].task;
  }
  return observations.forgotten;
}

void Add(Observations& observations, uint64_t task, Tick tick) {
  auto& latest = observations.latest;
  if (observations.count == latest.size()) {
    observations.count /= 2;
    observations.forgotten = latest[observations.count - 1].task;
    std::copy(latest.begin() + observations.count, latest.end(), latest.begin());
  }
  latest[observations.count++] = {tick, task};
}

bool ByTimeline(const Point& first, const Point& second) { return first.timeline < second.timeline; }

}  // namespace

uint64_t Timeline::ObservedAt(Tick tick) const {
  if (shared_ == nullptr) return LastBy(own_, tick);
  const auto lock = commons_->Lock();
  return shared_id() != 0 ? LastBy(shared_->observations, tick) : done;
}

uint64_t Timeline::Observe(uint64_t task, Tick tick) {
  const auto lock = shared_ != nullptr ? commons_->Lock() : std::unique_lock<RobustMutex>();
  const uint64_t before = observed();
  if (task <= before) return before;
  Add(own_, task, tick);
  if (shared_id() != 0) Add(shared_->observations, task, tick);
  return before;
}

void Timeline::Share(std::shared_ptr<Commons> commons, SharedTimeline& entry) {
  commons_ = std::move(commons);
  shared_ = &entry;
  shared_id_ = entry.id;
}

void Timeline::Unshare() { shared_ = nullptr; }

void Past::Sort() { std::sort(points.begin(), points.end(), ByTimeline); }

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
