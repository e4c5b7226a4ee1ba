#include "stubs/links/communicator.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>

namespace fakenpu::links {

struct Meeting {
  struct Seat {
    MemberId member;
    pid_t process;
    uint32_t device;
    std::atomic<Communicator::Fate> fate;
  };

  uint64_t token;
  Group group;
  MemberId host;
  SegmentId channels;
  uint32_t first_rank;
  uint32_t size;  // As the first rank to come gave it.
  std::atomic<bool> disagreed;
  std::array<Seat, kMostRanks> seats;
};

namespace {

using namespace std::chrono_literals;

// Asking whether a process lives takes system calls.
constexpr auto kBetweenLooks = 20ms;

// Sets an invitation apart from other bytes, such as those of one that was never filled in.
constexpr uint64_t kTokenMark = 0xfa4eULL << 48;

struct Invitations {
  std::map<SegmentId, std::shared_ptr<Segment>> open;
};

Meeting& MeetingIn(Segment& segment) { return *reinterpret_cast<Meeting*>(segment.data()); }

}  // namespace

Invitation Invite(device::Machine& machine, Group group) {
  const std::shared_ptr<Segment> segment = machine.commons().NewSegment(sizeof(Meeting));
  machine.parts.Get<Invitations>().open[segment->id()] = segment;
  Meeting& meeting = MeetingIn(*segment);
  // Another machine's segment may have the same id, but was not made in the same nanosecond.
  meeting.token = kTokenMark | Clock::now().time_since_epoch().count();
  meeting.group = group;
  meeting.host = machine.commons().self();
  return {meeting.token, segment->id()};
}

Communicator::Communicator(device::Device& device, const Invitation& invitation, Group group, uint32_t size,
                           uint32_t rank)
    : Resource(kKind),
      device(device),
      group(group),
      size(size),
      rank(rank),
      process_(getpid()),
      turns_(kLanes * 2 * size) {
  Demand((invitation.token & kTokenMark) == kTokenMark, Error::kInvalid, "the root info was never filled in");
  Commons& commons = device.machine.commons();
  const auto lock = commons.Lock();
  meeting_ = commons.OpenSegment(invitation.meeting);
  if (meeting_ != nullptr && meeting_->size() == sizeof(Meeting) && meeting().token == invitation.token) {
    Demand(meeting().group == group, Error::kInvalid, "the root info is another library's");
    if (meeting().size == 0) {
      channels_ = commons.NewSegment(kLanes * size * size * sizeof(Channel));
      meeting().channels = channels_->id();
      meeting().first_rank = rank;
      meeting().size = size;
    }
    channels_ = commons.OpenSegment(meeting().channels);
  }
  if (channels_ == nullptr) {
    const char* problem = "the ranks that had this root info are gone, or are on another machine (see --machine)";
    Report(FindingKind::kMissingRank, fmt::format("{} on {}: {}", Here().name(), RankName(rank), problem), Here());
    Decline(Error::kTimeout, problem);
  }
  if (const std::string problem = FindDisagreement(); !problem.empty()) {
    Disagree(fmt::format("{}: {}", Here().name(), problem), Here());
    Decline(Error::kInvalid, problem);
  }
  LookAround();
  if (IsAnyGone()) GiveUpJoining();
  Meeting::Seat& seat = meeting().seats[rank];
  seat.member = commons.self();
  seat.process = process_;
  seat.device = device.physical_id;
  Become(Fate::kPresent);
  name = fmt::format("group_{}", invitation.meeting / Commons::kMostSegments);
}

Meeting& Communicator::meeting() const { return MeetingIn(*meeting_); }

std::string Communicator::FindDisagreement() const {
  if (meeting().size != size) {
    return fmt::format("{} counts {} ranks, but {} counts {}", RankName(rank), size, RankName(meeting().first_rank),
                       meeting().size);
  }
  for (uint32_t other = 0; other < size; ++other) {
    const Meeting::Seat& seat = meeting().seats[other];
    if (seat.fate == Fate::kAwaited) continue;
    if (other == rank) {
      return fmt::format("{} joins twice with one root info, in processes {} and {}", RankName(rank), seat.process,
                         process_);
    }
    if (group == Group::kTeam && seat.device == device.physical_id) {
      return fmt::format("{} and {} are both on device {}", RankName(std::min(rank, other)),
                         RankName(std::max(rank, other)), seat.device);
    }
  }
  return "";
}

std::vector<uint32_t> Communicator::Absentees() const {
  std::vector<uint32_t> ranks;
  for (uint32_t other = 0; other < size; ++other) {
    if (other != rank && fates_[other] != Fate::kPresent) ranks.push_back(other);
  }
  return ranks;
}

bool Communicator::IsAnyGone() const { return *std::max_element(fates_.begin(), fates_.end()) > Fate::kPresent; }

void Communicator::Open(scenario::Duration timeout) {
  device::Machine& machine = device.machine;
  const auto all_came = [&] { return std::count(fates_.begin(), fates_.begin() + size, Fate::kAwaited) == 0; };
  const auto decided = [&] {
    LookAround();
    return all_came() || meeting().disagreed || IsAnyGone() || !machine.commons().IsAlive(meeting().host);
  };
  machine.scheduler.Await(decided, machine.scheduler.After(timeout), "the other ranks", true);
  machine.parts.Get<Invitations>().open.erase(meeting_->id());
  LookAround();
  if (!all_came()) GiveUpJoining();
  machine.registry.Add(device.holdings, shared_from_this());
}

void Communicator::GiveUpJoining() {
  const std::string problem = fmt::format("{} waits in vain for {}", RankName(rank), Describe(Absentees()));
  Become(Fate::kFailed);
  Demand(!meeting().disagreed, Error::kInvalid, "the ranks disagree about the communicator");
  Report(FindingKind::kMissingRank, fmt::format("{} on {}", Here().name(), problem), Here());
  Decline(Error::kTimeout, problem);
}

void Communicator::Destroy() {
  const auto kept = Shared<Communicator>();
  device::Scheduler& scheduler = device.machine.scheduler;
  scheduler.RunDue();  // What a peer has already finished is not cancelled.
  device::Release(*this);
  scheduler.RunDue();
}

void Communicator::OnRelease() {
  Become(Fate::kLeft);
  for (const auto& held : held_back_) {
    if (const std::shared_ptr<device::Task> task = held.lock()) task->fault.reset();
  }
  meeting_.reset();
  channels_.reset();
}

void Communicator::NoteHeldBack(device::Task& task) {
  held_back_.erase(
      std::remove_if(held_back_.begin(), held_back_.end(), [](const auto& held) { return held.expired(); }),
      held_back_.end());
  held_back_.push_back(task.weak_from_this());
}

void Communicator::Become(Fate fate) {
  if (getpid() != process_) return;  // The seat is the parent's.
  meeting().seats[rank].fate = fate;
  device.machine.commons().RingOthers();
  device.machine.scheduler.Announce();
}

void Communicator::Fail() {
  if (live()) Become(Fate::kFailed);
}

void Communicator::Disagree(const std::string& message, const Origin& where) {
  if (!meeting().disagreed.exchange(true)) Report(FindingKind::kRankMismatch, message, where);
  device.machine.commons().RingOthers();
  device.machine.scheduler.Announce();
}

bool Communicator::IsBroken() const { return meeting().disagreed || meeting().seats[rank].fate == Fate::kFailed; }

void Communicator::LookAround() {
  const Clock::time_point now = Clock::now();
  const bool ask = now >= next_look_;
  if (ask) next_look_ = now + kBetweenLooks;
  for (uint32_t other = 0; other < size; ++other) {
    if (IsGone(other)) continue;
    const Meeting::Seat& seat = meeting().seats[other];
    const bool dead = ask && seat.fate == Fate::kPresent && !device.machine.commons().IsAlive(seat.member);
    // Read again, since it may have left in good order just before its end.
    const Fate fate = seat.fate;
    fates_[other] = dead && fate == Fate::kPresent ? Fate::kDead : fate;
  }
}

bool Communicator::IsInThisProcess(uint32_t other) const {
  return meeting().seats[other].member == meeting().seats[rank].member;
}

std::string Communicator::RankName(uint32_t other) const {
  if (group == Group::kPair) return other == kSender ? "the sender" : "the receiver";
  return fmt::format("rank {}", other);
}

std::string Communicator::Describe(const std::vector<uint32_t>& ranks) const {
  constexpr std::array kFates{" (which has not joined)", "", " (which has destroyed its communicator)",
                              " (which has failed)", " (whose process has ended)"};
  std::string text;
  for (const uint32_t other : ranks) {
    if (!text.empty()) text += other == ranks.back() ? " and " : ", ";
    text += RankName(other) + kFates[static_cast<size_t>(fates_[other])];
  }
  return text;
}

Channel& Communicator::ChannelOf(Lane lane, uint32_t from, uint32_t to) const {
  return reinterpret_cast<Channel*>(channels_->data())[(static_cast<size_t>(lane) * size + from) * size + to];
}

uint64_t Communicator::TakeTurns(Lane lane, uint32_t peer, bool outgoing, size_t count) {
  uint64_t& next = turns_[(static_cast<size_t>(lane) * size + peer) * 2 + (outgoing ? 1 : 0)];
  return std::exchange(next, next + count);
}

}  // namespace fakenpu::links
