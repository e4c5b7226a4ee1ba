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

constexpr uint32_t kEachByte = 0x01010101;

void FillWords(const Range& to, uint32_t word) {
  if (word == (word & 0xff) * kEachByte) return FillBytes(to, word);
  char* bytes = to.Bytes();
  for (size_t offset = 0; offset < to.size; offset += sizeof word) std::memcpy(bytes + offset, &word, sizeof word);
}

// `storage` is the target's, if it has any.
void MoveUnlocked(Storage* storage, char* target, const char* source, size_t size) {
  if (storage != nullptr) ++storage->unlocked_copies;
  {
    const Unlocked unlocked;
    std::memmove(target, source, size);
  }
  --model_releases;  // The thread has only copied.
  if (storage != nullptr) --storage->unlocked_copies;
}

bool IsManaged(const void* pointer) {
  const Allocation* allocation = AllocationAt(pointer);
  return allocation != nullptr && allocation->managed;
}

void TouchFromHost(Machine& machine, const Range& range, bool write) {
  if (range.allocation != nullptr && range.allocation->live())
    machine.Tell(&UseWatcher::OnAccess, range, write, nullptr);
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
    if (from_.allocation != nullptr) from_.allocation->UsedBy(task, from_.offset(), from_.size);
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

void RunNow(Machine& machine, catalog::Span<Transfer> transfers) {
  for (const Transfer& transfer : transfers) {
    transfer.Run([&](const Range& range, bool write) { TouchFromHost(machine, range, write); });
  }
  machine.scheduler.RunDue();  // A task may be waiting for these bytes.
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
  FillWork(Range to, uint32_t word) : to_(std::move(to)), word_(word) {}

  void OnQueued(Task& task) const override { task.Use(to_, true); }

  Progress Run(Task& task) const override {
    task.Touch(to_, true);
    FillWords(to_, word_);
    return {};
  }

 private:
  Range to_;
  uint32_t word_;
};

class IndirectCopyWork : public Work {
 public:
  struct Address {
    Range word;
    size_t offset;

    void* Read(const Task& task) const {
      task.Touch(word, false);
      uintptr_t address = 0;
      std::memcpy(&address, word.Bytes(), sizeof address);
      return reinterpret_cast<void*>(address + offset);
    }
  };

  IndirectCopyWork(Address to, Address from, size_t size) : to_(std::move(to)), from_(std::move(from)), size_(size) {}

  void OnQueued(Task& task) const override {
    task.Use(to_.word, false);
    task.Use(from_.word, false);
  }

  Progress Run(Task& task) const override {
    const Copy copy{to_.Read(task), from_.Read(task), size_};
    Require(!InvolvesPageable(copy), "an address that the copy has read is not the device's", kCopyFailed);
    const Transfer transfer(task.stream->machine(), copy);
    transfer.Use(task);
    transfer.Run([&](const Range& range, bool write) { task.Touch(range, write); });
    return {};
  }

 private:
  static constexpr auto kCopyFailed = static_cast<Status>(507013);

  Address to_;
  Address from_;
  size_t size_;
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
      if (run.size > kLongestLockedCopy) {
        MoveUnlocked(to.storage.get(), target, source, run.size);
      } else {
        std::memmove(target, source, run.size);
      }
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
  if (named != Direction::kAny && named != real && !IsManaged(copy.to) && !IsManaged(copy.from))
    machine.Tell(&Watcher::OnWrongDirection, named, real);
}

Direction ReviseDirection(const Copy& copy, Direction named) {
  if (named == Direction::kAny || !InvolvesPageable(copy)) return DirectionOf(copy);
  const auto could_be = [](const void* pointer, bool on_device) {
    const Location location = LocationOf(pointer);
    return location == Location::kPageable || (location == Location::kDevice) == on_device || IsManaged(pointer);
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
  const std::vector<Transfer> transfers = Prepare(machine, copies);
  RunNow(machine, {transfers.data(), transfers.size()});
}

void CopyNow(Machine& machine, const Copy& copy) {
  Transfer transfer(machine, copy);
  if (const std::optional<scenario::Corruption> corruption = TakeCorruption(transfer.size()))
    transfer.Corrupt(*corruption);
  RunNow(machine, {&transfer, 1});
}

void CopyLater(Stream& stream, const std::vector<Copy>& copies) {
  stream.context->RequireNotStopped();
  stream.Enqueue(std::make_shared<CopyWork>(Prepare(stream.machine(), copies)));
}

void CopyAfterWaiting(Stream& stream, const std::vector<Copy>& copies) {
  Require(!stream.capturing, "a copy of pageable memory cannot be captured");
  const auto kept = stream.Shared<Stream>();
  // There is no task, but a rule about this call's task can still be met: by one that does nothing.
  if (HasTaskFault()) stream.Enqueue(std::make_shared<CopyWork>(std::vector<Transfer>()));
  stream.Synchronize(kForever);
  CopyNow(stream.machine(), copies);
}

void CopyLaterFromSnapshot(Stream& stream, const Copy& copy) {
  Machine& machine = stream.machine();
  Resolve(machine, copy.to, copy.width, true);
  const char* bytes = Resolve(machine, copy.from, copy.width, false).Bytes();
  auto snapshot = std::make_shared<std::vector<char>>(bytes, bytes + copy.width);
  stream.Enqueue(std::make_shared<CopyWork>(Prepare(machine, {{copy.to, snapshot->data(), copy.width}}), snapshot));
}

void CopyIndirectLater(Stream& stream, const Copy& copy, size_t to_offset, size_t from_offset) {
  Require(!InvolvesPageable(copy), "the addresses must be held in memory that the device can read");
  const auto address = [&](const void* word, size_t offset) {
    return IndirectCopyWork::Address{Resolve(stream.machine(), word, sizeof(uintptr_t), false), offset};
  };
  stream.Enqueue(
      std::make_shared<IndirectCopyWork>(address(copy.to, to_offset), address(copy.from, from_offset), copy.width));
}

void FillNow(Machine& machine, void* to, size_t size, uint8_t value) {
  FillWordsNow(machine, to, size, value * kEachByte);
}

void FillLater(Stream& stream, void* to, size_t size, uint8_t value) {
  FillWordsLater(stream, to, size, value * kEachByte);
}

void FillWordsNow(Machine& machine, void* to, size_t size, uint32_t word) {
  const Range range = Resolve(machine, to, size, true);
  TouchFromHost(machine, range, true);
  FillWords(range, word);
  machine.scheduler.RunDue();
}

void FillWordsLater(Stream& stream, void* to, size_t size, uint32_t word) {
  stream.Enqueue(std::make_shared<FillWork>(Resolve(stream.machine(), to, size, true), word));
}

}  // namespace fakenpu::device
