// What the core offers to models: refusing a call, reporting a finding, and taking up what a rule asks of them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "scenarios/scenario.h"
#include "stubs/core/ledger.h"
#include "stubs/core/model_lock.h"
#include "stubs/core/stack.h"

namespace fakenpu {

// Thrown beneath a handler to end its call with a status. The core catches it.
struct Refusal {
  int64_t status;
  std::string reason;
  bool at_the_door = false;  // The library's outermost layer has refused, so the rest never hears of it.
};

// A call that the program made.
struct Origin {
  uint32_t function = kNoFunction;
  const Stack* stack = nullptr;

  // The function's name.
  std::string_view name() const;
};

// The call that this thread is in, if any.
Origin Here();

struct Remark {
  std::string_view label;  // Such as "allocated".
  Origin origin;
};

// Once for each kind and pair of stacks; repeats are counted.
void Report(FindingKind kind, std::string_view message, const Origin& where, const Remark& second = {},
            const Remark& third = {});

Severity SeverityOf(FindingKind kind);
inline bool IsChecked(FindingKind kind) { return SeverityOf(kind) != Severity::kOff; }

// Ends the call as one that has no model, for a handler that covers only some uses. `what` names the others.
[[noreturn]] void NotModelled(std::string_view what);

// Ends the run, after a finding from which the program cannot go on.
[[noreturn]] void EndRun();

// What the call's rule wants done to `size` bytes that the call delivers.
std::optional<scenario::Corruption> TakeCorruption(size_t size);

// What the call's rule wants to become of the task that the call queues.
struct TaskFault {
  int64_t status = 0;
  bool hang = false;
  scenario::Duration delay{};
  int signal = 0;
  std::optional<scenario::Cure> sticky;
};
bool HasTaskFault();
std::optional<TaskFault> TakeTaskFault();

// For traces and sweeps: the call has queued a task on this stream.
void NoteQueued(const void* stream);

// From now on a memory fault in this process is a finding.
void WatchForCrashes();

}  // namespace fakenpu
