#include "stubs/device/capacity.h"

#include <fmt/core.h>

#include <algorithm>

#include "scenarios/text.h"
#include "stubs/device/machine.h"

namespace fakenpu::device {

Charge& Charge::operator=(Charge&& other) noexcept {
  std::swap(capacity_, other.capacity_);
  std::swap(size_, other.size_);
  std::swap(forks_, other.forks_);
  return *this;
}

Charge::~Charge() {
  if (capacity_ == nullptr || forks_ != capacity_->forks_) return;
  capacity_->used_ -= size_;
  capacity_->Publish();
}

uint64_t Capacity::UsedByOthers() const {
  Commons* commons = machine_ != nullptr ? machine_->commons_if_any() : nullptr;
  return commons != nullptr ? commons->GaugeOfOthers(gauge_) : 0;
}

uint64_t Capacity::Free() const {
  if (UsedByOthers() != 0) machine_->commons().ReapTheDead();
  return total_ - std::min(total_, used_ + UsedByOthers());
}

Charge Capacity::Take(uint64_t size) {
  if (size <= total_ - used_) {
    // Taken before looking, so that two processes cannot both get the last of it.
    used_ += size;
    Publish();
    Charge charge(this, size, forks_);
    if (used_ + UsedByOthers() <= total_) return charge;
    machine_->commons().ReapTheDead();
    if (used_ + UsedByOthers() <= total_) return charge;
  }
  Refuse(Status::kOutOfMemory, fmt::format("out of memory: {} wanted, {} of {} free", scenario::FormatSize(size),
                                           scenario::FormatSize(Free()), scenario::FormatSize(total_)));
}

void Capacity::Publish() const {
  if (Commons* commons = machine_ != nullptr ? machine_->commons_if_any() : nullptr) commons->SetGauge(gauge_, used_);
}

void Capacity::OnFork() {
  used_ = 0;
  ++forks_;
}

}  // namespace fakenpu::device
