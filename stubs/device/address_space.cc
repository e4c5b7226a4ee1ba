#include "stubs/device/address_space.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "stubs/device/memory.h"

namespace fakenpu::device {
namespace {

constexpr int kSmallestHostSlotBits = 9;
constexpr int kSmallestDeviceSlotBits = 12;  // Only a block that starts a page can be exported.
constexpr size_t kGap = 64;
constexpr size_t kRegionAlignment = 2 << 20;
constexpr size_t kFirstRegionSize = 16 << 20;
constexpr size_t kLargestSize = size_t{1} << 46;

// Host memory below this size keeps its pages while it waits for reuse.
constexpr size_t kSmallestDropped = 128 << 10;

// How many releases of its size a slot waits for. Device addresses cost nothing but address space.
size_t Quarantine(int slot_bits, bool host_accessible) {
  const size_t slot = size_t{1} << slot_bits;
  const size_t budget = host_accessible && slot <= kSmallestDropped ? 8 << 20 : size_t{8} << 30;
  return std::clamp<size_t>(budget / slot, 2, 1024);
}

struct Extent {
  std::atomic<uintptr_t> begin;
  std::atomic<uintptr_t> end;
};

// Regions double in size, so there are never this many.
std::array<Extent, 1024> device_extents;
std::atomic<size_t> device_extent_count;
std::atomic<uintptr_t> device_end;

// An unused one ends at 0.
std::array<Extent, 4096> tract_extents;
std::atomic<size_t> tract_extent_count;

constexpr const char* kNoRoom = "the host has no address space left to simulate it";
constexpr size_t kLargestReservedSlot = size_t{128} << 30;

// Programs pick their device addresses from here, where no host keeps their own data.
constexpr uintptr_t kDeviceWindowBegin = uintptr_t{16} << 40;
constexpr uintptr_t kDeviceWindowEnd = uintptr_t{80} << 40;

// These go round the C library, whose callers a sanitizer keeps to its own idea of the address space.
bool Guard(uintptr_t address, size_t size) {
  return syscall(SYS_mmap, address, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE,
                 -1, 0) == static_cast<int64_t>(address);
}
void Unguard(uintptr_t address, size_t size) { syscall(SYS_munmap, address, size); }

// 0 if there is no room.
uintptr_t GuardAnywhere(size_t size) {
  const auto start =
      syscall(SYS_mmap, 0, size + kRegionAlignment, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == -1) return 0;
  const uintptr_t base = RoundUp(start, kRegionAlignment);
  Unguard(start, base - start);
  Unguard(base + size, start + kRegionAlignment - base);
  return base;
}

}  // namespace

AddressSpace& AddressSpace::Get() {
  static auto& space = *new AddressSpace;
  return space;
}

bool AddressSpace::IsDeviceOnly(uintptr_t address) {
  if (address >= device_end) return false;
  const auto holds = [&](const Extent& extent) { return address >= extent.begin && address < extent.end; };
  return std::any_of(device_extents.begin(), device_extents.begin() + device_extent_count, holds) ||
         std::any_of(tract_extents.begin(), tract_extents.begin() + tract_extent_count, holds);
}

AddressSpace::Region* AddressSpace::AddRegion(int slot_bits, bool host_accessible, size_t capacity) {
  Mapping memory;
  try {
    memory = Mapping((capacity << slot_bits) + kRegionAlignment, MAP_PRIVATE, -1,
                     host_accessible ? PROT_READ | PROT_WRITE : PROT_NONE);
  } catch (const std::system_error&) {
    return nullptr;
  }
  const uintptr_t base = RoundUp(reinterpret_cast<uintptr_t>(memory.data()), kRegionAlignment);
  if (!host_accessible) {
    Extent& extent = device_extents.at(device_extent_count);
    extent.begin = base;
    extent.end = base + (capacity << slot_bits);
    ++device_extent_count;
    device_end = std::max<uintptr_t>(device_end, extent.end);
  }
  const auto place =
      std::find_if(regions_.begin(), regions_.end(), [&](const auto& other) { return other->base > base; });
  return regions_
      .insert(place,
              std::make_unique<Region>(Region{std::move(memory), base, capacity, slot_bits, host_accessible, {}}))
      ->get();
}

char* AddressSpace::Claim(size_t size, bool host_accessible) {
  Require(size <= kLargestSize, kNoRoom, Status::kOutOfMemory);
  const int slot_bits = std::max(host_accessible ? kSmallestHostSlotBits : kSmallestDeviceSlotBits,
                                 64 - __builtin_clzll(size + kGap - 1));
  SizeClass& size_class = classes_[{slot_bits, host_accessible}];
  if (size_class.vacant.size() <= Quarantine(slot_bits, host_accessible)) {
    Region* region = size_class.newest;
    if (region == nullptr || region->slots.size() == region->capacity) {
      region = AddRegion(slot_bits, host_accessible,
                         region != nullptr ? 2 * region->capacity : std::max<size_t>(1, kFirstRegionSize >> slot_bits));
    }
    if (region != nullptr) {
      size_class.newest = region;
      region->slots.emplace_back();
      return reinterpret_cast<char*>(region->base + ((region->slots.size() - 1) << slot_bits));
    }
    Require(!size_class.vacant.empty(), kNoRoom, Status::kOutOfMemory);
  }
  char* slot = size_class.vacant.front();
  size_class.vacant.pop_front();
  return slot;
}

uintptr_t AddressSpace::Reserve(size_t size, uintptr_t wanted) {
  if (wanted == 0 && size <= kLargestReservedSlot) return reinterpret_cast<uintptr_t>(Claim(size, false));
  Require(size <= kLargestSize, kNoRoom, Status::kOutOfMemory);
  Require(wanted % kRegionAlignment == 0 && wanted + size > wanted, "the wanted address is not aligned to 2 MiB");
  if (wanted == 0 || tracts_.size() == tract_extents.size()) ForgetReleasedTracts(0, UINTPTR_MAX);
  Require(tracts_.size() < tract_extents.size(), "more than 4096 reservations are huge or at a wanted address",
          Status::kOutOfMemory);
  const uintptr_t base = wanted != 0 ? wanted : GuardAnywhere(size);
  Require(base != 0, kNoRoom, Status::kOutOfMemory);
  bool mapped = true;
  if (wanted != 0) {
    ForgetReleasedTracts(base, base + size);
    const bool ours =
        OverlapsForeign(base, size) || std::any_of(regions_.begin(), regions_.end(), [&](const auto& region) {
          return region->base < base + size && base < region->base + (region->capacity << region->slot_bits);
        });
    mapped = !ours && Guard(base, size);
    Require(mapped || (!ours && base >= kDeviceWindowBegin && base + size <= kDeviceWindowEnd),
            "the wanted addresses are in use", Status::kOutOfMemory);
  }
  const size_t index =
      std::find_if(tract_extents.begin(), tract_extents.end(), [](const Extent& one) { return one.end == 0; }) -
      tract_extents.begin();
  tract_extents[index].begin = base;
  tract_extents[index].end = base + size;
  tract_extent_count = std::max<size_t>(tract_extent_count, index + 1);
  device_end = std::max<uintptr_t>(device_end, base + size);
  tracts_.emplace(base, Tract{size, index, mapped});
  return base;
}

void AddressSpace::ForgetReleasedTracts(uintptr_t begin, uintptr_t end) {
  for (auto entry = tracts_.begin(); entry != tracts_.end();) {
    const auto& [base, tract] = *entry;
    if (!tract.released || base >= end || base + tract.size <= begin) {
      ++entry;
      continue;
    }
    tract_extents[tract.extent].end = 0;
    if (tract.mapped) Unguard(base, tract.size);
    foreign_.erase(base);
    entry = tracts_.erase(entry);
  }
}

bool AddressSpace::Owns(uintptr_t reserved) const {
  const auto tract = tracts_.find(reserved);
  return tract == tracts_.end() || tract->second.mapped;
}

AddressSpace::Region* AddressSpace::RegionAt(uintptr_t address) const {
  const auto after = std::upper_bound(regions_.begin(), regions_.end(), address,
                                      [](uintptr_t wanted, const auto& region) { return wanted < region->base; });
  if (after == regions_.begin()) return nullptr;
  Region* region = std::prev(after)->get();
  return (address - region->base) >> region->slot_bits < region->slots.size() ? region : nullptr;
}

void AddressSpace::Enter(std::shared_ptr<Allocation> allocation) {
  const uintptr_t base = allocation->base;
  Region* region = RegionAt(base);
  (region != nullptr ? region->slots[(base - region->base) >> region->slot_bits] : foreign_[base]) =
      std::move(allocation);
}

void AddressSpace::Vacate(const Allocation& allocation) {
  auto* slot = reinterpret_cast<char*>(allocation.base);
  const Region* region = RegionAt(allocation.base);
  if (region == nullptr) {
    const auto tract = tracts_.find(allocation.base);
    tract != tracts_.end() ? void(tract->second.released = true) : void(foreign_.erase(allocation.base));
    return;
  }
  if (region->host_accessible && allocation.size >= kSmallestDropped) madvise(slot, allocation.size, MADV_DONTNEED);
  classes_[{region->slot_bits, region->host_accessible}].vacant.push_back(slot);
}

Allocation* AddressSpace::Find(uintptr_t address) const {
  if (const Region* region = RegionAt(address))
    return region->slots[(address - region->base) >> region->slot_bits].get();
  const auto after = foreign_.upper_bound(address);
  if (after == foreign_.begin()) return nullptr;
  Allocation* allocation = std::prev(after)->second.get();
  return address - allocation->base < allocation->size ? allocation : nullptr;
}

bool AddressSpace::OverlapsForeign(uintptr_t address, size_t size) const {
  const auto after = foreign_.lower_bound(address + size);
  return after != foreign_.begin() && std::prev(after)->first + std::prev(after)->second->size > address;
}

}  // namespace fakenpu::device
