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

  Region* RegionAt(uintptr_t address) const;
  Region* AddRegion(int slot_bits, bool host_accessible, size_t capacity);

  std::vector<std::unique_ptr<Region>> regions_;  // By address.
  std::map<std::pair<int, bool>, SizeClass> classes_;
  std::map<uintptr_t, std::shared_ptr<Allocation>> foreign_;
};

}  // namespace fakenpu::device
