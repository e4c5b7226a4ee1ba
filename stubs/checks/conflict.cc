#include "stubs/checks/conflict.h"

#include <fmt/core.h>

namespace fakenpu::device::checks {

CurrentAccess::CurrentAccess(Machine& machine, const Task* task, bool write)
    : access(task != nullptr ? Access{task->point, 0, task->origin, write}
                             : Access{{}, machine.NextTick(), Here(), write}),
      task_(task) {}

bool CurrentAccess::Follows(const Access& earlier) const {
  if (task_ == nullptr) return earlier.point.observed();
  const Past& past = task_->stream->past;
  if (earlier.point.timeline == nullptr) return earlier.tick <= past.tick;
  return earlier.point.timeline == access.point.timeline || past.Includes(earlier.point);
}

void CurrentAccess::ReportConflict(const Range& bytes, const Access& earlier) const {
  // The same report whichever ran first: it is the host's, or else that of the stream with the later name.
  const auto rank = [](const Access& one) {
    return std::pair(one.point.timeline == nullptr, one.point.timeline != nullptr ? one.point.timeline->name : "");
  };
  const bool current_is_blamed = rank(access) >= rank(earlier);
  const Access& blamed = current_is_blamed ? access : earlier;
  const Access& other = current_is_blamed ? earlier : access;
  const auto verb = [](const Access& one) { return one.write ? "writes" : "reads"; };
  const std::string theirs = fmt::format("{} on {}", other.origin.name(), other.point.timeline->name);
  const Remark allocated{"allocated", bytes.allocation->made};
  if (blamed.point.timeline == nullptr) {
    Report(FindingKind::kInFlight,
           fmt::format("{} overwrites {} before the program has waited for {}, which {} them", blamed.origin.name(),
                       bytes.Describe(), theirs, verb(other)),
           blamed.origin, {"queued", other.origin}, allocated);
    return;
  }
  Report(FindingKind::kRace,
         fmt::format("{} on {} {} {}, which {} {}, and nothing orders the two", blamed.origin.name(),
                     blamed.point.timeline->name, verb(blamed), bytes.Describe(), theirs, verb(other)),
         blamed.origin, {"the other was queued", other.origin}, allocated);
}

}  // namespace fakenpu::device::checks
