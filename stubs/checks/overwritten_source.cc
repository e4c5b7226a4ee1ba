// in-flight: the host writes to a copy's pinned source before it has waited for the copy. Such writes make no call, so
// the source is hashed when the copy is queued and again at each later step: when it runs, before the runtime writes
// there, and when the host learns that it is finished.
#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <deque>
#include <map>

#include "stubs/checks/checks.h"

namespace fakenpu::device::checks {
namespace {

constexpr size_t kLongestHashedWhole = 4 << 20;
constexpr size_t kSamples = 1024;
constexpr size_t kSampleSize = 256;
constexpr size_t kMostGuardsOnAStream = 4096;

size_t Hash(const Range& range) {
  const char* bytes = range.Bytes();

  if (range.size <= kLongestHashedWhole) return XXH3_64bits(bytes, range.size);
  size_t sum = 0;
  for (size_t sample = 0; sample < kSamples; ++sample) {
    sum = sum * 31 + XXH3_64bits(bytes + (range.size - kSampleSize) * sample / (kSamples - 1), kSampleSize);
  }
  return sum;
}

class Guard;

// An allocation's armed guards, by address.
struct Armed {
  std::multimap<uintptr_t, Guard*> guards;
  size_t longest = 0;
};

class Guard {
 public:
  Guard(Range source, const Task& task)
      : task(task.point.task), source(std::move(source)), timeline_(*task.point.timeline), origin_(task.origin) {
    Arm();
  }
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
  ~Guard() { Disarm(); }

  // Perhaps by another process.
  bool Waited() const { return task <= timeline_.observed(); }

  bool armed() const { return armed_ != nullptr; }

  void Arm() {
    Disarm();
    auto& shared = source.allocation->parts.Get<std::shared_ptr<Armed>>();
    if (shared == nullptr) shared = std::make_shared<Armed>();
    armed_ = shared;
    armed_->longest = std::max(armed_->longest, source.size);
    entry_ = armed_->guards.emplace(source.address, this);
    hash_ = Hash(source);
    hashed_at_ = model_releases;
  }

  void Disarm() {
    if (armed()) std::exchange(armed_, nullptr)->guards.erase(entry_);
  }

  void Verify() {
    if (!armed() || !source.allocation->live()) return;
    // A wait runs the copy and then sees it finished, often with no turn for the program between the two.
    if (std::exchange(hashed_at_, model_releases) == model_releases || Hash(source) == hash_) return;
    Disarm();
    Report(FindingKind::kInFlight,
           fmt::format("the host wrote to the source of {}, {}, before it had waited for the copy", origin_.name(),
                       source.Describe()),
           origin_, {"noticed in", Here()}, {"allocated", source.allocation->made});
  }

  const uint64_t task;
  const Range source;
  bool has_run = false;

 private:
  const Timeline& timeline_;  // Which holds this.
  Origin origin_;
  size_t hash_ = 0;
  uint64_t hashed_at_ = 0;
  std::shared_ptr<Armed> armed_;
  std::multimap<uintptr_t, Guard*>::iterator entry_;
};

using Guards = std::deque<Guard>;

class OverwrittenSourceCheck : public UseWatcher {
  void OnQueuedRead(const Range& range, const Task& task) override {
    if (range.location() != Location::kPinned || !range.allocation->live() || !IsChecked(FindingKind::kInFlight))
      return;
    auto& guards = task.point.timeline->parts.Get<Guards>();
    if (guards.size() == kMostGuardsOnAStream) guards.pop_front();
    guards.emplace_back(range, task);
  }

  void OnAccess(const Range& range, bool write, const Task* task) override {
    if (range.location() != Location::kPinned) return;
    if (write) return BeforeWrite(range);
    auto* guards = task != nullptr ? task->point.timeline->parts.Find<Guards>() : nullptr;
    if (guards == nullptr) return;
    auto guard = std::partition_point(guards->begin(), guards->end(),
                                      [&](const Guard& one) { return one.task < task->point.task; });
    for (; guard != guards->end() && guard->task == task->point.task; ++guard) {
      if (guard->source.address != range.address || std::exchange(guard->has_run, true)) continue;
      // An earlier task may have filled the source; so may a host function, or the host before it let the stream go on.
      const bool held_for_the_host = task->stream->past.tick > task->issued_at;
      guard->armed() && !held_for_the_host ? guard->Verify() : guard->Arm();
    }
  }

  // The race check judges writes that go through the runtime.
  static void BeforeWrite(const Range& range) {
    const auto* shared = range.allocation->parts.Find<std::shared_ptr<Armed>>();
    if (shared == nullptr) return;
    auto& guards = (*shared)->guards;
    for (auto entry = guards.upper_bound(range.address - (*shared)->longest);
         entry != guards.end() && entry->first < range.address + range.size;) {
      Guard& guard = *entry++->second;
      if (guard.source.address + guard.source.size <= range.address) continue;
      if (guard.has_run && !guard.Waited()) guard.Verify();
      guard.Disarm();
    }
  }

  void OnObserved(Timeline& timeline, uint64_t before) override {
    auto* guards = timeline.parts.Find<Guards>();
    for (; guards != nullptr && !guards->empty() && guards->front().task <= timeline.observed(); guards->pop_front()) {
      // Another process may have waited for it, and told this one.
      if (guards->front().task > before && guards->front().has_run) guards->front().Verify();
    }
  }
};

}  // namespace

Check OverwrittenSource() { return std::make_unique<OverwrittenSourceCheck>(); }

}  // namespace fakenpu::device::checks
