// One call in progress, and the thread that makes it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "stubs/catalog/api.h"
#include "stubs/catalog/word.h"
#include "stubs/core/backend.h"
#include "stubs/core/mapping.h"
#include "stubs/core/outline.h"
#include "stubs/core/stack.h"

namespace fakenpu {

class Layer;
class TraceBuffer;
struct ThreadSlot;
struct Watch;

struct Thread {
  Call* call = nullptr;  // The innermost.
  uint64_t layers_version = 0;
  std::shared_ptr<Layer> layer;  // The top one, as of `layers_version`.
  ThreadSlot* slot = nullptr;
  size_t slot_index = 0;
  TraceBuffer* trace = nullptr;
  const catalog::Function* functions = nullptr;
  const Outline* outlines = nullptr;
  int* error_number = nullptr;
  bool holds_model = false;
  std::unique_ptr<backend::State> backend;
  backend::State* backend_for_layer = nullptr;  // The part of that for `layer`, once the backend has found it.
  StackCache stacks;
  Mapping signal_stack;

  void SetLayer(std::shared_ptr<Layer> top) {
    backend_for_layer = nullptr;
    layer = std::move(top);
  }
};

// The rule that decides a call.
struct Firing {
  const Watch* watch = nullptr;
  Layer* layer = nullptr;
  uint64_t ordinal = 0;  // How often it has fired before in this process, if it keeps count.
};

struct Call {
  // An aggregate would be cleared as a whole first, which takes a quarter of a scripted call's time.
  Call(uint32_t id, const Word* arguments, Thread& thread, const void* entry_frame)
      : id(id), function(thread.functions[id]), arguments(arguments), thread(thread), entry_frame(entry_frame) {}

  uint32_t id;
  const catalog::Function& function;
  const Word* arguments;
  Thread& thread;
  const void* entry_frame;
  Firing firing = {};
  uint32_t outputs = 0;         // A bit for each parameter through which a value may have been written.
  bool effect_pending = false;  // The rule has a "task" or "corrupt" that the model has not taken up yet.
  bool modelled = false;        // The model has been run.
  const Stack* known_stack = nullptr;
  Word queued_on = 0;  // The stream that has got a task from it.

  const Outline& outline() const { return thread.outlines[id]; }

  const Stack& stack() {
    if (known_stack == nullptr) known_stack = thread.stacks.Capture(entry_frame, id);
    return *known_stack;
  }
};

// Null until the thread first needs one.
[[gnu::tls_model("initial-exec")]] inline thread_local Thread* this_thread = nullptr;

Thread& StartThread();
inline Thread& CurrentThread() { return this_thread != nullptr ? *this_thread : StartThread(); }

}  // namespace fakenpu
