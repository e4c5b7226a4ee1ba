// A task's messages through one channel.
#pragma once

#include <vector>

#include "stubs/links/operation.h"

namespace fakenpu::links {

// What a flow needs of the task that it is part of.
struct Passage {
  Communicator& communicator;
  device::Task& task;
  const Round& round;
  Lane lane;
  char* sum;         // Where the round combines what it receives.
  bool orders;       // Whether what came before at one end comes before what follows at the other.
  bool single_flow;  // The task has nothing else to do.
};

class Flow {
 public:
  Flow(uint32_t peer, bool outgoing) : peer(peer), outgoing(outgoing) {}

  // Does what can be done without waiting, and returns whether that was anything. Without `may_take`, an incoming
  // message is only compared with what is expected. Fails the task if the two differ.
  bool Advance(const Passage& passage, bool may_take);

  bool finished() const { return next_ == messages.size(); }

  // Whether the peer is known to have come as far as the current message.
  bool met() const { return begun_ && !outgoing; }

  const uint32_t peer;
  const bool outgoing;
  std::vector<const Message*> messages;
  uint64_t first_turn = 0;

 private:
  uint64_t turn() const { return first_turn + next_; }
  bool Send(const Passage& passage, Channel& channel, const Message& message);
  bool Receive(const Passage& passage, Channel& channel, const Message& message, bool may_take);
  void Compare(const Passage& passage, const Channel& channel, const Message& message) const;
  void TellPeer(const Passage& passage) const;
  void Next(std::atomic<uint64_t>& count);

  size_t next_ = 0;
  bool begun_ = false;
};

}  // namespace fakenpu::links
