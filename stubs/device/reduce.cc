#include "stubs/device/reduce.h"

#include <cmath>

#include "stubs/device/machine.h"

namespace fakenpu::device {
namespace {

class ReduceWork : public Work {
 public:
  ReduceWork(Range to, Range from, Reduction reduction, NumberType type)
      : to_(std::move(to)), from_(std::move(from)), reduction_(reduction), type_(type) {}

  void OnQueued(Task& task) const override {
    task.Use(to_, true);
    task.Use(from_, false);
  }

  Progress Run(Task& task) const override {
    task.Touch(from_, false);
    // The engine's update is atomic, and collectives count on that, so two of them do not race: to the checks it is a
    // read, which conflicts only with a plain write. Pinned memory must be known to have changed.
    task.Touch(to_, to_.location() == Location::kPinned);
    const char* from = from_.Bytes();
    char* to = to_.Bytes();
    for (size_t at = 0; at + type_.size <= to_.size; at += type_.size) {
      type_.Store(to + at, Combine(type_.Load(to + at), type_.Load(from + at)));
    }
    return {};
  }

 private:
  double Combine(double one, double other) const {
    if (reduction_ == Reduction::kSum) return one + other;
    return reduction_ == Reduction::kMaximum ? std::fmax(one, other) : std::fmin(one, other);
  }

  Range to_;
  Range from_;
  Reduction reduction_;
  NumberType type_;
};

}  // namespace

void ReduceLater(Stream& stream, void* to, const void* from, size_t size, Reduction reduction, NumberType type) {
  Require((ToWord<void*>(to) | ToWord<const void*>(from)) % type.size == 0, "an address is not aligned for the type",
          Status::kUnaligned);
  Range target = Resolve(stream.machine(), to, size, true);
  Range source = Resolve(stream.machine(), from, size, false);
  if (target.allocation == nullptr || source.allocation == nullptr) NotModelled("pageable memory");
  stream.Enqueue(std::make_shared<ReduceWork>(std::move(target), std::move(source), reduction, type));
}

}  // namespace fakenpu::device
