// race: two streams touch the same bytes, one writing, with nothing ordering them. Also in-flight, where one of the two
// is a synchronous write by the host. Accesses are compared as tasks run, when all that orders them is known.

#include <algorithm>
#include <map>

#include "stubs/checks/checks.h"
#include "stubs/checks/conflict.h"

namespace fakenpu::device::checks {
namespace {

constexpr size_t kFewestSegmentsSwept = 256;
constexpr size_t kMostSegments = 65536;
constexpr size_t kMostReaders = 8;

// Bytes that have the same last write, and the same reads since.
struct Segment {
  uintptr_t end;
  Access write;
  std::vector<Access> reads;
};

struct History {
  std::map<uintptr_t, Segment> segments;  // By address.
  size_t sweep_at = kFewestSegmentsSwept;

  // Makes a segment start at the address, if one spans it. Returns the first from there on.
  std::map<uintptr_t, Segment>::iterator SplitAt(uintptr_t address) {
    const auto next = segments.lower_bound(address);
    if (next == segments.begin() || std::prev(next)->second.end <= address) return next;
    Segment& spanning = std::prev(next)->second;
    const auto tail = segments.emplace_hint(next, address, spanning);
    spanning.end = address;
    return tail;
  }
};

class RaceCheck : public UseWatcher {
 public:
  explicit RaceCheck(Machine& machine) : machine_(machine) {}

 private:
  void OnAccess(const Range& range, bool write, const Task* task) override {
    if (!CanConflict(task, write)) return;
    const bool idle = task == nullptr && machine_.scheduler.OldestQueued() == UINT64_MAX;
    if (idle && range.allocation->parts.Find<History>() == nullptr) return;
    auto& history = range.allocation->parts.Get<History>();
    if (history.segments.size() >= history.sweep_at) Sweep(history);

    const CurrentAccess current(machine_, task, write);
    const Access& access = current.access;
    const auto ordered = [&](const Access& earlier) { return current.Follows(earlier); };

    const uintptr_t end = range.address + range.size;
    const auto last = history.SplitAt(end);
    auto segment = history.SplitAt(range.address);
    for (uintptr_t at = range.address; at < end; at = segment++->second.end) {
      if (segment == last || segment->first > at) {
        segment = history.segments.emplace_hint(segment, at, Segment{segment == last ? end : segment->first, {}, {}});
      }
      Segment& seen = segment->second;
      const auto bytes = [&] { return range.Part(at - range.address, seen.end - at); };
      if (!ordered(seen.write)) current.ReportConflict(bytes(), seen.write);
      seen.reads.erase(std::remove_if(seen.reads.begin(), seen.reads.end(), ordered), seen.reads.end());
      if (write && !seen.reads.empty()) current.ReportConflict(bytes(), seen.reads.back());
      if (write) continue;
      if (seen.reads.size() == kMostReaders) seen.reads.erase(seen.reads.begin());
      seen.reads.push_back(access);
    }
    if (!write) return;
    const auto first = history.segments.find(range.address);
    history.segments.erase(std::next(first), last);
    first->second.end = end;
    first->second.write = access;
    first->second.reads.clear();
  }

  // Forgets what every task that is still to run is ordered after, and all else too if that leaves too much.
  void Sweep(History& history) const {
    const Past settled{machine_.scheduler.OldestQueued(), {}};
    const auto is_settled = [&](const Access& access) {
      return access.tick <= settled.tick && settled.Includes(access.point);
    };
    for (auto segment = history.segments.begin(); segment != history.segments.end();) {
      const Segment& seen = segment->second;
      const bool forget = is_settled(seen.write) && std::all_of(seen.reads.begin(), seen.reads.end(), is_settled);
      segment = forget ? history.segments.erase(segment) : std::next(segment);
    }
    if (history.segments.size() > kMostSegments) history.segments.clear();
    history.sweep_at = std::max(kFewestSegmentsSwept, 2 * history.segments.size());
  }

  Machine& machine_;
};

}  // namespace

Check Race(Machine& machine) { return std::make_unique<RaceCheck>(machine); }

}  // namespace fakenpu::device::checks
