// How entries move into, out of and between queues that exist. At every store, each entry has a holder.
#pragma once

#include "stubs/queues/exchange.h"

namespace fakenpu::device {

inline bool HasRoom(const SharedQueue& queue) { return queue.overwrites || !queue.full(); }
inline ReferenceId Oldest(const SharedQueue& queue) { return queue.ring[queue.head % SharedQueue::kDeepest]; }

// From and to this process.
void Add(Exchange& exchange, uint32_t queue, ReferenceId head);
ReferenceId TakeOldest(Exchange& exchange, uint32_t queue);

void DropOldest(Exchange& exchange, uint32_t queue);
void Dissolve(Exchange& exchange, uint32_t queue);

// After a change to the queue: moves entries along the routes, sends the events that are due, and wakes the waiting.
void Settle(Exchange& exchange, uint32_t queue);

// False if it would make a loop.
bool AddRoute(Exchange& exchange, uint32_t from, uint32_t to);
void RemoveRoute(Exchange& exchange, uint32_t from, uint32_t to);

}  // namespace fakenpu::device
