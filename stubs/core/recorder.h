// Writes a call to its thread's slot in the journal, and to the trace if there is one. The call is there from its
// start, so that a crash inside it loses nothing.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

#include "stubs/core/call.h"
#include "stubs/core/journal.h"

namespace fakenpu {

// One line of the trace, from a call's start to its end.
class TraceLine {
 public:
  explicit TraceLine(Call& call);
  void Finish(Call& call, Word result);

 private:
  std::string text_;
  int64_t start_ns_;
  uint32_t open_size_;
};

// The trace file's first line.
std::string TraceHeader();
inline constexpr int kTraceVersion = 1;

class Recorder {
 public:
  explicit Recorder(Call& call) : call_(call), slot_(*call.thread.slot) {
    std::atomic<uint64_t>& count = slot_.counts[call.id];
    count.store(count.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    Open();
    if (call.thread.trace != nullptr) line_ = std::make_unique<TraceLine>(call);
  }

  // Before any call beneath this one.
  static void MarkInjected(const Call& call) {
    ThreadSlot& slot = *call.thread.slot;
    slot.recent[(slot.calls - 1) % ThreadSlot::kRecentCalls].injected = true;
  }

  void Finish(Word result) {
    if (number_ != slot_.calls || &slot_ != call_.thread.slot) return FinishAfterOthers(result);
    Close(result);
  }

 private:
  void Open() {
    record_ = &slot_.recent[slot_.calls % ThreadSlot::kRecentCalls];
    record_->function = call_.id;
    record_->finished = false;
    record_->injected = false;
    record_->outputs = 0;
    const Outline outline = call_.outline();
    for (size_t index = 0; index < outline.parameters; ++index) {
      record_->words[index] = call_.arguments[index];
      asm("");  // Or the loop becomes a call of memcpy, which takes longer than so few words do.
    }
    number_ = ++slot_.calls;
    if (outline.first_text >= 0) KeepText(outline.first_text);
  }

  void Close(Word result) {
    record_->result = result;
    record_->injected = call_.firing.watch != nullptr;
    if (call_.outputs != 0) KeepOutputs(call_, *record_);
    record_->finished = true;
    if (line_) line_->Finish(call_, result);
  }

  void KeepText(size_t parameter);
  static void KeepOutputs(const Call& call, CallRecord& record);
  void FinishAfterOthers(Word result);

  Call& call_;
  ThreadSlot& slot_;
  CallRecord* record_ = nullptr;
  uint64_t number_ = 0;
  std::unique_ptr<TraceLine> line_;  // An optional would be cleared on every call.
};

}  // namespace fakenpu
