#include "stubs/device/transfer.h"

#include <algorithm>
#include <cstring>

#include "stubs/device/machine.h"

namespace fakenpu::device {
namespace {

// Longer copies would hold up other threads.
constexpr size_t kLongestLockedCopy = 256 << 10;

// The checks follow each row of a 2D copy, since another stream may own the bytes between them; but not more than this.
constexpr size_t kMostCheckedRows = 4096;

void FillBytes(const Range& to, uint8_t value) {
  if (to.storage != nullptr) return to.storage->Fill(to.offset(), to.size, value);
  std::memset(to.Bytes(), value, to.size);
}

void TouchFromHost(Machine& machine, const Range& range, bool write) {
  if (range.allocation != nullptr && range.allocation->live()) machine.Tell(&Watcher::OnAccess, range, write, nullptr);
}

size_t Extent(size_t rows, size_t pitch, size_t width) {
  size_t extent = 0;
  return __builtin_mul_overflow(rows - 1, pitch, &extent) || __builtin_add_overflow(extent, width, &extent) ? SIZE_MAX
                                                                                                            : extent;
}

// A copy whose pointers have been checked.
class Transfer {
 public:
  Transfer(Machine& machine, const Copy& copy)
      : shape_(copy),
        to_(Resolve(machine, copy.to, Extent(copy.rows, copy.to_pitch, copy.width), true)),
        from_(Resolve(machine, copy.from, Extent(copy.rows, copy.from_pitch, copy.width), false)) {}

  size_t size() const { return shape_.rows * shape_.width; }
  void Corrupt(scenario::Corruption corruption) { corruption_ = corruption; }

  void Use(const Task& task) const {
    task.Use(to_, true);
    if (shape_.rows == 1) return task.Use(from_, false);
    if (from_.allocation != nullptr) task.Use(*from_.allocation);
  }

  template <typename Toucher>
  void Run(const Toucher& touch) const {
    if (shape_.rows == 1) {
      touch(from_, false);
      touch(to_, true);
      MoveBytes(to_, from_);
    }
    for (size_t row = 0; shape_.rows > 1 && row < shape_.rows; ++row) {
      const Range to = to_.Part(row * shape_.to_pitch, shape_.width);
      const Range from = from_.Part(row * shape_.from_pitch, shape_.width);
      // Every write to pinned memory counts, or it would be taken for the program's own.
      if (row < kMostCheckedRows) touch(from, false);
      if (row < kMostCheckedRows || to.location() == Location::kPinned) touch(to, true);
      MoveBytes(to, from);
    }
    if (!corruption_) return;
    const size_t offset = corruption_->offset / shape_.width * shape_.to_pitch + corruption_->offset % shape_.width;
    *reinterpret_cast<uint8_t*>(to_.Part(offset, 1).Bytes()) ^= corruption_->mask;
  }

 private:
  Copy shape_;
  Range to_;
  Range from_;
  std::optional<scenario::Corruption> corruption_;
};

// A rule's offset counts through all the copies of a batch.
std::vector<Transfer> Prepare(Machine& machine, const std::vector<Copy>& copies) {
  std::vector<Transfer> transfers;
  transfers.reserve(copies.size());
  size_t total = 0;
  for (const Copy& copy : copies) total += transfers.emplace_back(machine, copy).size();
  std::optional<scenario::Corruption> corruption = TakeCorruption(total);
  for (auto transfer = transfers.begin(); corruption; corruption->offset -= transfer++->size()) {
    if (corruption->offset >= transfer->size()) continue;
    transfer->Corrupt(*corruption);
    break;
  }
  return transfers;
}

class CopyWork : public Work {
 public:
  explicit CopyWork(std::vector<Transfer> transfers, std::shared_ptr<void> keep = nullptr)
      : transfers_(std::move(transfers)), keep_(std::move(keep)) {}

  void OnQueued(Task& task) const override {
    for (const Transfer& transfer : transfers_) transfer.Use(task);
  }

  Progress Run(Task& task) const override {
    for (const Transfer& transfer : transfers_)
      transfer.Run([&](const Range& range, bool write) { task.Touch(range, write); });
    return {};
  }

 private:
  std::vector<Transfer> transfers_;
  std::shared_ptr<void> keep_;
};

class FillWork : public Work {
 public:
  FillWork(Range to, uint8_t value) : to_(std::move(to)), value_(value) {}

  void OnQueued(Task& task) const override { task.Use(to_, true); }

  Progress Run(Task& task) const override {
    task.Touch(to_, true);
    FillBytes(to_, value_);
    return {};
  }

