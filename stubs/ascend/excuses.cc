#include "stubs/ascend/excuses.h"

#include <array>
#include <atomic>

#include "stubs/ascend/roles.h"
#include "stubs/core/journal.h"
#include "stubs/device/address_space.h"
#include "stubs/device/ipc_memory.h"
#include "stubs/device/machine.h"

namespace fakenpu {
namespace {

enum class Role : uint8_t { kUnknown, kOther, kRelease, kWait };

Role RoleOf(const Call& call) {
  static std::array<std::atomic<Role>, ThreadSlot::kMostFunctions> roles;
  Role role = roles[call.id].load(std::memory_order_relaxed);
  if (role != Role::kUnknown) return role;
  role = Releases(call.function.name) ? Role::kRelease : Waits(call.function.name) ? Role::kWait : Role::kOther;
  roles[call.id].store(role, std::memory_order_relaxed);
  return role;
}

void CountAsWaitedFor(const device::Stream& stream) { stream.machine().scheduler.Observe(stream.End(), {}); }

device::Resource* ResourceGiven(device::Machine& machine, const catalog::Parameter& parameter, Word word) {
  if (parameter.type->kind == catalog::Kind::kText && backend::IsHostAddress(word)) {
    word = ToWord<void*>(device::ImportedMemoryNamed(machine, FromWord<const char*>(word)));
  }
  return device::IsHandle(word) ? machine.registry.Find(word) : device::AddressSpace::Get().Find(word);
}

}  // namespace

void ExcuseScriptedFailure(const Call& call, int64_t status) {
  const Role role = RoleOf(call);
  if (role == Role::kOther) return;
  device::Machine& machine = device::TheMachine();
  if (role == Role::kWait) {
    // On hardware, a wait that fails for any reason but time has seen its work end.
    const auto real = static_cast<device::Status>(status);
    if (real == device::Status::kStreamTimeout || real == device::Status::kEventTimeout) return;
    for (const device::Stream* stream : machine.Streams()) CountAsWaitedFor(*stream);
    return;
  }
  for (size_t index = 0; index < call.function.parameters.size; ++index) {
    device::Resource* resource = ResourceGiven(machine, call.function.parameters[index], call.arguments[index]);
    if (resource == nullptr || !resource->live()) continue;
    resource->excused = true;
    if (resource->kind() == device::Stream::kKind) CountAsWaitedFor(static_cast<device::Stream&>(*resource));
  }
}

}  // namespace fakenpu
