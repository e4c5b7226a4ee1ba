#include "stubs/device/virtual_memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "scenarios/text.h"
#include "stubs/device/address_space.h"
#include "stubs/device/machine.h"

namespace fakenpu::device {
namespace {

constexpr size_t kMostViews = 16;

// Storage that has `data` at the index `begin`.
std::shared_ptr<Storage> StorageFrom(size_t begin, size_t end, const char* data, std::shared_ptr<void> keep) {
  return std::make_shared<Storage>(reinterpret_cast<char*>(reinterpret_cast<uintptr_t>(data) - begin), end,
                                   std::move(keep));
}

}  // namespace

class Reservation::Mapped : public Resource {
 public:
  Mapped(Reservation& reservation, size_t begin, const std::shared_ptr<PhysicalMemory>& memory)
      : Resource(ResourceKind::kMapping),
        begin(begin),
        end(begin + memory->segment->size()),
        memory(memory),
        storage(StorageFrom(begin, end, memory->segment->data(), memory->segment)),
        reservation_(reservation) {}

  std::string Describe() const override {
    return fmt::format("{} ({} at {}+{})", Name(), scenario::FormatSize(end - begin), reservation_.Name(), begin);
  }

  void Grant(Accessor accessor) {
    if (accessor == nullptr && accessors.count(nullptr) == 0) {
      if (!AddressSpace::Get().Owns(reservation_.base))
        NotModelled("host access at addresses that the host itself has taken");
      memory->segment->MapAt(address(), 0, end - begin);
    }
    accessors.insert(accessor);
  }

  const size_t begin;
  const size_t end;
  std::shared_ptr<PhysicalMemory> memory;
  std::shared_ptr<Storage> storage;
  std::set<Accessor> accessors;

