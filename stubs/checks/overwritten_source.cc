// in-flight: the host writes to a copy's pinned source before it has waited for the copy. Such writes make no call, so
// the source is hashed when the copy is queued and again when the host learns that it is finished.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <deque>

#include "stubs/checks/checks.h"

namespace fakenpu::device::checks {
namespace {

constexpr size_t kLongestHashedWhole = 4 << 20;
constexpr size_t kSamples = 1024;
constexpr size_t kSampleSize = 256;
constexpr size_t kMostGuardsOnAStream = 4096;

size_t Hash(const Range& range) {
  const char* bytes = range.Bytes();
  const std::hash<std::string_view> hash;
  if (range.size <= kLongestHashedWhole) return hash({bytes, range.size});
  size_t sum = 0;
  for (size_t sample = 0; sample < kSamples; ++sample) {
    sum = sum * 31 + hash({bytes + (range.size - kSampleSize) * sample / (kSamples - 1), kSampleSize});
  }
  return sum;
}

// The latest writes to an allocation that went through the runtime. The race check judges those.
struct KnownWrites {
  std::array<std::pair<uintptr_t, uintptr_t>, 16> latest{};
  uint64_t count = 0;

  bool Touch(const Range& range, uint64_t since) const {
    if (count - since > latest.size()) return true;
    for (; since < count; ++since) {
      const auto [begin, end] = latest[since % latest.size()];
      if (begin < range.address + range.size && range.address < end) return true;
    }
    return false;
  }
};

struct Guard {
  Range source;
  uint64_t task;
  Origin origin;
  size_t hash = 0;
  uint64_t writes_before = 0;
  uint64_t program_code_before = 0;
};

using Guards = std::deque<Guard>;

class OverwrittenSourceCheck : public Watcher {
  void OnQueuedRead(const Range& range, const Task& task) override {
    if (range.location() != Location::kPinned || !range.allocation->live() || !IsChecked(FindingKind::kInFlight))
      return;
    auto& guards = task.point.timeline->parts.Get<Guards>();
    if (guards.size() == kMostGuardsOnAStream) guards.pop_front();
    Arm(guards.emplace_back(Guard{range, task.point.task, task.origin}));
  }

  void OnAccess(const Range& range, bool write, const Task* task) override {
    if (range.location() != Location::kPinned) return;
    if (write) {
      auto& writes = range.allocation->parts.Get<KnownWrites>();
      writes.latest[writes.count++ % writes.latest.size()] = {range.address, range.address + range.size};
      return;
    }
    auto* guards = task != nullptr ? task->point.timeline->parts.Find<Guards>() : nullptr;
    if (guards == nullptr) return;
    // An earlier task may have filled the source. From here on, it must stay as it is.
    auto guard = std::partition_point(guards->begin(), guards->end(),
                                      [&](const Guard& one) { return one.task < task->point.task; });
    for (; guard != guards->end() && guard->task == task->point.task; ++guard) {
      if (guard->source.address == range.address && IsExcused(*guard)) Arm(*guard);
    }
  }

  void OnProgramCode() override { ++program_code_; }

  void OnObserved(Timeline& timeline, uint64_t before) override {
    auto* guards = timeline.parts.Find<Guards>();
    for (; guards != nullptr && !guards->empty() && guards->front().task <= timeline.observed(); guards->pop_front()) {
      const Guard& guard = guards->front();
      // Another process may have waited for it, and told this one.
      if (guard.task <= before || IsExcused(guard) || Hash(guard.source) == guard.hash) continue;
      Report(FindingKind::kInFlight,
             fmt::format("the host wrote to the source of {}, {}, before it had waited for the copy",
                         guard.origin.name(), guard.source.Describe()),
             guard.origin, {"waited", Here()}, {"allocated", guard.source.allocation->made});
    }
  }

  void Arm(Guard& guard) const {
    guard.hash = Hash(guard.source);
    guard.writes_before = guard.source.allocation->parts.Get<KnownWrites>().count;
    guard.program_code_before = program_code_;
  }

  bool IsExcused(const Guard& guard) const {
    const auto* writes = guard.source.allocation->parts.Find<KnownWrites>();
    return !guard.source.allocation->live() || guard.program_code_before != program_code_ || writes == nullptr ||
           writes->Touch(guard.source, guard.writes_before);
  }

  uint64_t program_code_ = 0;
};

}  // namespace

Check OverwrittenSource() { return std::make_unique<OverwrittenSourceCheck>(); }

}  // namespace fakenpu::device::checks
