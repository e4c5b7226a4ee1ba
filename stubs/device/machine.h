// The simulated machine as this process sees it, and how a handler reaches it. Whatever here returns part of the
// machine also locks the model for the rest of the call.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stubs/core/backend.h"
#include "stubs/core/commons.h"
#include "stubs/device/context.h"
#include "stubs/device/device_ids.h"
#include "stubs/device/scheduler.h"
#include "stubs/device/soc.h"
#include "stubs/device/watcher.h"

namespace fakenpu::device {

// Kept apart from its text, so that a failing call builds none.
struct UnreadFailure {
  uint32_t function = kNoFunction;
  int64_t status = 0;
  std::string reason;
};

class Machine : public backend::State, public std::enable_shared_from_this<Machine> {
 public:
  Machine(Layer& layer, const Soc& soc);
  ~Machine() override;

  // Refuses the call if there is no such device.
  Device& DeviceAt(int64_t user_id);

  std::vector<Stream*> Streams() const;
  const std::map<uint32_t, Device>& devices() const { return devices_; }

  // What this process shares with the machine's others. A machine that has no others makes it only when asked.
  Commons& commons();
  Commons* commons_if_any() const { return commons_.get(); }

  Tick NextTick() { return ++*clock_; }

  // What this process's waiting threads sleep on.
  Bell& bell() { return commons_ != nullptr ? commons_->bell() : own_bell_; }

  template <typename... Parameters, typename... Arguments>
  void Tell(void (Watcher::*news)(Parameters...), Arguments&&... arguments) {
    for (const auto& watcher : watchers_) (watcher.get()->*news)(arguments...);
  }

  template <typename... Parameters, typename... Arguments>
  void Tell(void (UseWatcher::*news)(Parameters...), Arguments&&... arguments) {
    for (UseWatcher* watcher : use_watchers_) (watcher->*news)(arguments...);
  }

  // Watchers are told in their order, in which this one comes `first` or last.
  void AddWatcher(std::unique_ptr<Watcher> watcher, bool first = false);
  void DropWatchers();

  // The runtime is initialised, or a device opened, by the current call.
  void NoteStart();
  void NoteFinalize(bool finalized);

  // Whether TellOfUnusualCall has anything to tell. Needs no lock.
  bool calls_are_unusual() const { return calls_are_unusual_.load(std::memory_order_relaxed); }
  void TellOfUnusualCall();

  void OnFork();

  // Its process or test is over, and what is still held is leaked.
  void End(std::string_view reason = "the program ended");

  // Releases everything, so that nothing depends on when the last thread lets go of the machine.
  void Dismantle();

  void ForEachHoldings(const std::function<void(Holdings&, bool broken)>& visit);

  const scenario::Machine config;
  const Soc& soc;
  const DeviceIds ids;

  Registry registry{*this};
  Scheduler scheduler;
  Holdings holdings;  // What belongs to no device.
  Capacity pinned{uint64_t{512} << 30};
  Capacity uncounted{UINT64_MAX};
  std::optional<uint32_t> default_device;    // For threads that have no context.
  std::atomic<bool> shares_failures{false};  // Then threads use the next member, not their own.
  UnreadFailure unread_failure;
  bool ended = false;
  int running_functions = 0;  // Of the program's, as tasks.
  Parts parts;

 private:
  std::vector<std::unique_ptr<Watcher>> watchers_;
  std::vector<UseWatcher*> use_watchers_;
  std::map<uint32_t, Device> devices_;  // By user id, once used.
  Layer& layer_;                        // Which outlives every call.
  std::shared_ptr<Commons> commons_;
  Bell own_bell_;
  std::atomic<Tick> own_clock_{0};
  std::atomic<Tick>* clock_ = &own_clock_;
  std::optional<Origin> started_;
  std::optional<Origin> started_by_parent_;
  std::optional<Origin> finalized_;
  std::atomic<bool> calls_are_unusual_{false};
};

// A machine with its checks. //stubs/ascend, which knows them, defines this.
std::shared_ptr<Machine> BuildMachine(Layer& layer);

// The machine that this thread's calls go to.
Machine& TheMachine();

// What the runtime keeps for one thread. Needs no lock.
struct ThreadState : backend::State {
  Machine* machine = nullptr;
  std::shared_ptr<Context> context;
  struct {
    uint32_t stream_id = 0;
    uint32_t task_id = 0;
  } last_task;

  int32_t last_error = 0;
  UnreadFailure unread_failure;
  Parts parts;
};

// Null outside a call, or if the thread's state for this machine has yet to be found.
inline ThreadState* KnownThreadState() {
  const Thread* thread = this_thread;
  return thread != nullptr && thread->call != nullptr ? static_cast<ThreadState*>(thread->backend_for_layer) : nullptr;
}

ThreadState& FindThreadState();

inline ThreadState& ThisThread() {
  ThreadState* known = KnownThreadState();
  return known != nullptr ? *known : FindThreadState();
}

// The thread's context, or null. This alone takes no lock if the thread has one, so only its constants may be read.
Context* PeekAtContext();

// The thread's context. Refuses the call if there is none, or its device is broken.
Context& CurrentContext();

inline Device& CurrentDevice() { return CurrentContext().device; }

// The stream, of any context; for null, the current context's default stream.
Stream& AnyStream(const void* handle);

// The same, but it must be the current context's.
Stream& OwnStream(const void* handle);

template <typename T>
T& Get(const void* handle, Status status = Status::kInvalidHandle) {
  return TheMachine().registry.Get<T>(handle, status);
}

inline void Release(Resource& resource) { TheMachine().registry.Release(resource); }

}  // namespace fakenpu::device
