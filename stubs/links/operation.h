// What one rank does for one call, as a task: rounds of messages to and from its peers.
#pragma once

#include <string>
#include <vector>

#include "stubs/links/communicator.h"
#include "stubs/links/reduction.h"

namespace fakenpu::links {

// A sent message is finished when it has been received. Those to one peer pass in order, as do those from one.
struct Message {
  uint32_t peer;
  bool outgoing;
  device::Range bytes;
  std::string terms;  // What both ends must agree on, besides the size, such as "of fp32".
};

struct Round {
  std::vector<Message> messages;

  // The rank's own share, which is copied before any message passes.
  device::Range own_from{};
  device::Range own_to{};

  // If set, `own_to` instead gets the own share combined with all that is received, in the order of the messages.
  Combine combine = nullptr;
};

struct Operation {
  Lane lane;
  std::vector<Round> rounds;
};

// Takes up what the call's rule asks of its task, and of the data that it delivers.
void Queue(Communicator& communicator, device::Stream& stream, Operation operation);

}  // namespace fakenpu::links
