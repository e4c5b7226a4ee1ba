// The machine's queues, as they lie in shared memory, and the lock under which they and the heap are changed.
#pragma once

#include <mutex>

#include "stubs/queues/heap.h"

namespace fakenpu::device {

struct QueueRights {
  bool manage;
  bool read;
  bool write;
};

// Where a queue's events go.
struct QueueListener {
  std::atomic<MemberId> member;
  uint32_t group;
  bool armed;  // The next occasion sends an event.
};

struct SharedQueue {
  static constexpr uint32_t kDeepest = 8192;

  uint32_t size() const { return tail - head; }
  bool full() const { return size() >= depth - 1; }

  SharedText<128> name;
  MemberId creator;
  MemberId group;
  uint32_t device;  // Physical.
  uint32_t depth;
  bool pull;
  bool overwrites;
  int64_t stale_after;  // In milliseconds; negative for never.
  struct Grant {
    pid_t pid;
    QueueRights rights;
  };
  std::array<Grant, 32> grants;
  QueueListener consumer;
  QueueListener producer;

  // One store to either of these adds or removes an entry.
  std::atomic<uint32_t> head;
  std::atomic<uint32_t> tail;
  std::array<ReferenceId, kDeepest> ring;
};

struct QueueTable {
  static constexpr char kName[] = "queues";

  // Ids below this are of queues on a device, and the rest of queues on the host.
  static constexpr uint32_t kFirstHostQueue = 4096;
  static constexpr uint32_t kMostQueues = 2 * kFirstHostQueue;

  struct Route {
    std::atomic<bool> bound;
    uint32_t from;
    uint32_t to;
  };

  std::atomic<bool> changing;  // Still set if the process that was doing so has been killed.
  Clock::time_point next_roll_call;
  std::array<MemberId, Commons::kMostMembers> users;
  uint64_t last_serial;
  std::array<uint32_t, 2> next_id;
  size_t routes_used;
  std::array<Route, 4096> routes;
  std::array<std::atomic<uint64_t>, kMostQueues> serials;  // 0 for a queue that does not exist.
  std::array<SharedQueue, kMostQueues> queues;
};

// Holds the lock, having cleared up after the dead. Must not outlive a wait or a copy, nor be nested.
class Exchange {
 public:
  explicit Exchange(Machine& machine);
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange() { table.changing = false; }

  // Makes a queue cease to exist, but does not free what is in it.
  void Forget(uint32_t queue);

  Machine& machine;
  Commons& commons;
  const MemberId self;
  Heap& heap;
  QueueTable& table;

 private:
  bool SomeUserDied();
  void Recover();

  std::unique_lock<RobustMutex> lock_;
};

}  // namespace fakenpu::device
