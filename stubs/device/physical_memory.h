// Memory that has no address until it is mapped, and that other processes can import.
#pragma once

#include <sys/types.h>

#include <memory>

#include "stubs/device/memory.h"

namespace fakenpu::device {

// The numbers are the driver's.
struct PhysicalProperties {
  enum Side : uint32_t { kHost, kDevice, kHostNode };
  enum Pages : uint32_t { kSmall, kLarge, kGiant };
  enum Bank : uint32_t { kHbm, kDdr, kPeerHbm, kPeerDdr };

  size_t granularity() const { return pages == kGiant ? size_t{1} << 30 : kLargePage; }

  Side side = kDevice;
  uint32_t id = 0;  // A device's user id, or a NUMA node.
  Pages pages = kSmall;
  Bank bank = kHbm;
};

class PhysicalHandle;

// It lasts for as long as a handle or a mapping refers to it.
struct PhysicalMemory {
  PhysicalProperties properties;
  Device* device = nullptr;  // Null on the host.
  std::shared_ptr<Segment> segment;
  Charge charge;
  bool imported = false;
  std::weak_ptr<PhysicalHandle> handle;
};

class PhysicalHandle : public Resource {
 public:
  static constexpr ResourceKind kKind = ResourceKind::kPhysicalMemory;

  // The size is rounded up to the granularity.
  static PhysicalHandle& Allocate(Machine& machine, size_t size, const PhysicalProperties& properties);

  // One more reference, which the program must free.
  static PhysicalHandle& Retain(Machine& machine, const std::shared_ptr<PhysicalMemory>& memory);

  explicit PhysicalHandle(std::shared_ptr<PhysicalMemory> memory) : Resource(kKind), memory(std::move(memory)) {}

  std::string Describe() const override;

  // Drops one reference.
  void Free();

  std::shared_ptr<PhysicalMemory> memory;  // While it is live.

 protected:
  void OnRelease() override { memory.reset(); }

 private:
  uint64_t references_ = 0;
};

// A number by which any process of the machine can name exported memory.
using ShareableHandle = uint64_t;

// Unless it is `open_to_all`, only processes that have been admitted can import it.
ShareableHandle Export(Machine& machine, const PhysicalMemory& memory, bool open_to_all);
void Admit(Machine& machine, ShareableHandle shared, const pid_t* pids, size_t count);
void AdmitAll(Machine& machine, ShareableHandle shared);

// Importing it again gives one more reference to the same handle.
PhysicalHandle& Import(Device& device, ShareableHandle shared);

}  // namespace fakenpu::device