 protected:
  void OnRelease() override {
    if (accessors.count(nullptr) != 0)
      (void)mmap(address(), end - begin, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
    reservation_.mappings_.erase(begin);
    reservation_.views_.clear();
    memory.reset();
    storage.reset();
  }
  bool GoesByHandle() const override { return false; }

 private:
  char* address() const { return reinterpret_cast<char*>(reservation_.base + begin); }

  Reservation& reservation_;
};

Reservation& Reservation::Create(Machine& machine, size_t size, const void* wanted) {
  WatchForCrashes();
  auto reservation = std::make_shared<Reservation>(machine);
  reservation->size = std::max(size, RoundUp(size, kLargePage));
  reservation->storage = std::make_shared<Storage>(nullptr, reservation->size);
  reservation->base = AddressSpace::Get().Reserve(reservation->size, reinterpret_cast<uintptr_t>(wanted));
  return static_cast<Reservation&>(Place(machine, machine.holdings, std::move(reservation)));
}

Reservation& Reservation::At(Machine& machine, const void* pointer, Status status) {
  Allocation* allocation = AllocationAt(pointer);
  if (allocation != nullptr && allocation->kind() == ResourceKind::kReservation)
    return static_cast<Reservation&>(*allocation);
  // Programs ask about any pointer to learn what it is, so only a released reservation is a mistake.
  allocation = AddressSpace::Get().Find(reinterpret_cast<uintptr_t>(pointer));
  if (allocation != nullptr && allocation->kind() == ResourceKind::kReservation && !allocation->live())
    Resolve(machine, pointer, 1, false);
  Refuse(status, "the address has not been reserved");
}

Reservation::Mapped* Reservation::Find(size_t offset) const {
  const auto after = mappings_.upper_bound(offset);
  return after != mappings_.begin() && offset < std::prev(after)->second->end ? std::prev(after)->second : nullptr;
}

Reservation::Mapped& Reservation::MappedAt(const void* pointer) const {
  Mapped* mapped = Find(OffsetOf(pointer));
  Require(mapped != nullptr, "nothing is mapped at the address");
  return *mapped;
}

std::vector<Reservation::Mapped*> Reservation::Covering(size_t offset, size_t length) const {
  std::vector<Mapped*> found;
  for (Mapped* mapped = Find(offset); mapped != nullptr;
       mapped = mapped->end - offset < length ? Find(mapped->end) : nullptr) {
    found.push_back(mapped);
  }
  return found;
}

void Reservation::Map(const void* pointer, size_t length, const std::shared_ptr<PhysicalMemory>& memory,
                      bool accessible) {
  const size_t begin = OffsetOf(pointer);
  const size_t whole = memory->segment->size();
  if (memory->device != nullptr) memory->device->RequireWorking();
  Require(begin % kLargePage == 0, "the address is not aligned to 2 MiB", Status::kDriver);
  Require(length == whole, "the size is not that of the physical memory, in whole pages", Status::kDriver);
  if (whole > size - begin) Resolve(machine_, pointer, whole, true);  // Which reports it, and refuses.
  const auto next = mappings_.lower_bound(begin + whole);
  Require(next == mappings_.begin() || std::prev(next)->second->end <= begin, "memory is mapped there already",
          Status::kDriver);
  auto mapped = std::make_shared<Mapped>(*this, begin, memory);
  if (accessible) mapped->Grant(memory->device);
  if (accessible && machine_.config.host_access) mapped->Grant(nullptr);
  mappings_[begin] = mapped.get();
  machine_.registry.Add(holdings_, std::move(mapped));
}

void Reservation::Unmap(Machine& machine, const void* pointer) {
  const Allocation* allocation = AllocationAt(pointer);
  const auto* reservation = allocation != nullptr && allocation->kind() == ResourceKind::kReservation
                                ? static_cast<const Reservation*>(allocation)
                                : nullptr;
  Mapped* mapped = reservation != nullptr ? reservation->Find(reservation->OffsetOf(pointer)) : nullptr;
  if (mapped == nullptr || mapped->begin != reservation->OffsetOf(pointer)) {
    machine.Tell(&Watcher::OnBadUnmap, reinterpret_cast<uintptr_t>(pointer), mapped);
    Refuse(Status::kDriver, "no mapping starts at the address");
  }
  machine.registry.Release(*mapped);
}

void Reservation::GrantAccess(const void* pointer, size_t length, Accessor accessor) {
  const size_t begin = OffsetOf(pointer);
  const std::vector<Mapped*> found = Covering(begin, length);
  Require(!found.empty() && found.front()->begin == begin && found.back()->end - begin == RoundUp(length, kLargePage),
          "the range does not consist of whole mappings");
  for (Mapped* mapped : found) mapped->Grant(accessor);
}

bool Reservation::HasAccess(const void* pointer, Accessor accessor) const {
  return MappedAt(pointer).accessors.count(accessor) != 0;
}

const std::shared_ptr<PhysicalMemory>& Reservation::MemoryAt(const void* pointer) const {
  return MappedAt(pointer).memory;
}

std::optional<std::string> Reservation::Denies(size_t offset, size_t length, bool /*write*/) const {
  size_t reached = offset;
  for (const Mapped* mapped : Covering(offset, length)) {
    if (mapped->accessors.empty()) return fmt::format("no access to {} has been granted", mapped->Describe());
    reached = mapped->end;
  }
  if (reached != offset && reached - offset >= length) return std::nullopt;
  return fmt::format("nothing is mapped at {}+{}", Name(), reached);
}

std::optional<Allocation::SharedBytes> Reservation::SharedAt(size_t offset) const {
  const Mapped* mapped = Find(offset);
  if (mapped == nullptr) return std::nullopt;
  return SharedBytes{mapped->memory->segment->id(), offset - mapped->begin, mapped->end - offset};
}

std::shared_ptr<Storage> Reservation::StorageFor(size_t offset, size_t length) {
  const std::vector<Mapped*> found = Covering(offset, length);
  if (found.size() == 1) return found.front()->storage;
  const size_t begin = found.front()->begin;
  const size_t end = found.back()->end;
  for (const View& view : views_) {
    if (view.begin <= begin && end <= view.end) return view.storage;
  }
  struct Row {
    Mapping addresses;
    std::vector<std::shared_ptr<Segment>> segments;
  };
  const auto row = std::make_shared<Row>(Row{Mapping(end - begin, MAP_PRIVATE, -1, PROT_NONE), {}});
  for (const Mapped* mapped : found) {
    row->segments.emplace_back(mapped->memory->segment)
        ->MapAt(row->addresses.data() + (mapped->begin - begin), 0, mapped->end - mapped->begin);
  }
  if (views_.size() == kMostViews) views_.pop_front();
  return views_.emplace_back(View{begin, end, StorageFrom(begin, end, row->addresses.data(), row)}).storage;
}

void Reservation::UsedBy(const Task& task, size_t offset, size_t length) {
  task.Use(*this);
  for (Mapped* mapped : Covering(offset, length)) task.Use(*mapped);
}

Allocation::Piece Reservation::PieceAt(size_t offset) const {
  const Mapped* mapped = Find(offset);
  if (mapped == nullptr) return Allocation::PieceAt(offset);
  const PhysicalMemory& memory = *mapped->memory;
  return {base + mapped->begin, mapped->end - mapped->begin,
          memory.device != nullptr ? Location::kDevice : Location::kPinned, memory.device,
          memory.properties.pages == PhysicalProperties::kSmall ? kSmallPage : memory.properties.granularity()};
}

void Reservation::OnRelease() {
  machine_.registry.ReleaseAll(holdings_, machine_.ended || inherited ? "" : "its addresses were released");
  Allocation::OnRelease();
}

}  // namespace fakenpu::device
