// Where allocations lie. Each gets a slot of the next larger power of two, in a region of such slots: so none is
// adjacent to another, and finding one from an address takes no search. One for the process, whatever its machines.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "stubs/core/mapping.h"

namespace fakenpu::device {

class Allocation;

class AddressSpace {
 public:
  static AddressSpace& Get();

  // Whether the host faults on the address because it is the device's. Needs no lock.
  static bool IsDeviceOnly(uintptr_t address);

  // Room for `size` bytes, aligned to 512 and, from 2 MiB, to that. Refuses the call if the host has none.
  char* Claim(size_t size, bool host_accessible);

  // Device addresses, aligned to 2 MiB, that cost nothing however many; at `wanted` unless that is 0. Refuses the call
  // if they cannot be had.
  uintptr_t Reserve(size_t size, uintptr_t wanted);

  // Whether we may map host memory at these reserved addresses. A sanitizer can have taken them for itself.
  bool Owns(uintptr_t reserved) const;

  // `allocation` has been claimed, or lies in memory that is not ours and overlaps no other such.
  void Enter(std::shared_ptr<Allocation> allocation);

  // A slot remembers its released allocation, and is not used again soon.
  void Vacate(const Allocation& allocation);

  // The allocation at the address or, in a slot, just before it; perhaps a released one. Null if there is none.
  Allocation* Find(uintptr_t address) const;

  // Whether a live allocation outside our regions has any of these bytes.
  bool OverlapsForeign(uintptr_t address, size_t size) const;

 private:
  struct Region {
    Mapping memory;
    uintptr_t base;
    size_t capacity;
    int slot_bits;
    bool host_accessible;
    std::vector<std::shared_ptr<Allocation>> slots;
  };
  struct SizeClass {
    Region* newest = nullptr;
    std::deque<char*> vacant;  // Oldest first.
  };

  // Addresses too many for a slot, or of the program's choice. When released they stay until the room is needed.
  struct Tract {
    size_t size;
    size_t extent;
    bool mapped;
    bool released = false;
  };

  void ForgetReleasedTracts(uintptr_t begin, uintptr_t end);
  Region* RegionAt(uintptr_t address) const;
  Region* AddRegion(int slot_bits, bool host_accessible, size_t capacity);

  std::vector<std::unique_ptr<Region>> regions_;  // By address.
  std::map<std::pair<int, bool>, SizeClass> classes_;
  std::map<uintptr_t, std::shared_ptr<Allocation>> foreign_;
  std::map<uintptr_t, Tract> tracts_;
};

}  // namespace fakenpu::device
