#include "stubs/queues/memory_group.h"

#include <unistd.h>

namespace fakenpu::device {
namespace {

constexpr Milliseconds kTimeToFindProcess = 3000;

struct Seat {
  std::atomic<MemberId> member;
  MemoryGroup group;  // While the member knocks, only the name.
  std::atomic<bool> knocking;
  std::atomic<bool> added;
  bool admin;
  bool attached;
};

struct Seats {
  static constexpr char kName[] = "memory groups";
  std::array<Seat, Commons::kMostMembers> all;
};

Seat& OwnSeat(Machine& machine) {
  Commons& commons = machine.commons();
  const MemberId self = commons.self();
  Seat& seat = commons.Table<Seats>().all[self % Commons::kMostMembers];
  if (seat.member != self) {
    const auto lock = commons.Lock();
    seat.group = {};
    seat.knocking = seat.added = seat.admin = seat.attached = false;
    seat.member = self;
  }
  return seat;
}

// Among the living.
template <typename Predicate>
Seat* FindSeat(Commons& commons, const Predicate& wanted) {
  for (Seat& seat : commons.Table<Seats>().all) {
    if (seat.member != 0 && wanted(seat) && commons.IsAlive(seat.member)) return &seat;
  }
  return nullptr;
}

}  // namespace

void CreateGroup(Machine& machine, std::string_view name, uint64_t limit) {
  const auto lock = machine.commons().Lock();
  Seat& seat = OwnSeat(machine);
  Require(seat.group.id == 0, "this process already has a memory group", kRepeatedInit);
  Require(!GroupNamed(machine, name), "another process has a memory group of that name", Status::kDriver);
  seat.group.name.Set(name);
  seat.group.limit = limit;
  seat.group.id = seat.member;
}

void AddToGroup(Machine& machine, std::string_view name, pid_t pid, bool admin) {
  Commons& commons = machine.commons();
  Require(!SeatOf(machine, pid), "the process is already in a memory group", kRepeatedInit);
  Seat& own = OwnSeat(machine);
  Require(own.group.id != 0 && own.group.name.view() == name, "this process has no memory group of that name");
  Seat* added = nullptr;
  // A wait may ask again after it has had its answer.
  const auto add = [&] {
    if (added != nullptr) return true;
    const auto lock = commons.Lock();
    added = pid == getpid() ? &own : FindSeat(commons, [&](const Seat& seat) {
      return seat.knocking && !seat.added && commons.PidOf(seat.member) == pid && seat.group.name.view() == name;
    });
    if (added == nullptr) return false;
    added->group = own.group;
    added->admin = admin;
    added->added = true;
    return true;
  };
  Require(AwaitOthers(machine, kTimeToFindProcess, add), "the process is not waiting to attach to the group",
          Status::kDriver);
  AnnounceToAll(machine);
}

void AttachToGroup(Machine& machine, std::string_view name, Milliseconds timeout) {
  Seat& seat = OwnSeat(machine);
  Require(!seat.attached, "this process is already attached to a memory group");
  const bool founder = seat.group.id == seat.member;
  if (!founder) {
    seat.group.name.Set(name);
    seat.knocking = true;
    AnnounceToAll(machine);
    AwaitOthers(machine, timeout, [&] { return seat.added.load(); });
  }
  const auto lock = machine.commons().Lock();
  seat.knocking = false;
  if (!founder && !seat.added) seat.group = {};
  Require(seat.added && seat.group.name.view() == name, "no process has added this one to the group", Status::kDriver);
  seat.attached = true;
}

MemoryGroup OwnGroup(Machine& machine) {
  const auto lock = machine.commons().Lock();
  return OwnSeat(machine).group;
}

std::optional<GroupSeat> SeatOf(Machine& machine, pid_t pid) {
  Commons& commons = machine.commons();
  const auto lock = commons.Lock();
  const Seat* seat = FindSeat(commons, [&](const Seat& one) { return one.added && commons.PidOf(one.member) == pid; });
  return seat != nullptr ? std::optional(GroupSeat{seat->group, seat->admin}) : std::nullopt;
}

std::optional<MemoryGroup> GroupNamed(Machine& machine, std::string_view name) {
  const auto lock = machine.commons().Lock();
  const Seat* seat =
      FindSeat(machine.commons(), [&](const Seat& one) { return one.group.id != 0 && one.group.name.view() == name; });
  return seat != nullptr ? std::optional(seat->group) : std::nullopt;
}

bool GroupLives(Machine& machine, MemberId id) {
  return id != 0 && FindSeat(machine.commons(), [&](const Seat& seat) { return seat.group.id == id; }) != nullptr;
}

}  // namespace fakenpu::device
