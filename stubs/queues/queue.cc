#include "stubs/queues/queue.h"

#include <unistd.h>

#include <algorithm>

#include "stubs/queues/flow.h"

namespace fakenpu::device {
namespace {

// The maker's duty to destroy a queue.
class QueueClaim : public Resource {
 public:
  QueueClaim(Machine& machine, uint32_t id, uint64_t serial)
      : Resource(ResourceKind::kQueue), machine_(machine), id_(id), serial_(serial) {}

  std::string Describe() const override { return Name() + " (id " + std::to_string(id_) + ")"; }
  bool Stands(const Exchange& exchange) const { return !inherited && exchange.table.serials[id_] == serial_; }

 private:
  void OnRelease() override {
    if (Exchange exchange(machine_); Stands(exchange)) Dissolve(exchange, id_);
  }

  Machine& machine_;
  uint32_t id_;
  uint64_t serial_;
};

using Claims = std::map<uint32_t, std::shared_ptr<QueueClaim>>;

// Ahead of the leak check: a queue that another process has destroyed is not leaked.
class ClaimSettler : public Watcher {
 public:
  explicit ClaimSettler(Machine& machine) : machine_(machine) {}

 private:
  void OnAbandon(const Holdings& /*holdings*/, std::string_view /*reason*/) override {
    for (const auto& [id, claim] : machine_.parts.Get<Claims>()) {
      if (claim->live() && !claim->inherited && !claim->Stands(Exchange(machine_))) claim->runtime_owned = true;
    }
  }

