// Reserved addresses, and the physical memory that is mapped at them.
#pragma once

#include <deque>
#include <map>

#include "stubs/device/physical_memory.h"

namespace fakenpu::device {

// Who is given access to a mapping: a device, or null for the host.
using Accessor = const Device*;

class Reservation : public Allocation {
 public:
  // At `wanted` unless that is null. The size is rounded up to 2 MiB.
  static Reservation& Create(Machine& machine, size_t size, const void* wanted);

  // The one that holds the address. Refuses the call if there is none.
  static Reservation& At(Machine& machine, const void* pointer, Status status = Status::kInvalidValue);

  explicit Reservation(Machine& machine) : Allocation(ResourceKind::kReservation), machine_(machine) {}

  // All of the memory. Unless it is `accessible` where it lies, nothing reaches it until access is granted.
  void Map(const void* pointer, size_t length, const std::shared_ptr<PhysicalMemory>& memory, bool accessible);
  static void Unmap(Machine& machine, const void* pointer);

  // The range must consist of whole mappings.
  void GrantAccess(const void* pointer, size_t length, Accessor accessor);

  // These refuse the call if nothing is mapped at the address.
  bool HasAccess(const void* pointer, Accessor accessor) const;
  const std::shared_ptr<PhysicalMemory>& MemoryAt(const void* pointer) const;

  std::optional<std::string> Denies(size_t offset, size_t length, bool write) const override;
  std::optional<SharedBytes> SharedAt(size_t offset) const override;
  std::shared_ptr<Storage> StorageFor(size_t offset, size_t length) override;
  void UsedBy(const Task& task, size_t offset, size_t length) override;
  Piece PieceAt(size_t offset) const override;

 protected:
  void OnRelease() override;

 private:
  class Mapped;

  // Several mappings' bytes in a row.
  struct View {
    size_t begin;
    size_t end;
    std::shared_ptr<Storage> storage;
  };

  size_t OffsetOf(const void* pointer) const { return reinterpret_cast<uintptr_t>(pointer) - base; }
  Mapped* Find(size_t offset) const;
  Mapped& MappedAt(const void* pointer) const;

  // Those that follow one another from `offset`, up to the end of the range or its first hole.
  std::vector<Mapped*> Covering(size_t offset, size_t length) const;

  Machine& machine_;
  Holdings holdings_;
  std::map<size_t, Mapped*> mappings_;  // By offset.
  std::deque<View> views_;              // The latest.
};

}  // namespace fakenpu::device
