// For plugins with behaviour. Header-only C++17, in a file that is given to `fakenpu stub --handlers`.
//
// A handler is the function of the API's name in fakenpu::model:
//
//   namespace fakenpu::model {
//   ThermoStatus ThermoOpen(const char* bus) {
//     Require(bus != nullptr, THERMO_BAD_ARGUMENT);
//     ++State<Thermometer>()->users;
//     return THERMO_OK;
//   }
//   }
//
// It runs on the caller's thread, with no lock held, for each call that no rule or mock replaces. All that is here is
// for a handler to call. Where the device refuses, the call ends with its function's usual failure.
#pragma once

#include <cstdint>
#include <mutex>
#include <string>

#include "fakenpu/internal/plugin_calls.h"
#include "fakenpu/kernel.h"

namespace fakenpu {
namespace plugin_internal {

// Never leaves the plugin.
struct Refused {
  int64_t result;
};

inline void Check(int32_t code) {
  if (code != 0) throw Refused{fakenpu_plugin_failure()};
}

}  // namespace plugin_internal

namespace model {

// Ends the call with this result.
[[noreturn]] inline void Refuse(int64_t result) { throw plugin_internal::Refused{result}; }

inline void Require(bool condition, int64_t result) {
  if (!condition) Refuse(result);
}

// Ends the call with an `unmodelled` finding, for a handler that covers only some uses. `what` names this one.
[[noreturn]] inline void NotModelled(const std::string& what) {
  fakenpu_plugin_not_modelled(what.c_str());
  Refuse(fakenpu_plugin_failure());
}

// Reports a finding of a kind such as "stale-handle" at the program's call, and carries on.
inline void Report(const char* kind, const std::string& message) {
  if (fakenpu_plugin_report(kind, message.c_str()) != 0)
    NotModelled(std::string("a finding of the unknown kind ") + kind);
}

// The current machine's T, which is made at the first need, so that a test's fresh machine has a fresh one. Other
// threads wait while a State<T> lives. T's constructor and destructor must not call the runtime or this interface.
template <typename T>
class State {
 public:
  State() : box_(static_cast<Box*>(fakenpu_plugin_state(&key_, Make, Destroy))) {
    plugin_internal::Check(box_ == nullptr ? 1 : 0);
    lock_ = std::unique_lock(box_->mutex);
  }

  T& operator*() const { return box_->value; }
  T* operator->() const { return &box_->value; }

 private:
  struct Box {
    std::recursive_mutex mutex;
    T value{};
  };

  static void* Make() noexcept {
    try {
      return new Box;
    } catch (...) {
      return nullptr;
    }
  }
  static void Destroy(void* box) { delete static_cast<Box*>(box); }

  static inline char key_ = 0;
  Box* box_;
  std::unique_lock<std::recursive_mutex> lock_;
};

// On the thread's device. The checks watch it like the program's own.
inline void* AllocateOnDevice(size_t size) {
  void* device = nullptr;
  plugin_internal::Check(fakenpu_plugin_allocate(&device, size));
  return device;
}

inline void FreeOnDevice(void* device) { plugin_internal::Check(fakenpu_plugin_free(device)); }

// At once, in any direction. A bad range is a finding, and a rule's "corrupt" applies.
inline void Copy(void* to, const void* from, size_t size) {
  plugin_internal::Check(fakenpu_plugin_copy(to, from, size));
}

// Queues a stand-in (see kernel.h) as this call's task, so a rule's "task" applies to it.
template <typename Function, typename... Arguments>
void Queue(void* stream, Function function, const Arguments&... arguments) {
  using StandIn = kernel_internal::StandIn<Function>;
  const std::vector<char> bytes = StandIn::Pack(arguments...);
  plugin_internal::Check(
      fakenpu_plugin_queue(stream, bytes.data(), bytes.size(), StandIn::Run, &function, sizeof function));
}

}  // namespace model
}  // namespace fakenpu
