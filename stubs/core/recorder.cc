#include "stubs/core/recorder.h"

#include <fmt/core.h>

#include <cstring>

#include "stubs/core/apis.h"
#include "stubs/core/describe.h"
#include "stubs/core/operand.h"

namespace fakenpu {

void Recorder::KeepText(size_t parameter) {
  const Word text = call_.arguments[parameter];
  record_->text[0] = '\0';
  // The record must stand before a wild pointer is followed.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (!backend::IsHostAddress(text)) return;
  const size_t size = strnlen(FromWord<const char*>(text), TextLimit(call_.function.parameters[parameter],
                                                                     call_.arguments, record_->text.size() - 1));
  std::memcpy(record_->text.data(), FromWord<const char*>(text), size);
  record_->text[size] = '\0';
}

void Recorder::KeepOutputs(const Call& call, CallRecord& record) {
  for (uint32_t left = call.outputs & call.outline().plain_outputs; left != 0; left &= left - 1) {
    const int index = __builtin_ctz(left);
    const Word pointer = call.arguments[index];
    if (!backend::IsHostAddress(pointer)) continue;
    record.words[index] = LoadWord(*call.function.parameters[index].type, FromWord<const void*>(pointer));
    record.outputs |= 1U << index;
  }
}

void Recorder::FinishAfterOthers(Word result) {
  // A callback that forked has brought the child back here; the call is the parent's.
  if (&slot_ != call_.thread.slot) return;
  if (slot_.calls - number_ >= ThreadSlot::kRecentCalls) Open();
  Close(result);
}

std::string TraceHeader() {
  return fmt::format(R"({{"format": "fakenpu-trace", "version": {}}})", kTraceVersion) + '\n';
}

TraceLine::TraceLine(Call& call) : start_ns_(call.thread.trace->Now()) {
  ThreadSlot& slot = *call.thread.slot;
  OpenLines& open = slot.open_lines;
  open_size_ = open.size;
  const auto leave_open = [&] {
    constexpr std::string_view kEnd = "}, \"unfinished\": true}\n";
    if (open_size_ + text_.size() + kEnd.size() > open.text.size()) return;
    char* at = open.text.data() + open_size_;
    kEnd.copy(at + text_.copy(at, text_.size()), kEnd.size());
    open.size.store(open_size_ + text_.size() + kEnd.size(), std::memory_order_release);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  };
  text_.reserve(512);
  AppendNumber(text_ += "{\"pid\": ", slot.pid);
  AppendNumber(text_ += ", \"tid\": ", slot.tid.load(std::memory_order_relaxed));
  AppendNumber(text_ += ", \"start_ns\": ", start_ns_);
  text_.append(", \"call\": \"").append(call.function.name).append("\", \"args\": {");
  leave_open();  // Reading the arguments may be what crashes.
  AppendInputsAsJson(text_, call);
  leave_open();
}

void TraceLine::Finish(Call& call, Word result) {
  AppendOutputsAsJson(text_ += "}, \"out\": {", call);
  AppendResultAsJson(text_ += "}, \"result\": ", call, result);
  text_ += call.firing.watch != nullptr ? ", \"injected\": true" : ", \"injected\": false";
  if (call.queued_on != 0) {
    backend::AppendHandleName(text_ += ", \"queued_on\": \"", call.queued_on);
    text_ += '"';
  }
  AppendNumber(text_ += ", \"duration_ns\": ", call.thread.trace->Now() - start_ns_);
  call.thread.trace->Append(text_ += "}\n", &call.thread.slot->open_lines, open_size_);
}

}  // namespace fakenpu
