#include "stubs/device/host_registration.h"

#include <fmt/core.h>

#include "stubs/device/address_space.h"
#include "stubs/device/machine.h"

namespace fakenpu::device {
namespace {

constexpr auto kAlreadyRegistered = static_cast<Status>(507910);
constexpr auto kNotRegistered = static_cast<Status>(507911);

// The host's bytes at a device address.
class Window : public Allocation {
 public:
  Window(Range host, bool read_only)
      : Allocation(ResourceKind::kRegisteredMemory), host_(std::move(host)), read_only_(read_only) {}

  std::optional<std::string> Denies(size_t offset, size_t length, bool write) const override {
    if (write && read_only_) return "the memory was registered as read-only";
    if (!host_.allocation->live())
      return fmt::format("{} has released the host's memory", host_.allocation->released.name());
    return host_.allocation->Denies(host_.offset() + offset, length, write);
  }

  void UsedBy(const Task& task, size_t offset, size_t length) override {
    task.Use(*this);
    host_.allocation->UsedBy(task, host_.offset() + offset, length);
  }

 protected:
  void OnRelease() override {
    host_ = {};
    Allocation::OnRelease();
  }

 private:
  Range host_;
  bool read_only_;
};

struct Registered {
  size_t size;
  std::shared_ptr<Allocation> host;              // Made for it, unless the runtime had allocated the memory.
  std::map<const Device*, Allocation*> windows;  // Null where it is not mapped.
};
struct Registrations : std::map<uintptr_t, Registered> {};

// One that has any of the bytes.
Registrations::iterator Find(Registrations& all, uintptr_t address, size_t size) {
  for (auto after = all.lower_bound(address + size); after != all.begin();) {
    const auto found = std::prev(after);
    if (found->first + found->second.size <= address) break;
    if (found->second.host->live()) return found;
    all.erase(found);
  }
  return all.end();
}

std::shared_ptr<Allocation> Pin(Machine& machine, void* pointer, size_t size) {
  Require(LocationOf(pointer) != Location::kDevice, "the memory is not the host's");
  const Range range = Resolve(machine, pointer, size, false);
  if (range.allocation != nullptr) return range.allocation;
  Require(!AddressSpace::Get().OverlapsForeign(range.address, size), "part of the range is the runtime's");
  // It fails for addresses at which the process has nothing.
  const size_t into_page = range.address % getpagesize();
  Require(msync(static_cast<char*>(pointer) - into_page, into_page + size, MS_ASYNC) == 0,
          "the host has no memory there");
  auto pinned = std::make_shared<Allocation>(ResourceKind::kRegisteredMemory);
  pinned->base = range.address;
  pinned->size = size;
  pinned->location = Location::kPinned;
  pinned->storage = std::make_shared<Storage>(static_cast<char*>(pointer), size);
  Place(machine, machine.holdings, pinned);
  return pinned;
}

bool MadeForIt(const Registered& registered) { return registered.host->kind() == ResourceKind::kRegisteredMemory; }

}  // namespace

void* RegisterHostMemory(Device& device, void* pointer, size_t size, HostRegistration how) {
  Machine& machine = device.machine;
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  Require(address + size > address, "the size is too large");
  auto& all = machine.parts.Get<Registrations>();
  auto found = Find(all, address, size);
  if (found == all.end()) found = all.emplace(address, Registered{size, Pin(machine, pointer, size), {}}).first;
  Registered& registered = found->second;
  Require(registered.windows.empty() || (!how.exclusive && found->first == address && registered.size == size &&
                                         registered.windows.count(&device) == 0),
          "some of the memory is registered already", kAlreadyRegistered);
  Allocation*& place = registered.windows[&device];
  if (!how.mapped) return nullptr;
  auto window = std::make_shared<Window>(Range{registered.host, nullptr, address, size}, how.read_only);
  window->size = size;
  window->device = &device;
  window->runtime_owned = MadeForIt(registered);  // One leak is enough.
  window->storage = std::make_shared<Storage>(static_cast<char*>(pointer), size);
  place = &Place(machine, machine.holdings, std::move(window));
  return DeviceAddressOf(device, pointer);
}

void UnregisterHostMemory(Device& device, void* pointer) {
  auto& all = device.machine.parts.Get<Registrations>();
  const auto found = all.find(reinterpret_cast<uintptr_t>(pointer));
  Require(found != all.end(), "no registered memory starts at the address", kNotRegistered);
  auto& windows = found->second.windows;
  const auto window = windows.count(&device) != 0 ? windows.find(&device) : windows.begin();
  if (window->second != nullptr) Release(*window->second);
  windows.erase(window);
  if (!windows.empty()) return;
  if (MadeForIt(found->second)) Release(*found->second.host);
  all.erase(found);
}

void* DeviceAddressOf(Device& device, void* pointer) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  auto& all = device.machine.parts.Get<Registrations>();
  const auto found = Find(all, address, 1);
  Require(found != all.end(), "the memory is not registered");
  const auto& windows = found->second.windows;
  const Allocation* window = (windows.count(&device) != 0 ? windows.find(&device) : windows.begin())->second;
  Require(window != nullptr, "the memory is pinned, but not mapped");
  return device.machine.config.host_access ? pointer : reinterpret_cast<void*>(window->base + (address - found->first));
}

}  // namespace fakenpu::device
