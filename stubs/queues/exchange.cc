#include "stubs/queues/exchange.h"

#include <algorithm>

namespace fakenpu::device {
namespace {

constexpr auto kBetweenRollCalls = std::chrono::milliseconds(50);

struct Tables {
  Heap* heap = nullptr;
  QueueTable* queues = nullptr;
};

const Tables& TablesOf(Machine& machine) {
  auto& tables = machine.parts.Get<Tables>();
  if (tables.heap == nullptr) {
    tables = {&machine.commons().Table<Heap>(), &machine.commons().Table<QueueTable>()};
    // A core dump would fill in every hole.
    madvise(tables.heap, sizeof(Heap), MADV_DONTDUMP);
    madvise(tables.queues, sizeof(QueueTable), MADV_DONTDUMP);
  }
  return tables;
}

}  // namespace

Exchange::Exchange(Machine& machine)
    : machine(machine),
      commons(machine.commons()),
      self(commons.self()),
      heap(*TablesOf(machine).heap),
      table(*TablesOf(machine).queues),
      lock_(commons.Lock()) {
  const bool interrupted = table.changing.exchange(true);
  MemberId& place = table.users[self % Commons::kMostMembers];
  const MemberId before = std::exchange(place, self);
  if (interrupted || (before != 0 && before != self) || SomeUserDied()) Recover();
}

bool Exchange::SomeUserDied() {
  const Clock::time_point now = Clock::now();
  if (now < table.next_roll_call) return false;
  table.next_roll_call = now + kBetweenRollCalls;
  return std::any_of(table.users.begin(), table.users.end(),
                     [&](MemberId user) { return user != 0 && !commons.IsAlive(user); });
}

void Exchange::Forget(uint32_t queue) {
  for (size_t index = 0; index < table.routes_used; ++index) {
    QueueTable::Route& route = table.routes[index];
    if (route.from == queue || route.to == queue) route.bound = false;
  }
  table.serials[queue] = 0;
}

void Exchange::Recover() {
  for (MemberId& user : table.users) {
    if (!commons.IsAlive(user)) user = 0;
  }
  std::vector<ReferenceId> queued;
  for (uint32_t id = 0; id < QueueTable::kMostQueues; ++id) {
    if (table.serials[id] == 0) continue;
    const SharedQueue& queue = table.queues[id];
    // A queue on the host lies in its group's memory; one on a device goes with the process that made it.
    if (commons.PidOf(queue.creator) == 0 && (id < QueueTable::kFirstHostQueue || !GroupLives(machine, queue.group))) {
      Forget(id);
      continue;
    }
    for (uint32_t at = queue.head; at != queue.tail; ++at) queued.push_back(queue.ring[at % SharedQueue::kDeepest]);
  }
  heap.Collect(commons, std::move(queued));
}

}  // namespace fakenpu::device
