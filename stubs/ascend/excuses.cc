#include "stubs/ascend/excuses.h"

#include <algorithm>

#include "stubs/ascend/traits.h"
#include "stubs/device/address_space.h"
#include "stubs/device/ipc_memory.h"
#include "stubs/device/kernel.h"
#include "stubs/device/machine.h"
#include "stubs/queues/queue.h"

namespace fakenpu {
namespace {

void CountAsWaitedFor(device::Stream& stream) {
  device::Scheduler& scheduler = stream.machine().scheduler;
  const auto is_kernel = [](const auto& task) { return device::LaunchOf(*task->work) != nullptr; };
  // What a kernel touches is known only when it runs, so it must not be left for later.
  for (size_t before = SIZE_MAX;
       stream.tasks.size() < before && std::any_of(stream.tasks.begin(), stream.tasks.end(), is_kernel);) {
    before = stream.tasks.size();
    scheduler.Reach({stream.End()}, Clock::now());
    device::FinishLeadingKernels(stream);
  }
  scheduler.Observe(stream.End(), {});
}

device::Resource* ResourceGiven(device::Machine& machine, const catalog::Parameter& parameter, Word word) {
  if (parameter.passing == catalog::Passing::kValue && std::string_view(parameter.name) == "qid") {
    return device::Queue::ClaimOn(machine, word);
  }
  if (parameter.type->kind == catalog::Kind::kText && backend::IsHostAddress(word)) {
    word = ToWord<void*>(device::ImportedMemoryNamed(machine, FromWord<const char*>(word)));
  }
  return device::IsHandle(word) ? machine.registry.Find(word) : device::AddressSpace::Get().Find(word);
}

}  // namespace

void ExcuseScriptedFailure(const Call& call, int64_t status) {
  if (!Has(call.id, kReleases) && !Has(call.id, kWaits)) return;
  device::Machine& machine = device::TheMachine();
  if (Has(call.id, kWaits)) {
    // On hardware, a wait that fails for any reason but time has seen its work end.
    const auto real = static_cast<device::Status>(status);
    if (real == device::Status::kStreamTimeout || real == device::Status::kEventTimeout) return;
    std::vector<std::shared_ptr<device::Stream>> streams;
    for (device::Stream* stream : machine.Streams()) streams.push_back(stream->Shared<device::Stream>());
    for (const auto& stream : streams) CountAsWaitedFor(*stream);
    return;
  }
  for (size_t index = 0; index < call.function.parameters.size; ++index) {
    device::Resource* resource = ResourceGiven(machine, call.function.parameters[index], call.arguments[index]);
    if (resource == nullptr || !resource->live()) continue;
    resource->excused = true;
    if (resource->kind() == device::Stream::kKind) CountAsWaitedFor(*resource->Shared<device::Stream>());
  }
}

}  // namespace fakenpu
