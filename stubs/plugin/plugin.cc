// The C interface beneath fakenpu/plugin.h.
#include <fmt/core.h>

#include <map>

#include "fakenpu/internal/plugin_calls.h"
#include "stubs/core/dispatch.h"
#include "stubs/device/transfer.h"
#include "stubs/plugin/with_model.h"
#include "stubs/rt/rt.h"

namespace fakenpu {
namespace {

struct PluginStates {
  std::map<const void*, std::shared_ptr<void>> by_key;
};

const Call& HandlersCall() {
  const Call* call = CurrentThread().call;
  device::Require(call != nullptr, "only a handler may ask this");
  return *call;
}

// The handler's call will end with its function's usual failure. With none, the program would get a made-up 0.
template <typename Body>
int32_t AskDevice(const Body& body) {
  return WithModel([&] {
    try {
      body();
    } catch (const Refusal& refusal) {
      Call* call = CurrentThread().call;
      if (call != nullptr && call->function.errors.size == 0 && call->function.result->kind != catalog::Kind::kVoid) {
        FailCall(*call, fmt::format("the device refused the handler of {} ({}), and that function has no failure to "
                                    "return; give it one with \"fakenpu stub --failure\"",
                                    call->function.name, refusal.reason));
      }
      throw;
    }
  });
}

}  // namespace
}  // namespace fakenpu

using namespace fakenpu;  // NOLINT(google-build-using-namespace): these functions have no namespace.

void* fakenpu_plugin_state(const void* key, void* (*make)(), void (*destroy)(void*)) {
  void* found = nullptr;
  WithModel([&] {
    std::shared_ptr<void>& state = device::TheMachine().parts.Get<PluginStates>().by_key[key];
    if (state == nullptr) state.reset(make(), destroy);
    found = state.get();
  });
  return found;
}

int32_t fakenpu_plugin_allocate(void** device, size_t size) {
  return AskDevice([&] { model::AllocateDeviceMemory(device, size, size); });
}

int32_t fakenpu_plugin_free(void* device) {
  return AskDevice([&] { model::rtFree(device); });
}

int32_t fakenpu_plugin_copy(void* to, const void* from, size_t size) {
  return AskDevice([&] {
    if (size == 0) return;
    device::Require(to != nullptr && from != nullptr, "a pointer is null");
    device::CurrentContext();
    device::CopyNow(device::TheMachine(), device::Copy{to, from, size});
  });
}

int32_t fakenpu_plugin_queue(void* stream, const void* args, size_t args_size, fakenpu_function function,
                             const void* state, size_t state_size) {
  return AskDevice([&] {
    model::fakenpu_launch_kernel(HandlersCall().function.name, 1, stream, args, args_size, function, state, state_size);
  });
}

int32_t fakenpu_plugin_report(const char* kind, const char* message) {
  return WithModel([&] { ReportNamed(kind, message, Here()); });
}

void fakenpu_plugin_not_modelled(const char* what) {
  WithModel([&] {
    HandlersCall();
    NotModelled(what != nullptr ? what : "");
  });
}

int64_t fakenpu_plugin_failure() {
  const Call* call = CurrentThread().call;
  return call != nullptr && call->function.errors.size != 0 ? call->function.errors[0] : 0;
}
