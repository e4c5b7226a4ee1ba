// race and in-flight between processes: the latest accesses to each shared block are kept where all of them can see.
#include <algorithm>
#include <cstring>

#include "stubs/checks/checks.h"
#include "stubs/checks/conflict.h"
#include "stubs/device/sharing.h"

namespace fakenpu::device::checks {
namespace {

// The top of a stack, as far as it lies in one file.
struct SharedStack {
  std::array<char, 256> module;
  std::array<uintptr_t, 7> offsets;
  uint64_t size;

  void Write(const Stack* stack) {
    size = 0;
    if (stack == nullptr || stack->size == 0) return;
    const char* first = (*stack)[0].module;
    std::strncpy(module.data(), first, module.size() - 1);
    for (; size < std::min(stack->size, offsets.size()) && (*stack)[size].module == first; ++size)
      offsets[size] = (*stack)[size].offset;
  }

  const Stack* Read() const {
    std::vector<Frame> frames;
    for (size_t index = 0; index < size; ++index) frames.push_back({module.data(), offsets[index]});
    return InternStack(std::move(frames));
  }
};

struct AccessLogs {
  static constexpr char kName[] = "accesses";
  static constexpr size_t kKept = 128;

  struct Entry {
    SegmentId segment;
    uint64_t begin;
    uint64_t end;
    MemberId member;
    SharedPoint point;
    Tick tick;
    uint32_t function;
    bool write;
  };
  struct Log {
    uint64_t count;
    std::array<Entry, kKept> entries;
    std::array<SharedStack, kKept> stacks;
  };

  std::array<Log, 251> logs;  // By segment.
};

class SharedRaceCheck : public UseWatcher {
 public:
  explicit SharedRaceCheck(Machine& machine) : machine_(machine) {}

 private:
  void OnAccess(const Range& range, bool write, const Task* task) override {
    if (!CanConflict(task, write)) return;
    for (size_t done = 0; done < range.size;) {
      const std::optional<Allocation::SharedBytes> shared = range.allocation->SharedAt(range.offset() + done);
      if (!shared || shared->size == 0) return;
      const Range part = range.Part(done, std::min(shared->size, range.size - done));
      Compare(part, *shared, CurrentAccess(machine_, task, write));
      done += part.size;
    }
  }

  void Compare(const Range& range, const Allocation::SharedBytes& shared, const CurrentAccess& current) {
    Commons& commons = machine_.commons();
    const auto lock = commons.Lock();
    auto& logs = commons.Table<AccessLogs>().logs;
    AccessLogs::Log& log = logs[shared.segment % logs.size()];
    const Access& access = current.access;
    const AccessLogs::Entry own{shared.segment,
                                shared.offset,
                                shared.offset + range.size,
                                commons.self(),
                                Publish(machine_, access.point),
                                access.tick,
                                access.origin.function,
                                access.write};
    for (size_t index = 0; index < std::min<size_t>(log.count, AccessLogs::kKept); ++index) {
      const AccessLogs::Entry& entry = log.entries[index];
      const uint64_t begin = std::max(entry.begin, own.begin);
      const uint64_t end = std::min(entry.end, own.end);
      if (entry.segment != own.segment || entry.member == own.member || begin >= end || !(entry.write || own.write))
        continue;
      Access earlier{Adopt(machine_, entry.point), entry.tick, {entry.function, nullptr}, entry.write};
      // A process's end finishes its work, and the others may have waited for that.
      if (current.Follows(earlier) || (!earlier.point.observed() && !commons.IsAlive(entry.member))) continue;
      earlier.origin.stack = log.stacks[index].Read();
      current.ReportConflict(range.Part(begin - own.begin, end - begin), earlier);
    }
    const size_t index = log.count++ % AccessLogs::kKept;
    log.entries[index] = own;
    log.stacks[index].Write(access.origin.stack);
  }

  Machine& machine_;
};

}  // namespace

Check SharedRace(Machine& machine) { return std::make_unique<SharedRaceCheck>(machine); }

}  // namespace fakenpu::device::checks
