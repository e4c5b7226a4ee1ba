#include "stubs/device/stream_value.h"

#include <cstring>

#include "stubs/device/machine.h"
#include "stubs/device/sharing.h"

namespace fakenpu::device {
namespace {

// What came before any write of a value in shared memory.
struct ValueWrites {
  static constexpr char kName[] = "value writes";
  SharedPast past;
};

// Such values are there to be raced on, so the checks hear only that their memory is in use.
class ValueWork : public Work {
 public:
  ValueWork(Range place, uint64_t value, Comparison holds) : place_(std::move(place)), value_(value), holds_(holds) {}

  void OnQueued(Task& task) const override {
    if (place_.allocation != nullptr) task.Use(*place_.allocation);
    // Run late, it could miss a value that is there only for a while, or hold up another process.
    if (holds_ != nullptr || IsShared()) task.stream->machine().scheduler.Hurry(task.point);
  }

  Progress Run(Task& task) const override {
    Machine& machine = task.stream->machine();
    if (holds_ == nullptr) {
      if (IsShared()) {
        const auto lock = machine.commons().Lock();
        machine.commons().Table<ValueWrites>().past.Merge(machine, task.stream->PastOfHead());
      }
      std::memcpy(place_.Bytes(), &value_, sizeof value_);
      if (IsShared()) machine.commons().RingOthers();
      return {};
    }
    uint64_t in_memory = 0;
    std::memcpy(&in_memory, place_.Bytes(), sizeof in_memory);
    if (!holds_(in_memory, value_))
      return {Progress::State::kAfterAnyTask, {}, "a value that nothing can write", IsShared()};
    task.stream->past.Merge(machine.scheduler.Everything());
    if (IsShared()) {
      const auto lock = machine.commons().Lock();
      task.stream->past.Merge(machine.commons().Table<ValueWrites>().past.Read(machine));
    }
    return {};
  }

 private:
  bool IsShared() const { return place_.allocation != nullptr && place_.allocation->SharedAt(place_.offset()); }

  Range place_;
  uint64_t value_;
  Comparison holds_;  // Null for a write.
};

}  // namespace

void WriteValueLater(Stream& stream, const void* address, uint64_t value) {
  WaitForValue(stream, address, value, nullptr);
}

void WaitForValue(Stream& stream, const void* address, uint64_t value, Comparison holds) {
  stream.Enqueue(
      std::make_shared<ValueWork>(Resolve(stream.machine(), address, sizeof value, holds == nullptr), value, holds));
}

}  // namespace fakenpu::device