  Machine& machine_;
};

Claims& ClaimsOf(Machine& machine) {
  if (machine.parts.Find<Claims>() == nullptr) {
    machine.AddWatcher(std::make_unique<ClaimSettler>(machine), /*first=*/true);
  }
  return machine.parts.Get<Claims>();
}

SharedQueue::Grant* GrantFor(SharedQueue& queue, pid_t pid) {
  const auto found =
      std::find_if(queue.grants.begin(), queue.grants.end(), [&](const auto& grant) { return grant.pid == pid; });
  return found != queue.grants.end() ? &*found : nullptr;
}

void Listen(Exchange& exchange, QueueListener& listener, uint32_t group, bool armed) {
  Require(!exchange.commons.IsAlive(listener.member), "the queue's event already has a subscriber", Status::kDriver);
  listener.group = group;
  listener.armed = armed;
  listener.member = exchange.self;
}

}  // namespace

uint32_t Queue::Create(Device& device, const QueueOptions& options) {
  Machine& machine = device.machine;
  Require(options.depth >= 2 && options.depth <= SharedQueue::kDeepest, "a queue's depth is from 2 to 8192");
  uint32_t id = 0;
  std::shared_ptr<QueueClaim> claim;
  {
    const Exchange exchange(machine);
    QueueTable& table = exchange.table;
    for (uint32_t tries = 0; tries == 0 || table.serials[id] != 0; ++tries) {
      Require(tries < QueueTable::kFirstHostQueue, "all queues are in use", Status::kDriver);
      id = table.next_id[options.on_host]++ % QueueTable::kFirstHostQueue +
           (options.on_host ? QueueTable::kFirstHostQueue : 0);
    }
    SharedQueue& queue = table.queues[id];
    queue.name.Set(options.name);
    queue.creator = exchange.self;
    queue.group = OwnGroup(machine).id;
    queue.device = device.physical_id;
    queue.depth = options.depth;
    queue.pull = options.pull;
    queue.overwrites = options.overwrites;
    queue.stale_after = options.stale_after;
    queue.grants = {};
    queue.consumer.member = queue.producer.member = 0;
    queue.head = queue.tail = 0;
    claim = std::make_shared<QueueClaim>(machine, id, table.serials[id] = ++table.last_serial);
  }
  machine.registry.Add(options.on_host ? machine.holdings : device.holdings, claim);
  if (const auto settled = std::exchange(ClaimsOf(machine)[id], claim)) machine.registry.Release(*settled);
  AnnounceToAll(machine);
  return id;
}

uint32_t Queue::Named(Device& device, std::string_view name) {
  const Exchange exchange(device.machine);
  for (uint32_t id = QueueTable::kFirstHostQueue; id < QueueTable::kMostQueues; ++id) {
    const SharedQueue* queue = Queue(device, id).Find(exchange);
    if (queue != nullptr && queue->name.view() == name && queue->device == device.physical_id) return id;
  }
  Refuse(Status::kDriver, "there is no queue of that name");
}

Queue::Queue(Device& device, uint32_t id) : device_(device), id_(id) {
  Require(id < QueueTable::kMostQueues, "the queue's id is out of range");
}

SharedQueue* Queue::Find(const Exchange& exchange) const {
  if (exchange.table.serials[id_] == 0) return nullptr;
  SharedQueue& queue = exchange.table.queues[id_];
  if (!on_host() && queue.device != device_.physical_id) return nullptr;
  if (queue.creator == exchange.self) return &queue;
  const bool open = on_host() ? queue.group != 0 && queue.group == OwnGroup(exchange.machine).id
                              : GrantFor(queue, getpid()) != nullptr;
  return open ? &queue : nullptr;
}

SharedQueue& Queue::Reach(const Exchange& exchange) const {
  SharedQueue* queue = Find(exchange);
  Require(queue != nullptr, "there is no such queue, or this process has no access to it", Status::kDriver);
  return *queue;
}

Resource* Queue::ClaimOn(Machine& machine, uint32_t id) {
  const Claims& claims = ClaimsOf(machine);
  const auto claim = claims.find(id);
  return claim != claims.end() ? claim->second.get() : nullptr;
}

void Queue::MarkAsPart() const { ClaimsOf(device_.machine).at(id_)->runtime_owned = true; }

void Queue::Destroy() const {
  {
    Exchange exchange(device_.machine);
    Reach(exchange);
    Dissolve(exchange, id_);
  }
  if (const auto claim = ClaimsOf(device_.machine).extract(id_)) device_.machine.registry.Release(*claim.mapped());
}

void Queue::Clear() const {
  Exchange exchange(device_.machine);
  for (const SharedQueue& queue = Reach(exchange); queue.size() != 0;) DropOldest(exchange, id_);
  Settle(exchange, id_);
}

void Queue::SetPull(bool pull) const { Reach(Exchange(device_.machine)).pull = pull; }

void Queue::Grant(pid_t pid, QueueRights rights) const {
  Require(pid > 0, "the process id must be positive");
  const Exchange exchange(device_.machine);
  SharedQueue& queue = Reach(exchange);
  SharedQueue::Grant* grant = GrantFor(queue, pid);
  if (grant == nullptr) grant = GrantFor(queue, 0);
  if (grant == nullptr) NotModelled("more than 32 processes granted one queue");
  *grant = {pid, rights};
  AnnounceToAll(device_.machine);
}

void Queue::AwaitAccess(Milliseconds timeout) const {
  Require(AwaitOthers(device_.machine, timeout, [&] { return Find(Exchange(device_.machine)) != nullptr; }),
          "there is no such queue, or this process has not been given access to it", Status::kDriver);
}

Queue::State Queue::Look() const {
  const Exchange exchange(device_.machine);
  SharedQueue& queue = Reach(exchange);
  const bool own = queue.creator == exchange.self;
  const SharedQueue::Grant* grant = GrantFor(queue, getpid());
  return {queue.size(), queue.depth, queue.full(),
          own || grant == nullptr ? QueueRights{own, own, own} : grant->rights};
}

void Queue::Persist(Milliseconds timeout, Status failure,
                    const std::function<bool(Exchange&, SharedQueue&)>& attempt) const {
  bool done = false;
  AwaitOthers(device_.machine, timeout, [&] {
    Exchange exchange(device_.machine);
    return done = done || attempt(exchange, Reach(exchange));
  });
  Require(done, failure == kQueueFull ? "the queue is full" : "the queue is empty", failure);
}

void Queue::AwaitRoom(Milliseconds timeout) const {
  Persist(timeout, kQueueFull, [](Exchange& /*exchange*/, SharedQueue& queue) { return HasRoom(queue); });
}

void Queue::Push(Buffer& buffer, Milliseconds timeout) const {
  const auto kept = buffer.AsHead().Shared<Buffer>();
  Persist(timeout, kQueueFull, [&](Exchange& exchange, SharedQueue& queue) {
    Require(buffer.live(), "another thread has released the mbuf");
    if (!HasRoom(queue)) return false;
    Add(exchange, id_, buffer.id());
    Settle(exchange, id_);
    return true;
  });
  buffer.GiveUp();
}

uint64_t Queue::NextSize(Milliseconds timeout) const {
  uint64_t size = 0;
  Persist(timeout, kQueueEmpty, [&](Exchange& exchange, SharedQueue& queue) {
    if (queue.size() != 0) size = exchange.heap[Oldest(queue)].size;
    return size != 0;
  });
  return size;
}

Buffer& Queue::Pop(Milliseconds timeout, uint64_t room) const {
  Buffer* taken = nullptr;
  Persist(timeout, kQueueEmpty, [&](Exchange& exchange, SharedQueue& queue) {
    if (queue.size() == 0) {
      queue.consumer.armed |= queue.pull;
      return false;
    }
    const auto stale = [&] {
      return Clock::now() - exchange.heap[Oldest(queue)].made >= std::chrono::milliseconds(queue.stale_after);
    };
    while (queue.stale_after >= 0 && queue.size() > 1 && stale()) DropOldest(exchange, id_);
    Require(exchange.heap[Oldest(queue)].size <= room, "the entry is larger than the memory given for it");
    taken = &Buffer::Adopt(device_.machine, exchange.heap, TakeOldest(exchange, id_));
    Settle(exchange, id_);
    return true;
  });
  return *taken;
}

void Queue::ListenForEntries(uint32_t group) const {
  Exchange exchange(device_.machine);
  Listen(exchange, Reach(exchange).consumer, group, true);
  Settle(exchange, id_);
}

void Queue::ListenForRoom(uint32_t group) const {
  Exchange exchange(device_.machine);
  SharedQueue& queue = Reach(exchange);
  Listen(exchange, queue.producer, group, queue.full());
}

void Queue::FinishEvent() const {
  Exchange exchange(device_.machine);
  SharedQueue* queue = Find(exchange);
  if (queue == nullptr || queue->consumer.member != exchange.self) return;
  queue->consumer.armed = true;
  Settle(exchange, id_);
}

bool Queue::Bind(uint32_t to) const {
  Exchange exchange(device_.machine);
  return Find(exchange) != nullptr && Queue(device_, to).Find(exchange) != nullptr && AddRoute(exchange, id_, to);
}

void Queue::Unbind(uint32_t to) const {
  Exchange exchange(device_.machine);
  if (Find(exchange) != nullptr) RemoveRoute(exchange, id_, to);
}

std::vector<std::pair<uint32_t, uint32_t>> Queue::Routes(Device& device) {
  const Exchange exchange(device.machine);
  std::vector<std::pair<uint32_t, uint32_t>> routes;
  for (size_t index = 0; index < exchange.table.routes_used; ++index) {
    const QueueTable::Route& route = exchange.table.routes[index];
    if (route.bound && Queue(device, route.from).Find(exchange) != nullptr) routes.emplace_back(route.from, route.to);
  }
  return routes;
}

}  // namespace fakenpu::device
