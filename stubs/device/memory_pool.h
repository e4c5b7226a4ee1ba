// Device memory that is allocated and freed in stream order.
#pragma once

#include <vector>

#include "stubs/device/stream.h"

namespace fakenpu::device {

// It counts as the real one does, but every block has fresh addresses, so that a stale pointer shows.
class MemoryPool : public Resource {
 public:
  static constexpr ResourceKind kKind = ResourceKind::kMemoryPool;

  struct Gauge {
    uint64_t current = 0;
    uint64_t highest = 0;
  };

  // A limit of 0 is all of the device's memory.
  static MemoryPool& Create(Device& device, size_t limit);
  MemoryPool(Device& device, size_t limit) : Resource(kKind), device(device), limit(limit) {}

  Allocation& Allocate(size_t size);

  // Gives the device back what is unused, down to `keep` bytes.
  void Trim(uint64_t keep);

  Device& device;
  const size_t limit;
  Gauge used;
  Gauge reserved;
  uint64_t release_threshold = 0;  // What it keeps when a block's release has run.
  std::array<bool, 3> reuse_policies{};

 protected:
  void OnRelease() override;

 private:
  Holdings blocks_;
  std::vector<Charge> charges_;  // Of 2 MiB each.
};

// Any device memory. From now on only the tasks that are ordered before this one may use it.
void FreeLater(Stream& stream, const void* pointer);

}  // namespace fakenpu::device
