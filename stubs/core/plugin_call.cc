#include "stubs/core/plugin_call.h"

#include <fmt/core.h>

#include <array>
#include <atomic>

#include "stubs/core/apis.h"
#include "stubs/core/layer.h"
#include "stubs/core/process.h"
#include "stubs/core/services.h"

namespace fakenpu {
namespace {

// By id. Null until the function's library has been loaded.
std::array<std::atomic<Handler>, ThreadSlot::kMostFunctions> attached;

Word CallAttached(const Call& call, const Word* arguments) {
  const Handler handler = attached[call.id].load(std::memory_order_acquire);
  if (handler == nullptr) NotModelled("its library not loaded");
  // Not Unlocked, which would take the lock again for nothing.
  if (call.thread.holds_model) UnlockModel(call.thread);
  return handler(arguments);
}

// The real library and its callbacks are the program's own code, which may leave by longjmp, as libpng and libjpeg do
// on an error. So the thread must not point into this call's frames meanwhile.
class OutsideCall {
 public:
  explicit OutsideCall(Call& call) : call_(call), layer_(call.thread.layer) { call.thread.call = nullptr; }
  OutsideCall(const OutsideCall&) = delete;
  OutsideCall& operator=(const OutsideCall&) = delete;
  ~OutsideCall() {
    Thread& thread = call_.thread;
    thread.call = &call_;
    if (thread.layer == layer_) return;
    LockModel();  // The last thread to drop a layer destroys its machine.
    thread.SetLayer(std::move(layer_));
    thread.layers_version = 0;
  }

 private:
  Call& call_;
  std::shared_ptr<Layer> layer_;
};

// Tells a sweep that a result which was guessed to be a status does not look like one.
void NoteCount(Call& call, Word result) {
  const catalog::Convention* convention = call.function.convention;
  if (convention == nullptr || !convention->guessed || static_cast<int64_t>(result) < 0 ||
      !IsFailure(call.function, result)) {
    return;
  }
  const SiteNote subject = HasFailed(call.function, result) ? SiteNote::kCodeOrCount : SiteNote::kCount;
  for (Layer* layer = call.thread.layer.get(); layer != nullptr; layer = layer->below()) {
    if (layer->script().census() != Script::Census::kTaken) continue;
    layer->AddOnce({NoteKind::kSite, static_cast<uint32_t>(subject), call.id, "", {{{"", call.stack()}}}});
  }
}

}  // namespace

Word CallPluginHandler(const Word* arguments) { return CallAttached(*CurrentThread().call, arguments); }

Word CallRealLibrary(const Word* arguments) {
  Call& call = *CurrentThread().call;
  if (attached[call.id] == nullptr) NotModelled("its library not loaded");
  const Word result = [&] {
    const OutsideCall outside(call);
    return CallAttached(call, arguments);
  }();
  NoteCount(call, result);
  return result;
}

// What the libraries that `fakenpu stub` builds call, besides fakenpu_call.
#pragma GCC visibility push(default)
extern "C" {

// Returns the id of the first function. `handlers` has an entry for each, which may be null.
uint32_t fakenpu_plugin_attach(const char* library, const char* description, size_t size, const Handler* handlers) {
  try {
    uint32_t id = kFunctionCount;
    for (const auto& plugin : Plugins()) {
      const size_t count = plugin->functions.size();
      if (plugin->description == std::string_view(description, size)) {
        for (size_t index = 0; index < count; ++index) attached[id + index] = handlers[index];
        return id;
      }
      if (plugin->library == library) Quit(fmt::format("this is not the {} of {}", library, plugin->folder));
      id += count;
    }
  } catch (const std::exception& error) {
    Quit(error.what());
  }
  Quit(std::getenv(kJournalVariable) != nullptr
           ? fmt::format("{} is a plugin that this run was not told of; name its folder with --plugin", library)
           : fmt::format("the plugin {} was loaded too late to be found; name its folder in {}", library,
                         kPluginsVariable));
}

// No result can be made up for a function whose signature the core cannot hold.
[[noreturn]] void fakenpu_plugin_unwrapped(const char* function, const char* reason) {
  Report(FindingKind::kUnmodelled,
         fmt::format("{} is not wrapped ({}), so no rule can script it; stub its library with --forward", function,
                     reason),
         {kNoFunction, ThreadForCall().stacks.Capture(__builtin_frame_address(0), kNoFunction)});
  EndRun();
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace fakenpu
