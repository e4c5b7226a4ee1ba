// Queues of buffers. One on the host is open to its maker's memory group; one on a device, to its maker and to those
// that have been granted it.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "stubs/queues/buffer.h"
#include "stubs/queues/exchange.h"

namespace fakenpu::device {

inline constexpr Status kQueueEmpty = static_cast<Status>(207013);
inline constexpr Status kQueueFull = static_cast<Status>(207014);

// The kinds of letter that queues send, with the queue's id as their subject.
enum QueueEvent : uint32_t { kEnqueued = 6, kNoLongerFull = 7, kNoLongerEmpty = 8 };

struct QueueOptions {
  std::string_view name;
  uint32_t depth;
  bool on_host;
  bool pull;
  bool overwrites;
  int64_t stale_after;
};

// An id as one device's queues go. Its functions refuse the call if this process can reach no such queue.
class Queue {
 public:
  static uint32_t Create(Device& device, const QueueOptions& options);
  static uint32_t Named(Device& device, std::string_view name);

  // This process's duty to destroy the queue; null if it has none.
  static Resource* ClaimOn(Machine& machine, uint32_t id);

  Queue(Device& device, uint32_t id);

  bool on_host() const { return id_ >= QueueTable::kFirstHostQueue; }

  // The program need not destroy it, since it is part of something else.
  void MarkAsPart() const;

  void Destroy() const;
  void Clear() const;
  void SetPull(bool pull) const;
  void Grant(pid_t pid, QueueRights rights) const;
  void AwaitAccess(Milliseconds timeout) const;

  struct State {
    uint32_t size;
    uint32_t depth;
    bool full;
    QueueRights rights;
  };
  State Look() const;

  // These refuse with kQueueFull or kQueueEmpty once the time is over.
  void AwaitRoom(Milliseconds timeout) const;
  void Push(Buffer& buffer, Milliseconds timeout) const;
  uint64_t NextSize(Milliseconds timeout) const;

  // Leaves an entry of more than `room` bytes where it is, and refuses the call.
  Buffer& Pop(Milliseconds timeout, uint64_t room = UINT64_MAX) const;

  // Letters to one of this process's groups.
  void ListenForEntries(uint32_t group) const;
  void ListenForRoom(uint32_t group) const;

  // The consumer has dealt with kEnqueued, and gets it again while entries are left.
  void FinishEvent() const;

  // From now on this queue's entries move on to the other. False if either is missing or that would make a loop.
  bool Bind(uint32_t to) const;
  void Unbind(uint32_t to) const;

  // From and to, among the queues that this process can reach.
  static std::vector<std::pair<uint32_t, uint32_t>> Routes(Device& device);

 private:
  SharedQueue* Find(const Exchange& exchange) const;
  SharedQueue& Reach(const Exchange& exchange) const;

  // Tries, under the lock, after every change until `attempt` succeeds.
  void Persist(Milliseconds timeout, Status failure, const std::function<bool(Exchange&, SharedQueue&)>& attempt) const;

  Device& device_;
  uint32_t id_;
};

}  // namespace fakenpu::device
