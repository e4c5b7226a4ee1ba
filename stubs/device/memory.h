// Device and pinned memory: allocating it, freeing it, and finding what a pointer means.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "stubs/device/capacity.h"
#include "stubs/device/resource.h"
#include "stubs/device/storage.h"

namespace fakenpu::device {

class Device;
struct Task;

inline constexpr size_t kSmallPage = 4 << 10;
inline constexpr size_t kLargePage = 2 << 20;

enum class Location : uint8_t { kPageable, kPinned, kDevice };

// Addresses that mean something to the runtime.
class Allocation : public Resource {
 public:
  using Resource::Resource;

  std::string Describe() const override;

  // Why some of these bytes, which lie inside, cannot be read or written after all; for memory with holes.
  virtual std::optional<std::string> Denies(size_t /*offset*/, size_t /*size*/, bool /*write*/) const {
    return std::nullopt;
  }

  // Where the bytes from `offset` on lie, if other processes may reach them too.
  struct SharedBytes {
    SegmentId segment;
    size_t offset;
    size_t size;
  };
  virtual std::optional<SharedBytes> SharedAt(size_t offset) const;

  // The storage for these bytes, which it does not deny. It is indexed by offsets into the allocation.
  virtual std::shared_ptr<Storage> StorageFor(size_t /*offset*/, size_t /*size*/) { return storage; }

  // Tells the checks what the task needs in order to reach these bytes.
  virtual void UsedBy(const Task& task, size_t offset, size_t size);

  // The part around `offset` that is one piece of memory.
  struct Piece {
    uintptr_t base;
    size_t size;
    Location location;
    const Device* device;
    size_t page_size;
  };
  virtual Piece PieceAt(size_t offset) const;

  // Whether the program may still use it in a new call.
  bool held() const { return live() && !release_queued; }

  void* pointer() const { return reinterpret_cast<void*>(base); }

  uintptr_t base = 0;
  size_t size = 0;  // As the program asked. The storage may be larger, and hardware tolerates access up to its end.
  Location location = Location::kDevice;
  Device* device = nullptr;     // While it is live.
  bool managed = false;         // Host and device both reach it.
  bool release_queued = false;  // Tasks before the release may still use it.
  Charge charge;
  std::shared_ptr<Storage> storage;  // While it is live.

 protected:
  void OnRelease() override;
  bool GoesByHandle() const override { return false; }
};

// Bytes that a call or a task works on. It keeps them, even if the program frees the memory too early.
struct Range {
  std::shared_ptr<Allocation> allocation;  // Null for pageable memory.
  std::shared_ptr<Storage> storage;        // Likewise.
  uintptr_t address = 0;
  size_t size = 0;

  size_t offset() const { return address - allocation->base; }
  Location location() const { return allocation != nullptr ? allocation->location : Location::kPageable; }
  Range Part(size_t skip, size_t part_size) const { return {allocation, storage, address + skip, part_size}; }

  char* Bytes() const { return storage != nullptr ? storage->Bytes(offset(), size) : reinterpret_cast<char*>(address); }

  // "mem#1+64", with the size.
  std::string Describe() const;
};

// Gives an allocation whose fields are set an address, unless it has one, and makes it live.
Allocation& Place(Machine& machine, Holdings& holdings, std::shared_ptr<Allocation> allocation);

// `padded` is what the runtime really takes for `size`. The program's own allocations are kDeviceMemory.
Allocation& AllocateOnDevice(Device& device, size_t size, size_t padded,
                             ResourceKind kind = ResourceKind::kDeviceMemory);
Allocation& AllocatePinned(Machine& machine, size_t size);
Allocation& AllocateManaged(Device& device, size_t size);

// Device memory for which the caller has already been charged, in an allocation of the caller's own type.
Allocation& AllocateFromPool(Device& device, Holdings& holdings, std::shared_ptr<Allocation> allocation, size_t size);

// The live allocation that starts at `pointer`, for a function that releases memory of `kind`. Anything else is
// reported, and refused unless it is of the `tolerated` kind.
Allocation& AllocationToFree(Machine& machine, const void* pointer, ResourceKind kind,
                             std::optional<ResourceKind> tolerated = std::nullopt);

Location LocationOf(const void* pointer);

// The allocation that the program holds at the address, or null.
Allocation* AllocationAt(const void* pointer);

// Reports a range that is not wholly inside a live allocation, and refuses the call unless hardware would tolerate it.
Range Resolve(Machine& machine, const void* pointer, size_t size, bool write);

}  // namespace fakenpu::device
