// Joins the core to the device, its checks and the vendor's conventions.
#include "stubs/core/backend.h"

#include <atomic>

#include "scenarios/text.h"
#include "stubs/ascend/excuses.h"
#include "stubs/ascend/traits.h"
#include "stubs/checks/checks.h"
#include "stubs/core/apis.h"
#include "stubs/core/call.h"
#include "stubs/core/describe.h"
#include "stubs/core/layer.h"
#include "stubs/device/address_space.h"
#include "stubs/device/machine.h"
#include "stubs/rt/error_state.h"

namespace fakenpu {

using namespace device;  // NOLINT(google-build-using-namespace): handlers are written in its terms.

namespace {

constexpr Word kNullPageEnd = 4096;

const Soc& SocOf(const scenario::Scenario& scenario) {
  const scenario::Name& name = scenario.machine.soc;
  if (const Soc* soc = FindSoc(name.text)) return *soc;
  std::vector<std::string_view> names;
  for (const Soc& soc : Socs()) names.emplace_back(soc.name);
  throw scenario::Error(name.place, scenario::UnknownName("chip", name.text, names));
}

// A sweep counts a leak only if the program goes on releasing things once it has seen the fault.
enum class SiteFault : uint8_t { kNone, kQueued, kShown, kCarriedOn };
std::atomic<SiteFault> site_fault{SiteFault::kNone};

void NoteCarryingOn(const Call& call) {
  if (!Has(call.id, kReleases)) return;
  site_fault = SiteFault::kCarriedOn;
  for (const Layer* layer = call.thread.layer.get(); layer != nullptr; layer = layer->below()) {
    layer->ledger().Add({NoteKind::kCarriedOn, 0, call.id, "", {}});
  }
}

[[gnu::noinline]] void NoteFailureForChecks(const Call& call, Word status, bool real) {
  // A task's fault shows when a wait returns it.
  if (real && site_fault == SiteFault::kQueued) site_fault = SiteFault::kShown;
  // Such as a queue's destruction, refused because the fault has left it bound.
  const bool follows_from_fault = site_fault == SiteFault::kCarriedOn && Has(call.id, kReleases);
  if (real ? follows_from_fault : call.firing.watch != nullptr)
    ExcuseScriptedFailure(call, static_cast<int64_t>(status));
}

// The user id of the device that a parameter names, if it names one; -1 for one that the runtime cannot see.
std::optional<int32_t> UserIdIn(const Call& call, const catalog::Parameter& parameter) {
  const std::string_view name = parameter.name;
  const auto id = static_cast<int32_t>(call.arguments[&parameter - call.function.parameters.begin()]);
  if (parameter.passing != catalog::Passing::kValue) return std::nullopt;
  if (!Has(call.id, kBypassesRuntime)) return name == "deviceId" || name == "devId" ? std::optional(id) : std::nullopt;
  if (name != "devId" && name != "devid" && name != "dev_id" && name != "logicDeviceId") return std::nullopt;
  return TheMachine().ids.UserOfLogic(id).value_or(-1);
}

Device* DeviceAbout(const Call& call) {
  Machine& machine = TheMachine();
  try {
    for (const catalog::Parameter& parameter : call.function.parameters) {
      if (const std::optional<int32_t> id = UserIdIn(call, parameter)) return &machine.DeviceAt(*id);
    }
    Context* context = PeekAtContext();
    return context != nullptr ? &context->device : nullptr;
  } catch (const Refusal&) {
    return nullptr;
  }
}

}  // namespace

std::shared_ptr<Machine> device::BuildMachine(Layer& layer) {
  auto machine = std::make_shared<Machine>(layer, SocOf(layer.script().scenario()));
  checks::AddAll(*machine);
  return machine;
}

namespace backend {

void CheckMachine(const scenario::Scenario& scenario) { SocOf(scenario); }

bool IsHostAddress(Word word) { return word >= kNullPageEnd && !IsHandle(word) && !AddressSpace::IsDeviceOnly(word); }

bool AppendHandleName(std::string& out, Word word) {
  if (IsHandle(word)) device::AppendHandleName(out, word);
  return IsHandle(word);
}

bool AppendAddressName(std::string& out, Word word) {
  LockModel();
  const Allocation* allocation = AddressSpace::Get().Find(word);
  if (allocation == nullptr) return false;
  out += allocation->Name();
  if (word != allocation->base) AppendNumber(out += '+', word - allocation->base);
  return true;
}

std::optional<uint32_t> DeviceOf(const Call& call) {
  const Device* device = DeviceAbout(call);
  return device != nullptr ? std::optional(device->physical_id) : std::nullopt;
}

void OnSiteFault(const Call& call) {
  site_fault = call.firing.watch->rule->task ? SiteFault::kQueued : SiteFault::kShown;
}

void OnModelledCall(const Call& call) {
  if (site_fault.load(std::memory_order_relaxed) == SiteFault::kShown) NoteCarryingOn(call);
  if (ThisThread().machine->calls_are_unusual() && !Has(call.id, kAlwaysInOrder)) TheMachine().TellOfUnusualCall();
}

void OnStatus(const Call& call, Word status, const Refusal* refusal) {
  const uint8_t traits = TraitsOf(call.id);
  if (refusal != nullptr || (traits & (kReleases | kWaits)) != 0)
    NoteFailureForChecks(call, status, refusal != nullptr);
  if ((traits & kLeavesError) != 0) model::LeaveError(call, static_cast<int64_t>(status), refusal);
}

bool BreakDevice(const Call& call, Word status, scenario::Cure cure) {
  Device* device = DeviceAbout(call);
  if (device != nullptr) device->Break(static_cast<Status>(status), cure);
  return device != nullptr;
}

bool ReportHostAccess(uintptr_t address, const Stack& stack) {
  if (!AddressSpace::IsDeviceOnly(address)) return false;
  const Thread& thread = CurrentThread();
  const ModelVisit visit;
  Machine& machine = TheMachine();
  machine.Tell(&Watcher::OnHostFault, address, AddressSpace::Get().Find(address),
               Origin{thread.call != nullptr ? thread.call->id : kNoFunction, &stack});
  return true;
}

void OnFork(State& machine) { static_cast<Machine&>(machine).commons(); }

void OnForkedChild(State& machine) { static_cast<Machine&>(machine).OnFork(); }

void OnEnd(State& machine) { static_cast<Machine&>(machine).End(); }

}  // namespace backend
}  // namespace fakenpu
