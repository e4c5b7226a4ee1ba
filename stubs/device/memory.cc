#include "stubs/device/memory.h"

#include <fmt/core.h>

#include <cstring>

#include "scenarios/text.h"
#include "stubs/device/address_space.h"
#include "stubs/device/machine.h"
#include "stubs/device/worker.h"

namespace fakenpu::device {
namespace {

constexpr size_t kSizeUnit = 32;
constexpr size_t kHugePagesFrom = 4 << 20;

// Memory that the host can see must really be filled, so large blocks get the pattern only at their start.
constexpr size_t kMostPatternedBytes = 256 << 10;

// No host range is this long; such a size is a negative number.
constexpr size_t kLongestHostRange = size_t{1} << 47;

Allocation& Allocate(Machine& machine, Holdings& holdings, Capacity& capacity, std::shared_ptr<Allocation> allocation,
                     size_t size, size_t padded, bool host_accessible) {
  const ResourceKind kind = allocation->kind();
  allocation->charge = capacity.Take(padded < size ? SIZE_MAX : padded);
  allocation->size = size;
  if (host_accessible) {
    // Device memory has whole pages, which can be shared.
    char* data =
        AddressSpace::Get().Claim(kind == ResourceKind::kPinnedMemory ? padded : RoundUp(padded, getpagesize()), true);
    if (padded >= kHugePagesFrom && kind == ResourceKind::kPinnedMemory)
      madvise(data + kHugePagesFrom / 2, padded - kHugePagesFrom / 2, MADV_HUGEPAGE);
    std::memset(data, kFreshByte, std::min(padded, kMostPatternedBytes));
    allocation->base = reinterpret_cast<uintptr_t>(data);
    allocation->storage = std::make_shared<Storage>(data, padded);
  } else {
    allocation->storage = std::make_shared<Storage>(padded);
  }
  return Place(machine, holdings, std::move(allocation));
}

}  // namespace

std::string Allocation::Describe() const {
  return fmt::format("{} ({} at {:#x})", Name(), scenario::FormatSize(size), base);
}

std::optional<Allocation::SharedBytes> Allocation::SharedAt(size_t offset) const {
  if (storage == nullptr || storage->segment() == nullptr) return std::nullopt;
  return SharedBytes{storage->segment()->id(), storage->segment_offset() + offset, storage->size() - offset};
}

void Allocation::UsedBy(const Task& task, size_t /*offset*/, size_t /*size*/) { task.Use(*this); }

Allocation::Piece Allocation::PieceAt(size_t /*offset*/) const {
  return {base, size, location, device,
          location == Location::kDevice && size > kLargePage / 2 ? kLargePage : kSmallPage};
}

void Allocation::OnRelease() {
  charge = Charge();
  storage.reset();
  device = nullptr;
  AddressSpace::Get().Vacate(*this);
}

std::string Range::Describe() const {
  const std::string start = allocation == nullptr ? fmt::format("{:#x}", address)
                            : offset() == 0       ? allocation->Name()
                                                  : fmt::format("{}+{}", allocation->Name(), offset());
  return fmt::format("{} bytes at {}", size, start);
}

Allocation& Place(Machine& machine, Holdings& holdings, std::shared_ptr<Allocation> allocation) {
  AddressSpace& space = AddressSpace::Get();
  if (allocation->base == 0)
    allocation->base = reinterpret_cast<uintptr_t>(space.Claim(allocation->storage->size(), false));
  space.Enter(allocation);
  return static_cast<Allocation&>(machine.registry.Add(holdings, std::move(allocation)));
}

Allocation& AllocateOnDevice(Device& device, size_t size, size_t padded, ResourceKind kind) {
  Capacity& capacity = kind == ResourceKind::kRegister ? device.machine.uncounted : device.memory;
  Allocation& allocation = Allocate(device.machine, device.holdings, capacity, std::make_shared<Allocation>(kind), size,
                                    RoundUp(padded, kSizeUnit), device.machine.config.host_access);
  allocation.device = &device;
  return allocation;
}

Allocation& AllocatePinned(Machine& machine, size_t size) {
  Allocation& allocation =
      Allocate(machine, machine.holdings, machine.pinned, std::make_shared<Allocation>(ResourceKind::kPinnedMemory),
               size, RoundUp(size, kSizeUnit), true);
  allocation.location = Location::kPinned;
  return allocation;
}

Allocation& AllocateManaged(Device& device, size_t size) {
  Allocation& allocation =
      Allocate(device.machine, device.holdings, device.memory,
               std::make_shared<Allocation>(ResourceKind::kDeviceMemory), size, RoundUp(size, kLargePage), true);
  allocation.device = &device;
  allocation.managed = true;
  return allocation;
}

Allocation& AllocateFromPool(Device& device, Holdings& holdings, std::shared_ptr<Allocation> allocation, size_t size) {
  allocation->device = &device;
  return Allocate(device.machine, holdings, device.machine.uncounted, std::move(allocation), size,
                  RoundUp(size, kSizeUnit), device.machine.config.host_access);
}

Allocation& AllocationToFree(Machine& machine, const void* pointer, ResourceKind kind,
                             std::optional<ResourceKind> tolerated) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  Allocation* allocation = AddressSpace::Get().Find(address);
  const bool whole = allocation != nullptr && allocation->held() && allocation->base == address;
  if (!whole || allocation->kind() != kind) {
    machine.Tell(&Watcher::OnBadFree, address, allocation);
    Require(whole && allocation->kind() == tolerated, "the pointer is not one that this function can release");
  }
  if (allocation->device != nullptr) allocation->device->RequireWorking();
  return *allocation;
}