 private:
  Range to_;
  uint8_t value_;
};

}  // namespace

void MoveBytes(const Range& to, const Range& from) {
  const bool overlapping = to.storage != nullptr && to.storage == from.storage;
  if (overlapping) from.Bytes();
  for (size_t done = 0; done < to.size;) {
    const size_t left = to.size - done;
    const Storage::Run run =
        from.storage != nullptr ? from.storage->RunAt(from.offset() + done, left) : Storage::Run{left, std::nullopt};
    if (run.value) {
      FillBytes(to.Part(done, run.size), *run.value);
    } else {
      const char* source =
          from.storage != nullptr ? from.storage->Bytes(from.offset() + done, run.size) : from.Bytes() + done;
      char* target =
          to.storage != nullptr ? to.storage->BytesToOverwrite(to.offset() + done, run.size) : to.Bytes() + done;
      std::optional<Unlocked> unlocked;
      if (run.size > kLongestLockedCopy) unlocked.emplace();
      std::memmove(target, source, run.size);
    }
    done += run.size;
  }
}

Direction DirectionOf(const Copy& copy) {
  const bool to_device = LocationOf(copy.to) == Location::kDevice;
  if (LocationOf(copy.from) == Location::kDevice)
    return to_device ? Direction::kDeviceToDevice : Direction::kDeviceToHost;
  return to_device ? Direction::kHostToDevice : Direction::kHostToHost;
}

void CheckDirection(Machine& machine, const Copy& copy, Direction named) {
  const Direction real = DirectionOf(copy);
  if (named != Direction::kAny && named != real) machine.Tell(&Watcher::OnWrongDirection, named, real);
}

Direction ReviseDirection(const Copy& copy, Direction named) {
  if (named == Direction::kAny || !InvolvesPageable(copy)) return DirectionOf(copy);
  const auto could_be = [](const void* pointer, bool on_device) {
    const Location location = LocationOf(pointer);
    return location == Location::kPageable || (location == Location::kDevice) == on_device;
  };
  Require(could_be(copy.from, named == Direction::kDeviceToHost || named == Direction::kDeviceToDevice) &&
              could_be(copy.to, named == Direction::kHostToDevice || named == Direction::kDeviceToDevice),
          "the kind of copy does not match the pointers");
  return named;
}

bool InvolvesPageable(const Copy& copy) {
  return LocationOf(copy.to) == Location::kPageable || LocationOf(copy.from) == Location::kPageable;
}

void CopyNow(Machine& machine, const std::vector<Copy>& copies) {
  for (const Transfer& transfer : Prepare(machine, copies)) {
    transfer.Run([&](const Range& range, bool write) { TouchFromHost(machine, range, write); });
  }
  machine.scheduler.RunDue();  // A task may be waiting for these bytes.
}

void CopyNow(Machine& machine, const Copy& copy) { CopyNow(machine, std::vector<Copy>{copy}); }

void CopyLater(Stream& stream, const std::vector<Copy>& copies) {
  stream.context->RequireNotStopped();
  stream.Enqueue(std::make_shared<CopyWork>(Prepare(stream.machine(), copies)));
}

void CopyAfterWaiting(Stream& stream, const Copy& copy) {
  const auto kept = stream.Shared<Stream>();
  // There is no task, but a rule about this call's task can still be met: by one that does nothing.
  if (HasTaskFault()) stream.Enqueue(std::make_shared<CopyWork>(std::vector<Transfer>()));
  stream.Synchronize(kForever);
  CopyNow(stream.machine(), copy);
}

void CopyLaterFromSnapshot(Stream& stream, const Copy& copy) {
  Machine& machine = stream.machine();
  Resolve(machine, copy.to, copy.width, true);
  const char* bytes = Resolve(machine, copy.from, copy.width, false).Bytes();
  auto snapshot = std::make_shared<std::vector<char>>(bytes, bytes + copy.width);
  stream.Enqueue(std::make_shared<CopyWork>(Prepare(machine, {{copy.to, snapshot->data(), copy.width}}), snapshot));
}

void FillNow(Machine& machine, void* to, size_t size, uint8_t value) {
  const Range range = Resolve(machine, to, size, true);
  TouchFromHost(machine, range, true);
  FillBytes(range, value);
  machine.scheduler.RunDue();
}

void FillLater(Stream& stream, void* to, size_t size, uint8_t value) {
  stream.Enqueue(std::make_shared<FillWork>(Resolve(stream.machine(), to, size, true), value));
}

}  // namespace fakenpu::device
