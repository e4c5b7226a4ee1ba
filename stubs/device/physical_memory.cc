#include "stubs/device/physical_memory.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "scenarios/text.h"
#include "stubs/device/machine.h"

namespace fakenpu::device {
namespace {

constexpr auto kNotPermitted = static_cast<Status>(207006);

// An export has the id of its segment, and so ends with it.
struct Exports {
  static constexpr char kName[] = "physical memory exports";

  struct Entry {
    SegmentId id;  // Written last.
    MemberId exporter;
    PhysicalProperties properties;
    bool open_to_all;
    uint32_t admitted;
    std::array<pid_t, Commons::kMostMembers> pids;

    bool Admits(pid_t pid) const { return std::count(pids.begin(), pids.begin() + admitted, pid) != 0; }
  };
  std::array<Entry, Commons::kMostSegments> entries;
};

// What a device has imported, by its place among the exports.
struct Imports : std::map<size_t, std::weak_ptr<PhysicalMemory>> {};

Exports::Entry& PlaceOf(Commons& commons, ShareableHandle shared) {
  return commons.Table<Exports>().entries[shared % Commons::kMostSegments];
}

std::shared_ptr<Segment> ExportedSegment(Commons& commons, ShareableHandle shared) {
  commons.ReapTheDead();
  std::shared_ptr<Segment> segment = PlaceOf(commons, shared).id == shared ? commons.OpenSegment(shared) : nullptr;
  Require(segment != nullptr, "there is no such shareable handle, or its memory has been freed", Status::kDriver);
  return segment;
}

Exports::Entry& OwnExport(Commons& commons, ShareableHandle shared) {
  ExportedSegment(commons, shared);
  Exports::Entry& entry = PlaceOf(commons, shared);
  Require(entry.exporter == commons.self(), "only the exporter can admit processes", Status::kDriver);
  return entry;
}

}  // namespace

PhysicalHandle& PhysicalHandle::Allocate(Machine& machine, size_t size, const PhysicalProperties& properties) {
  auto memory = std::make_shared<PhysicalMemory>();
  memory->properties = properties;
  if (properties.side == PhysicalProperties::kDevice) {
    memory->device = &machine.DeviceAt(properties.id);
    memory->device->RequireWorking();
  }
  const size_t rounded = RoundUp(size, properties.granularity());
  memory->charge =
      (memory->device != nullptr ? memory->device->memory : machine.pinned).Take(rounded < size ? SIZE_MAX : rounded);
  memory->segment = machine.commons().NewSegment(rounded);
  // More would make an empty pool cost its size.
  std::memset(memory->segment->data(), kFreshByte, kSmallPage);
  return Retain(machine, memory);
}

PhysicalHandle& PhysicalHandle::Retain(Machine& machine, const std::shared_ptr<PhysicalMemory>& memory) {
  std::shared_ptr<PhysicalHandle> handle = memory->handle.lock();
  if (handle == nullptr || !handle->live()) {
    memory->handle = handle = machine.registry.Make<PhysicalHandle>(machine.holdings, memory).Shared<PhysicalHandle>();
  }
  ++handle->references_;
  return *handle;
}

std::string PhysicalHandle::Describe() const {
  return memory != nullptr ? fmt::format("{} ({})", Name(), scenario::FormatSize(memory->segment->size())) : Name();
}

void PhysicalHandle::Free() {
  if (--references_ == 0) Release(*this);
}

ShareableHandle Export(Machine& machine, const PhysicalMemory& memory, bool open_to_all) {
  Commons& commons = machine.commons();
  const ShareableHandle shared = memory.segment->id();
  const auto lock = commons.Lock();
  Exports::Entry& entry = PlaceOf(commons, shared);
  Require(!memory.imported, "imported memory cannot be exported");
  Require(entry.id != shared, "the memory has been exported already", Status::kDriver);
  entry.exporter = commons.self();
  entry.properties = memory.properties;
  entry.open_to_all = open_to_all;
  entry.admitted = 0;
  return entry.id = shared;
}

void Admit(Machine& machine, ShareableHandle shared, const pid_t* pids, size_t count) {
  Commons& commons = machine.commons();
  const auto lock = commons.Lock();
  Exports::Entry& entry = OwnExport(commons, shared);
  Require(!entry.open_to_all, "the handle was exported without a list of processes", kNotPermitted);
  for (const pid_t* pid = pids; pid != pids + count; ++pid) {
    if (entry.Admits(*pid)) continue;
    if (entry.admitted == entry.pids.size()) NotModelled("more than 256 processes for one shareable handle");
    entry.pids[entry.admitted] = *pid;
    ++entry.admitted;
  }
}

void AdmitAll(Machine& machine, ShareableHandle shared) {
  const auto lock = machine.commons().Lock();
  OwnExport(machine.commons(), shared).open_to_all = true;
}

PhysicalHandle& Import(Device& device, ShareableHandle shared) {
  device.RequireWorking();
  Commons& commons = device.machine.commons();
  const auto lock = commons.Lock();
  std::weak_ptr<PhysicalMemory>& earlier = device.parts.Get<Imports>()[shared % Commons::kMostSegments];
  if (const auto memory = earlier.lock(); memory != nullptr && memory->segment->id() == shared)
    return PhysicalHandle::Retain(device.machine, memory);
  auto memory = std::make_shared<PhysicalMemory>();
  memory->segment = ExportedSegment(commons, shared);
  const Exports::Entry& entry = PlaceOf(commons, shared);
  Require(entry.open_to_all || entry.Admits(getpid()), "the exporter has not admitted this process", Status::kDriver);
  earlier = memory;
  memory->imported = true;
  memory->properties = entry.properties;
  if (entry.properties.side == PhysicalProperties::kDevice) {
    memory->device = &device;
    memory->properties.id = device.user_id;
  }
  return PhysicalHandle::Retain(device.machine, memory);
}

}  // namespace fakenpu::device
