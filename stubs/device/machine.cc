#include "stubs/device/machine.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <list>

#include "stubs/core/layer.h"
#include "stubs/core/process.h"
#include "stubs/device/worker.h"

namespace fakenpu::device {
namespace {

// A thread has a state for each machine that it has used: a test's lies over the process's.
struct ThreadStates : backend::State {
  std::list<std::pair<std::weak_ptr<Machine>, ThreadState>> all;
};

}  // namespace

Machine::Machine(Layer& layer, const Soc& soc)
    : config(layer.script().scenario().machine),
      soc(soc),
      ids(config, std::getenv("ASCEND_RT_VISIBLE_DEVICES")),
      scheduler(*this, layer.script().scenario().seed),
      default_device(config.default_device),
      layer_(layer) {}

Machine::~Machine() {
  Dismantle();
  parts.Clear();
}

void Machine::AddWatcher(std::unique_ptr<Watcher> watcher, bool first) {
  if (auto* of_use = dynamic_cast<UseWatcher*>(watcher.get())) {
    use_watchers_.insert(first ? use_watchers_.begin() : use_watchers_.end(), of_use);
  }
  watchers_.insert(first ? watchers_.begin() : watchers_.end(), std::move(watcher));
}

void Machine::DropWatchers() {
  use_watchers_.clear();
  watchers_.clear();
}

void Machine::Dismantle() {
  DropWatchers();
  scheduler.Stop();
  ForEachHoldings([](Holdings& held, bool /*broken*/) {
    for (const auto& resource : held) resource->ended_with_machine = true;
  });
  for (auto& [id, device] : devices_) {
    registry.ReleaseAll(device.contexts, "");
    device.CloseIfUnused();
  }
  registry.ReleaseAll(holdings, "");
}

Device& Machine::DeviceAt(int64_t user_id) {
  std::optional<uint32_t> logic_id = ids.LogicOfUser(user_id);
  if (!logic_id && config.any_device_id && ids.visible() != 0) {
    logic_id = ids.LogicOfUser(static_cast<uint32_t>(user_id) % ids.visible());
  }
  if (!logic_id) {
    Refuse(ids.present() == 0 ? Status::kNoDevice : Status::kInvalidDevice,
           fmt::format("there is no device {}; {} are visible", user_id, ids.visible()));
  }
  if (layer_.HasCommons()) commons();
  return devices_.try_emplace(user_id, *this, user_id, *logic_id, ids.PhysicalOfLogic(*logic_id).value_or(0))
      .first->second;
}

Commons& Machine::commons() {
  if (commons_ != nullptr) return *commons_;
  commons_ = std::make_shared<Commons>(layer_.CommonsPath());
  clock_ = &commons_->clock();
  *clock_ += own_clock_;
  for (auto& [id, device] : devices_) device.memory.Publish();
  own_bell_.Ring();
  return *commons_;
}

std::vector<Stream*> Machine::Streams() const {
  std::vector<Stream*> streams;
  for (const auto& [user_id, device] : devices_) {
    for (const auto& context : device.contexts) {
      for (const auto& [id, stream] : static_cast<Context&>(*context).streams) streams.push_back(stream);
    }
  }
  return streams;
}

void Machine::NoteStart() {
  if (!started_) started_ = Here();
}

void Machine::NoteFinalize(bool finalized) {
  finalized_ = finalized ? std::optional(Here()) : std::nullopt;
  if (finalized) started_.reset();
  calls_are_unusual_ = finalized_ || started_by_parent_;
}

void Machine::TellOfUnusualCall() {
  if (const auto started = std::exchange(started_by_parent_, std::nullopt)) Tell(&Watcher::OnCallAfterFork, *started);
  if (finalized_) Tell(&Watcher::OnCallAfterFinalize, *finalized_);
  calls_are_unusual_ = finalized_.has_value();
}

void Machine::ForEachHoldings(const std::function<void(Holdings&, bool broken)>& visit) {
  visit(holdings, false);
  for (auto& [id, device] : devices_) {
    visit(device.contexts, device.broken());
    visit(device.holdings, device.broken());
    for (const auto& context : device.contexts) visit(static_cast<Context&>(*context).holdings, device.broken());
  }
}

void Machine::OnFork() {
  ForgetOwnThreads();
  running_functions = RunningTask() != nullptr ? 1 : 0;
  if (commons_ != nullptr) commons_->OnFork();
  for (auto& [id, device] : devices_) device.memory.OnFork();
  scheduler.OnFork();
  ForEachHoldings([](Holdings& held, bool /*broken*/) {
    for (const auto& resource : held) resource->inherited = true;
  });
  started_by_parent_ = started_;
  calls_are_unusual_ = finalized_ || started_by_parent_;
}

void Machine::End(std::string_view reason) {
  if (std::exchange(ended, true)) return;
  scheduler.Stop();
  ForEachHoldings([&](Holdings& held, bool broken) {
    if (!broken) Tell(&Watcher::OnAbandon, held, reason);
  });
}

Machine& TheMachine() {
  LockModel();
  if (const ThreadState* known = KnownThreadState()) return *known->machine;
  Layer& layer = CurrentLayer().MachineLayer();
  if (layer.machine() == nullptr) layer.machine() = BuildMachine(layer);
  return static_cast<Machine&>(*layer.machine());
}

ThreadState& FindThreadState() {
  Thread& thread = CurrentThread();
  const ModelVisit visit;
  Machine& machine = TheMachine();
  if (thread.backend == nullptr) thread.backend = std::make_unique<ThreadStates>();
  auto& all = static_cast<ThreadStates&>(*thread.backend).all;
  all.remove_if([](const auto& entry) { return entry.first.expired(); });
  const auto found =
      std::find_if(all.begin(), all.end(), [&](const auto& entry) { return entry.second.machine == &machine; });
  ThreadState& state = (found != all.end() ? *found : all.emplace_back(machine.weak_from_this(), ThreadState())).second;
  state.machine = &machine;
  thread.backend_for_layer = &state;
  return state;
}

Context* PeekAtContext() {
  ThreadState& state = ThisThread();
  if (state.context != nullptr && state.context->live()) return state.context.get();
  Machine& machine = TheMachine();
  Context* context = nullptr;
  // A device has one default context, which comes back to life when any thread sets the device again; but a thread that
  // has found it gone meanwhile has let go of it.
  if (state.context != nullptr && state.context->runtime_owned) context = state.context->device.default_context;
  if (context == nullptr && machine.default_device) {
    Device& device = machine.DeviceAt(*machine.default_device);
    context = device.default_context != nullptr ? device.default_context : &device.Select();
  }
  state.context = context != nullptr ? context->Shared<Context>() : nullptr;
  return context;
}

Context& CurrentContext() {
  LockModel();
  Context* context = PeekAtContext();
  Require(context != nullptr, "this thread has no context; call aclrtSetDevice or aclrtSetCurrentContext on it",
          Status::kNoContext);
  context->device.RequireWorking();
  return *context;
}

Stream& AnyStream(const void* handle) {
  Stream* stream = handle != nullptr ? &Get<Stream>(handle) : nullptr;
  Context& context = CurrentContext();
  return stream != nullptr ? *stream : *context.default_stream;
}

Stream& OwnStream(const void* handle) {
  Stream& stream = AnyStream(handle);
  Require(stream.context.get() == &CurrentContext(), "the stream belongs to another context", Status::kOtherContext);
  return stream;
}

}  // namespace fakenpu::device
