#include "stubs/links/flow.h"

#include <fmt/core.h>

#include <algorithm>

#include "stubs/device/transfer.h"

namespace fakenpu::links {
namespace {

using device::Range;

// The piece of a message of `size` bytes that starts at `offset`.
Range PieceOfRing(Channel& channel, uint64_t offset, size_t size) {
  return {nullptr, nullptr, reinterpret_cast<uintptr_t>(&channel.ring[offset % Channel::kRing]),
          std::min(Channel::kPiece, size - offset)};
}

// What a peer may take to be finished. That leaves out the task itself, if it may still have more to do.
device::Past PastOf(const device::Task& task, bool with_task) {
  device::Past past = task.stream->past;
  past.Merge({0, {{task.point.timeline, task.point.task - (with_task ? 0 : 1)}}});
  return past;
}

void Leave(const Passage& passage, device::SharedPast& shared, bool with_task) {
  device::Machine& machine = passage.task.stream->machine();
  const auto lock = machine.commons().Lock();
  shared.Merge(machine, PastOf(passage.task, with_task));
}

void TakeUp(const Passage& passage, const device::SharedPast& shared) {
  device::Machine& machine = passage.task.stream->machine();
  const auto lock = machine.commons().Lock();
  passage.task.stream->past.Merge(shared.Read(machine));
}

}  // namespace

bool Flow::Advance(const Passage& passage, bool may_take) {
  if (finished()) return false;
  const Communicator& communicator = passage.communicator;
  if (outgoing) return Send(passage, communicator.ChannelOf(passage.lane, communicator.rank, peer), *messages[next_]);
  return Receive(passage, communicator.ChannelOf(passage.lane, peer, communicator.rank), *messages[next_], may_take);
}

bool Flow::Send(const Passage& passage, Channel& channel, const Message& message) {
  if (channel.retired != turn()) return false;
  const size_t size = message.bytes.size;
  bool advanced = !std::exchange(begun_, true);
  if (advanced) {
    channel.written = channel.taken = 0;
    channel.size = size;
    channel.function = passage.task.origin.function;
    channel.terms = {};
    message.terms.copy(channel.terms.data(), channel.terms.size() - 1);
    // Once its last message has arrived, a plain send needs its source no more: senders rely on that and never wait.
    if (passage.orders) Leave(passage, channel.senders_past, passage.single_flow && next_ + 1 == messages.size());
    channel.offered = turn() + 1;
    if (size == 0) TellPeer(passage);
  }
  for (uint64_t at = channel.written; at < size && at - channel.taken < Channel::kRing; advanced = true) {
    const Range piece = PieceOfRing(channel, at, size);
    device::MoveBytes(piece, message.bytes.Part(at, piece.size));
    channel.written = at += piece.size;
    if (at % Channel::kBetweenCalls == 0 || at == size) TellPeer(passage);
  }
  if (channel.finished <= turn()) return advanced;
  if (passage.lane == Lane::kTransfers) TakeUp(passage, channel.receivers_past);
  Next(channel.retired);
  return true;
}

bool Flow::Receive(const Passage& passage, Channel& channel, const Message& message, bool may_take) {
  if (channel.finished != turn() || channel.offered <= turn()) return false;
  // Whatever a rank had offered went with it.
  if (passage.communicator.IsGone(peer)) return false;
  const Range& to = message.bytes;
  bool advanced = !std::exchange(begun_, true);
  if (advanced) {
    Compare(passage, channel, message);
    // All at once, which gets it huge pages.
    if (to.storage != nullptr && passage.round.combine == nullptr) to.storage->BytesToOverwrite(to.offset(), to.size);
  }
  if (!may_take) return advanced;
  for (uint64_t at = channel.taken; at < channel.written; advanced = true) {
    const Range piece = PieceOfRing(channel, at, to.size);
    if (passage.round.combine != nullptr) {
      passage.round.combine(passage.sum + at, piece.Bytes(), piece.size);
    } else {
      device::MoveBytes(to.Part(at, piece.size), piece);
    }
    channel.taken = at += piece.size;
    if (at % Channel::kBetweenCalls == 0 && channel.written < to.size) TellPeer(passage);
  }
  if (channel.taken < to.size) return advanced;
  // In a collective, a message goes the other way too.
  if (passage.lane == Lane::kTransfers) Leave(passage, channel.receivers_past, false);
  if (passage.orders) TakeUp(passage, channel.senders_past);
  Next(channel.finished);
  TellPeer(passage);
  return true;
}

void Flow::Compare(const Passage& passage, const Channel& channel, const Message& message) const {
  const Origin& origin = passage.task.origin;
  const bool collective = passage.lane == Lane::kCollectives;
  const bool same_call = (!collective || channel.function == origin.function) && channel.terms.data() == message.terms;
  if (same_call && channel.size == message.bytes.size) return;
  Communicator& communicator = passage.communicator;
  const auto call = [&](uint32_t rank, uint32_t function, std::string_view terms, const char* verb, size_t size) {
    return fmt::format("{} calls {}{}{}", communicator.RankName(rank), Origin{function}.name(), terms,
                       collective && !same_call ? "" : fmt::format(" and {} {} bytes", verb, size));
  };
  communicator.Disagree(
      fmt::format("{}, where {}",
                  call(communicator.rank, origin.function, message.terms, "expects", message.bytes.size),
                  call(peer, channel.function, channel.terms.data(), "sends", channel.size)),
      origin);
  device::Refuse(device::Status::kPeerTimeout, "");
}

void Flow::TellPeer(const Passage& passage) const {
  if (!passage.communicator.IsInThisProcess(peer)) passage.task.stream->machine().commons().RingOthers();
}

void Flow::Next(std::atomic<uint64_t>& count) {
  count = turn() + 1;
  ++next_;
  begun_ = false;
}

}  // namespace fakenpu::links
