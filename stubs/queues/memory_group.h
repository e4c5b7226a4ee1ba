// Memory groups: the processes that may pass each other buffers. A process is in at most one.
#pragma once

#include <optional>
#include <string>

#include "stubs/queues/sharing.h"

namespace fakenpu::device {

inline constexpr Status kRepeatedInit = static_cast<Status>(207015);

struct MemoryGroup {
  MemberId id;     // Its founder, who may be dead by now; 0 for no group.
  uint64_t limit;  // In bytes; 0 for none.
  SharedText<32> name;

  // A small number for it.
  size_t number() const { return id % Commons::kMostMembers; }
};

void CreateGroup(Machine& machine, std::string_view name, uint64_t limit);

// Another process can be added only while it is in AttachToGroup; this waits a while for that.
void AddToGroup(Machine& machine, std::string_view name, pid_t pid, bool admin);
void AttachToGroup(Machine& machine, std::string_view name, Milliseconds timeout);

// This process's.
MemoryGroup OwnGroup(Machine& machine);

struct GroupSeat {
  MemoryGroup group;
  bool admin;
};
std::optional<GroupSeat> SeatOf(Machine& machine, pid_t pid);
std::optional<MemoryGroup> GroupNamed(Machine& machine, std::string_view name);
bool GroupLives(Machine& machine, MemberId id);

}  // namespace fakenpu::device
