#include "stubs/device/ipc_memory.h"

#include <map>

#include "stubs/device/exports.h"
#include "stubs/device/machine.h"

namespace fakenpu::device {
namespace {

constexpr size_t kDevicePage = 4096;
constexpr std::chrono::milliseconds kWaitForEarlierWork{100};

// An allocation's names, which go when it is freed.
struct Names {
  std::map<std::string, std::unique_ptr<Export>> exports;
};

class ImportedMemory;

struct Directory {
  std::map<std::string, std::weak_ptr<Allocation>> exported;
  std::multimap<std::string, ImportedMemory*> imported;
};

class ImportedMemory : public Allocation {
 public:
  explicit ImportedMemory(Directory& directory) : Allocation(ResourceKind::kImportedMemory), directory_(directory) {}

  uint64_t opened = 1;
  std::multimap<std::string, ImportedMemory*>::iterator entry;

 private:
  void OnRelease() override {
    directory_.imported.erase(entry);
    Allocation::OnRelease();
  }

  Directory& directory_;
};

}  // namespace

std::string ExportMemory(Device& device, const void* pointer, size_t size, bool open_to_all) {
  Machine& machine = device.machine;
  const bool on_device = LocationOf(pointer) == Location::kDevice;
  Require(on_device && reinterpret_cast<uintptr_t>(pointer) % kDevicePage == 0,
          "only device memory from the start of a page can be exported", Status::kDriver);
  // On hardware, work that was queued earlier has long run when another process gets to look. And the bytes must not
  // be moved from under a kernel or a copy.
  std::vector<Point> ends;
  for (const Stream* stream : machine.Streams()) ends.push_back(stream->End());
  machine.scheduler.Reach(ends, Clock::now() + kWaitForEarlierWork);
  Range range = Resolve(machine, pointer, size, false);
  while (range.storage->unlocked_copies != 0) {
    machine.scheduler.Await([] { return false; }, Clock::now() + std::chrono::milliseconds(1), "");
    range = Resolve(machine, pointer, size, false);
  }
  Allocation& allocation = *range.allocation;
  if (allocation.kind() == ResourceKind::kDeviceMemory) range.storage->Share(machine.commons());
  const std::optional<Allocation::SharedBytes> shared = allocation.SharedAt(range.offset());
  Require(allocation.kind() != ResourceKind::kImportedMemory && shared && shared->size >= size,
          "this memory cannot be exported", Status::kDriver);

  auto named = std::make_unique<Export>(
      machine, Exported{ResourceKind::kDeviceMemory, shared->segment, shared->offset, size}, open_to_all);
  std::string name = named->name();
  allocation.parts.Get<Names>().exports[name] = std::move(named);
  machine.parts.Get<Directory>().exported[name] = range.allocation;
  return name;
}

void WithdrawMemoryName(Machine& machine, const std::string& name) {
  const auto entry = machine.parts.Get<Directory>().exported.extract(name);
  Require(!entry.empty(), "this process has exported nothing by that name", Status::kDriver);
  if (const auto allocation = entry.mapped().lock(); allocation != nullptr && allocation->live())
    allocation->parts.Get<Names>().exports.erase(name);
}

void* ImportMemory(Device& device, const std::string& name) {
  auto& directory = device.machine.parts.Get<Directory>();
  for (auto [entry, end] = directory.imported.equal_range(name); entry != end; ++entry) {
    if (entry->second->device != &device) continue;
    ++entry->second->opened;
    return entry->second->pointer();
  }
  const auto [what, segment] = Import(device.machine, name, ResourceKind::kDeviceMemory);
  const auto memory = std::make_shared<ImportedMemory>(directory);
  memory->size = what.size;
  memory->device = &device;
  memory->storage = std::make_shared<Storage>(segment, what.offset, what.size);
  if (device.machine.config.host_access)
    memory->base = reinterpret_cast<uintptr_t>(memory->storage->Bytes(0, what.size));
  Place(device.machine, device.holdings, memory);
  memory->entry = directory.imported.emplace(name, memory.get());
  return memory->pointer();
}

void CloseImportedMemory(Machine& machine, const void* pointer) {
  auto& memory = static_cast<ImportedMemory&>(AllocationToFree(machine, pointer, ResourceKind::kImportedMemory));
  if (--memory.opened == 0) machine.registry.Release(memory);
}

void* ImportedMemoryNamed(Machine& machine, const std::string& name) {
  const auto& imported = machine.parts.Get<Directory>().imported;
  const auto found = imported.find(name);
  return found != imported.end() ? found->second->pointer() : nullptr;
}

}  // namespace fakenpu::device
