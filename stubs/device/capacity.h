// What a device, or the host, has left to give.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace fakenpu::device {

class Capacity;
class Machine;

// Some of a capacity, which is given back when this goes.
class Charge {
 public:
  Charge() = default;
  Charge(Capacity* capacity, uint64_t size, uint64_t forks) : capacity_(capacity), size_(size), forks_(forks) {}
  Charge(Charge&& other) noexcept { *this = std::move(other); }
  Charge& operator=(Charge&& other) noexcept;
  ~Charge();

 private:
  Capacity* capacity_ = nullptr;
  uint64_t size_ = 0;
  uint64_t forks_ = 0;
};

class Capacity {
 public:
  // With a machine, all its processes draw on the one capacity, which goes by the number `gauge`.
  explicit Capacity(uint64_t total, Machine* machine = nullptr, size_t gauge = 0)
      : total_(total), machine_(machine), gauge_(gauge) {}

  uint64_t total() const { return total_; }
  uint64_t Free() const;

  // Refuses the call if there is not enough.
  Charge Take(uint64_t size);

  // Lets the other processes know what this one uses.
  void Publish() const;

  // What the child has inherited stays charged to its parent.
  void OnFork();

 private:
  friend class Charge;

  uint64_t UsedByOthers() const;

  uint64_t total_;
  Machine* machine_;
  size_t gauge_;
  uint64_t used_ = 0;
  uint64_t forks_ = 0;
};

}  // namespace fakenpu::device