Location LocationOf(const void* pointer) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  if (const Allocation* allocation = AddressSpace::Get().Find(address))
    return allocation->PieceAt(address - allocation->base).location;
  return AddressSpace::IsDeviceOnly(address) || IsHandle(address) ? Location::kDevice : Location::kPageable;
}

Allocation* AllocationAt(const void* pointer) {
  LockModel();
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  Allocation* allocation = AddressSpace::Get().Find(address);
  return allocation != nullptr && allocation->held() && address - allocation->base < allocation->size ? allocation
                                                                                                      : nullptr;
}

Range Resolve(Machine& machine, const void* pointer, size_t size, bool write) {
  Range range{nullptr, nullptr, reinterpret_cast<uintptr_t>(pointer), size};
  Allocation* allocation = AddressSpace::Get().Find(range.address);
  if (allocation == nullptr) {
    if (backend::IsHostAddress(range.address) && size < kLongestHostRange) return range;
    machine.Tell(&Watcher::OnBadRange, range, "");
    Refuse(Status::kInvalidValue, "the range lies in no allocation");
  }
  const auto fits = [&](size_t limit) { return size <= limit && range.address - allocation->base <= limit - size; };
  // Only part of a host buffer may be registered, and the rest is as good as pageable memory.
  if (allocation->kind() == ResourceKind::kRegisteredMemory && allocation->location != Location::kDevice &&
      !fits(allocation->size))
    return range;
  range.allocation = allocation->Shared<Allocation>();
  range.storage = allocation->storage;
  const bool usable = allocation->held() || (allocation->live() && RunningTask() != nullptr);
  if (!usable || !fits(allocation->size)) {
    machine.Tell(&Watcher::OnBadRange, range, "");
    Require(usable && fits(range.storage->size()), "the range is not inside a live allocation");
  } else if (const std::optional<std::string> denial = allocation->Denies(range.offset(), size, write)) {
    machine.Tell(&Watcher::OnBadRange, range, *denial);
    Refuse(Status::kInvalidValue, *denial);
  } else {
    range.storage = allocation->StorageFor(range.offset(), size);
  }
  return range;
}

}  // namespace fakenpu::device
