// One rank's membership of a group, whose other ranks may be in any thread or process of the machine.
#pragma once

#include <sys/types.h>

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stubs/device/machine.h"
#include "stubs/links/channel.h"

namespace fakenpu::links {

// How a call is refused. Each has HCCL's number for it.
enum class Error : int32_t {
  kInvalid = 1,
  kNull = 2,
  kInternal = 4,
  kNotSupported = 5,
  kNotFound = 6,
  kTimeout = 9,
  kRuntime = 15,
};

[[noreturn]] inline void Decline(Error error, std::string reason) {
  throw Refusal{static_cast<int32_t>(error), std::move(reason)};
}

inline void Demand(bool holds, Error error, const char* reason) {
  if (!holds) Decline(error, reason);
}

inline constexpr uint32_t kMostRanks = 64;

// A pair is a sender and a receiver, which may share a device. The ranks of a team have a device each.
enum class Group : uint8_t { kTeam, kPair };
inline constexpr uint32_t kSender = 0;
inline constexpr uint32_t kReceiver = 1;

// Plain data that the program takes to each rank.
struct Invitation {
  uint64_t token;
  SegmentId meeting;
};

// It holds until this process has been one of the ranks, or ends.
Invitation Invite(device::Machine& machine, Group group);

struct Meeting;

class Communicator : public device::Resource {
 public:
  static constexpr device::ResourceKind kKind = device::ResourceKind::kCommunicator;

  // Takes a rank's seat. Refuses the call if the invitation is void, or the ranks so far disagree with this one.
  Communicator(device::Device& device, const Invitation& invitation, Group group, uint32_t size, uint32_t rank);

  // Waits until every seat is taken, and makes it live. Refuses the call if that does not happen in time, or cannot.
  void Open(scenario::Duration timeout);

  // Cancels its queued work.
  void Destroy();

  // "rank 2", or "the sender".
  std::string RankName(uint32_t rank) const;

  // Brings Fate up to date; deaths may take a few milliseconds to show.
  void LookAround();

  enum class Fate : uint8_t { kAwaited, kPresent, kLeft, kFailed, kDead };
  Fate FateOf(uint32_t rank) const { return fates_[rank]; }
  bool IsGone(uint32_t rank) const { return fates_[rank] > Fate::kPresent; }
  bool IsInThisProcess(uint32_t rank) const;

  // "rank 1 (whose process has ended) and rank 3".
  std::string Describe(const std::vector<uint32_t>& ranks) const;
  using Resource::Describe;

  // This rank has lost its place in the order of messages, and takes no further part.
  void Fail();

  // Reports it, unless another rank has. Nothing passes between any of them from now on.
  void Disagree(const std::string& message, const Origin& where);
  bool IsBroken() const;

  Channel& ChannelOf(Lane lane, uint32_t from, uint32_t to) const;

  // The number of the first of the next `count` messages to, or from, the peer.
  uint64_t TakeTurns(Lane lane, uint32_t peer, bool outgoing, size_t count);

  // A task that a rule holds back must be cancelled too.
  void NoteHeldBack(device::Task& task);

  device::Device& device;
  const Group group;
  const uint32_t size;
  const uint32_t rank;
  std::string name;
  std::optional<scenario::Duration> patience;  // How long a task waits for a peer.

 protected:
  void OnRelease() override;

 private:
  Meeting& meeting() const;
  std::string FindDisagreement() const;
  std::vector<uint32_t> Absentees() const;
  bool IsAnyGone() const;
  [[noreturn]] void GiveUpJoining();
  void Become(Fate fate);

  const pid_t process_;
  std::shared_ptr<Segment> meeting_;
  std::shared_ptr<Segment> channels_;
  std::array<Fate, kMostRanks> fates_{};
  Clock::time_point next_look_;
  std::vector<uint64_t> turns_;
  std::vector<std::weak_ptr<device::Task>> held_back_;
};

}  // namespace fakenpu::links
