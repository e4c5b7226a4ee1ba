#include "stubs/queues/flow.h"

#include <algorithm>
#include <set>

#include "stubs/queues/mailbox.h"
#include "stubs/queues/queue.h"

namespace fakenpu::device {
namespace {

// The far ends of the routes from a queue or, `backwards`, to it.
std::vector<uint32_t> Neighbours(const QueueTable& table, uint32_t queue, bool backwards = false) {
  std::vector<uint32_t> found;
  for (size_t index = 0; index < table.routes_used; ++index) {
    const QueueTable::Route& route = table.routes[index];
    if (route.bound && (backwards ? route.to : route.from) == queue) found.push_back(backwards ? route.from : route.to);
  }
  return found;
}

void SendEvents(Exchange& exchange, uint32_t id) {
  SharedQueue& queue = exchange.table.queues[id];
  const auto send = [&](QueueListener& listener, QueueEvent event) {
    if (listener.member == 0 || !listener.armed) return;
    const pid_t pid = exchange.commons.PidOf(listener.member);
    listener.armed = Post(exchange.machine, queue.device, pid, listener.group, {event, id, 0, {}}) != nullptr;
  };
  if (queue.size() != 0) send(queue.consumer, queue.pull ? kNoLongerEmpty : kEnqueued);
  queue.full() ? void(queue.producer.armed = true) : send(queue.producer, kNoLongerFull);
}

// An entry moves only when every one of its destinations has room.
bool Forward(Exchange& exchange, uint32_t from, const std::vector<uint32_t>& targets) {
  const auto has_room = [&](uint32_t target) { return HasRoom(exchange.table.queues[target]); };
  const SharedQueue& queue = exchange.table.queues[from];
  if (targets.empty() || queue.size() == 0 || !std::all_of(targets.begin(), targets.end(), has_room)) return false;
  for (const uint32_t target : targets) Add(exchange, target, exchange.heap.CopyChain(exchange.self, Oldest(queue)));
  DropOldest(exchange, from);
  return true;
}

}  // namespace

void Add(Exchange& exchange, uint32_t queue, ReferenceId head) {
  SharedQueue& target = exchange.table.queues[queue];
  if (target.overwrites && target.size() != 0 && target.size() >= target.depth - 2) DropOldest(exchange, queue);
  target.ring[target.tail % SharedQueue::kDeepest] = head;
  ++target.tail;
  exchange.heap[head].holder = 0;
}

ReferenceId TakeOldest(Exchange& exchange, uint32_t queue) {
  SharedQueue& source = exchange.table.queues[queue];
  const ReferenceId head = Oldest(source);
  exchange.heap[head].holder = exchange.self;
  ++source.head;
  return head;
}

void DropOldest(Exchange& exchange, uint32_t queue) { exchange.heap.DropChain(TakeOldest(exchange, queue)); }

void Dissolve(Exchange& exchange, uint32_t queue) {
  while (exchange.table.queues[queue].size() != 0) DropOldest(exchange, queue);
  exchange.Forget(queue);
  AnnounceToAll(exchange.machine);
}

void Settle(Exchange& exchange, uint32_t queue) {
  for (std::vector<uint32_t> changed{queue}; !changed.empty();) {
    const uint32_t id = changed.back();
    changed.pop_back();
    std::vector<uint32_t> senders = Neighbours(exchange.table, id, true);
    senders.push_back(id);
    for (const uint32_t sender : senders) {
      const std::vector<uint32_t> targets = Neighbours(exchange.table, sender);
      if (!Forward(exchange, sender, targets)) continue;
      changed.insert(changed.end(), targets.begin(), targets.end());
      changed.push_back(sender);
    }
    SendEvents(exchange, id);
  }
  AnnounceToAll(exchange.machine);
}

bool AddRoute(Exchange& exchange, uint32_t from, uint32_t to) {
  QueueTable& table = exchange.table;
  std::set<uint32_t> downstream;
  for (std::vector<uint32_t> open{to}; !open.empty();) {
    const uint32_t id = open.back();
    open.pop_back();
    if (!downstream.insert(id).second) continue;
    for (const uint32_t next : Neighbours(table, id)) open.push_back(next);
  }
  if (downstream.count(from) != 0) return false;
  const std::vector<uint32_t> targets = Neighbours(table, from);
  if (std::find(targets.begin(), targets.end(), to) != targets.end()) return true;
  size_t index = 0;
  while (index < table.routes_used && table.routes[index].bound) ++index;
  if (index == table.routes.size()) NotModelled("more than 4096 routes");
  table.routes_used = std::max(table.routes_used, index + 1);
  table.routes[index].from = from;
  table.routes[index].to = to;
  table.routes[index].bound = true;
  Settle(exchange, from);
  return true;
}

void RemoveRoute(Exchange& exchange, uint32_t from, uint32_t to) {
  for (size_t index = 0; index < exchange.table.routes_used; ++index) {
    QueueTable::Route& route = exchange.table.routes[index];
    if (route.from == from && route.to == to) route.bound = false;
  }
  Settle(exchange, from);
}

}  // namespace fakenpu::device
