#include "stubs/device/sharing.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "stubs/device/machine.h"

namespace fakenpu::device {
namespace {

struct SharedTimelines {
  static constexpr char kName[] = "timelines";
  static constexpr size_t kSize = 8192;

  uint64_t last_id;  // An id's remainder is its entry.
  std::array<SharedTimeline, kSize> entries;
};

// This process's timelines that are published, and its stand-ins for those of others.
struct KnownTimelines {
  std::unordered_map<uint64_t, std::shared_ptr<Timeline>> by_entry;
};

}  // namespace

SharedPoint Publish(Machine& machine, const Point& point) {
  if (point.timeline == nullptr) return {0, 0};
  Timeline& timeline = *point.timeline;
  if (timeline.shared_id() != 0) return {timeline.shared_id(), point.task};
  Commons& commons = machine.commons();
  const auto lock = commons.Lock();
  auto& table = commons.Table<SharedTimelines>();
  // The oldest entry makes way. Its stream's earlier tasks then count as observed, which can only silence a check.
  const uint64_t id = ++table.last_id;
  SharedTimeline& entry = table.entries[id % SharedTimelines::kSize];
  entry.id = id;
  entry.name = {};
  fmt::format_to_n(entry.name.data(), entry.name.size() - 1, "{} of process {}", timeline.name, getpid());
  entry.observations = timeline.observations();
  timeline.Share(commons.shared_from_this(), entry);
  machine.parts.Get<KnownTimelines>().by_entry[id % SharedTimelines::kSize] = point.timeline;
  return {id, point.task};
}

Point Adopt(Machine& machine, const SharedPoint& point) {
  Commons& commons = machine.commons();
  const auto lock = commons.Lock();
  SharedTimeline& entry = commons.Table<SharedTimelines>().entries[point.timeline % SharedTimelines::kSize];
  if (point.timeline == 0 || entry.id != point.timeline) return {};
  std::shared_ptr<Timeline>& timeline =
      machine.parts.Get<KnownTimelines>().by_entry[point.timeline % SharedTimelines::kSize];
  if (timeline == nullptr || timeline->shared_id() != point.timeline) {
    timeline = std::make_shared<Timeline>();
    timeline->name = entry.name.data();
    timeline->queued = timeline->done = UINT64_MAX;  // Only what has run is ever published.
    timeline->Share(commons.shared_from_this(), entry);
  }
  return {timeline, point.task};
}

void SharedPast::Merge(Machine& machine, const Past& past) {
  Past all = Read(machine);
  all.Merge(past);
  for (; all.points.size() > points_.size(); all.points.pop_back()) machine.scheduler.Observe(all.points.back(), {});
  tick_ = all.points.size() == points_.size() ? machine.NextTick() : all.tick;
  for (size_t index = 0; index < all.points.size(); ++index) points_[index] = Publish(machine, all.points[index]);
  count_ = all.points.size();
}

Past SharedPast::Read(Machine& machine) const {
  Past past{tick_, {}};
  for (size_t index = 0; index < count_; ++index) {
    if (Point point = Adopt(machine, points_[index]); point.timeline != nullptr)
      past.points.push_back(std::move(point));
  }
  past.Sort();
  return past;
}

}  // namespace fakenpu::device
