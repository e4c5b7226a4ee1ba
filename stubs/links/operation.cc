#include "stubs/links/operation.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "stubs/device/transfer.h"
#include "stubs/links/flow.h"

namespace fakenpu::links {
namespace {

using device::Progress;
using device::Range;
using device::Status;
using device::Task;

// One run of an operation.
struct Attempt {
  std::vector<std::vector<Flow>> flows;  // By round.
  size_t round = 0;
  bool round_begun = false;
  std::vector<char> sum;
  Deadline deadline;
  bool reported = false;
};

Range RangeOf(std::vector<char>& bytes) {
  return {nullptr, nullptr, reinterpret_cast<uintptr_t>(bytes.data()), bytes.size()};
}

class OperationWork : public device::Work {
 public:
  OperationWork(Communicator& communicator, Operation operation)
      : communicator_(communicator.Shared<Communicator>()), operation_(std::move(operation)) {
    for (const Round& round : operation_.rounds) {
      // Later rounds send only what earlier ones have written.
      const bool first = &round == operation_.rounds.data();
      if (first) Note(reads_, round.own_from);
      Note(writes_, round.own_to);
      for (const Message& message : round.messages) {
        if (message.outgoing && first) Note(reads_, message.bytes);
        if (!message.outgoing && round.combine == nullptr) Note(writes_, message.bytes);
      }
    }
    if (operation_.lane == Lane::kCollectives) {
      std::sort(writes_.begin(), writes_.end(),
                [](const Range& one, const Range& other) { return one.address < other.address; });
    }
    size_t delivered = 0;
    for (const Range& range : writes_) delivered += range.size;
    corruption_ = TakeCorruption(delivered);
  }

  void OnQueued(Task& task) const override {
    for (const Round& round : operation_.rounds) task.parts.Get<Attempt>().flows.push_back(FlowsOf(round));
    for (const Range& range : reads_) {
      // The host's writes to a source can be noticed only from now on.
      if (range.location() == device::Location::kPinned) task.Use(range, false);
    }
    if (task.fault) communicator_->NoteHeldBack(task);
    // A peer may be waiting for it.
    task.stream->machine().scheduler.Hurry(task.point);
  }

  Progress Run(Task& task) const override {
    auto& attempt = task.parts.Get<Attempt>();
    if (!communicator_->live()) Cancel(task, attempt);
    device::Require(!communicator_->IsBroken(), "", Status::kPeerTimeout);
    // Before looking at the channels, so that all which a departed peer did is seen there.
    communicator_->LookAround();
    bool advanced = false;
    if (!RunRound(task, attempt, advanced)) return Wait(task, attempt, advanced);
    if (++attempt.round < operation_.rounds.size()) return Wait(task, attempt, true);
    Finish(task);
    return {};
  }

  void OnSkipped(Task& /*task*/) const override { communicator_->Fail(); }

 private:
  static void Note(std::vector<Range>& ranges, const Range& range) {
    const bool repeated = !ranges.empty() && ranges.back().address == range.address && ranges.back().size == range.size;
    if (range.size != 0 && !repeated) ranges.push_back(range);
  }

  std::vector<Flow> FlowsOf(const Round& round) const {
    std::vector<Flow> flows;
    std::map<std::pair<uint32_t, bool>, size_t> places;
    for (const Message& message : round.messages) {
      const auto [place, is_new] = places.try_emplace({message.peer, message.outgoing}, flows.size());
      if (is_new) flows.emplace_back(message.peer, message.outgoing);
      flows[place->second].messages.push_back(&message);
    }
    for (Flow& flow : flows)
      flow.first_turn = communicator_->TakeTurns(operation_.lane, flow.peer, flow.outgoing, flow.messages.size());
    return flows;
  }

  // Whether the round is over.
  bool RunRound(Task& task, Attempt& attempt, bool& advanced) const {
    const Round& round = operation_.rounds[attempt.round];
    if (!std::exchange(attempt.round_begun, true)) {
      for (size_t index = 0; attempt.round == 0 && index < reads_.size(); ++index) task.Touch(reads_[index], false);
      if (round.combine != nullptr) attempt.sum.resize(round.own_to.size);
      device::MoveBytes(round.combine != nullptr ? RangeOf(attempt.sum) : round.own_to, round.own_from);
      advanced = true;
      return false;  // A long copy lets go of the lock, so look again.
    }
    std::vector<Flow>& flows = attempt.flows[attempt.round];
    const Passage passage{*communicator_,   task, round, operation_.lane, attempt.sum.data(), attempt.round == 0,
                          flows.size() == 1};
    bool over = true;
    bool all_taken = true;
    for (Flow& flow : flows) {
      // One after another, so that rounding does not depend on timing.
      advanced |= flow.Advance(passage, round.combine == nullptr || all_taken);
      over &= flow.finished();
      all_taken &= flow.outgoing || flow.finished();
    }
    if (!over) return false;
    if (round.combine != nullptr) device::MoveBytes(round.own_to, RangeOf(attempt.sum));
    attempt.round_begun = false;
    return true;
  }

  // The peers that hold the task up: those that are gone, or else those that have not come, or else all that are left.
  std::vector<uint32_t> Awaited(const Attempt& attempt) const {
    std::array<std::set<uint32_t>, 3> peers;
    for (const Flow& flow : attempt.flows[attempt.round]) {
      if (flow.finished()) continue;
      peers[communicator_->IsGone(flow.peer) ? 0 : flow.outgoing || flow.met() ? 2 : 1].insert(flow.peer);
    }
    const std::set<uint32_t>& worst = peers[!peers[0].empty() ? 0 : !peers[1].empty() ? 1 : 2];
    return {worst.begin(), worst.end()};
  }

  Progress Wait(Task& task, Attempt& attempt, bool advanced) const {
    Progress progress{Progress::State::kAfterHost, {}, "another rank"};
    progress.advanced = advanced;
    progress.gives_up = true;
    device::Scheduler& scheduler = task.stream->machine().scheduler;
    if (advanced) {
      if (communicator_->patience) attempt.deadline = scheduler.After(*communicator_->patience);
      return progress;
    }
    bool lost = false;
    for (const Flow& flow : attempt.flows[attempt.round]) {
      lost |= !flow.finished() && communicator_->IsGone(flow.peer);
      progress.from_outside |= !flow.finished() && !communicator_->IsInThisProcess(flow.peer);
    }
    // Hardware notices nothing until its time-out. A host that would sit through all of that is spared the time.
    const bool over =
        task.in_vain || (attempt.deadline && Clock::now() >= *attempt.deadline) || (lost && scheduler.HasEndlessWait());
    if (lost || over) ReportMissing(task, attempt, "waits in vain");
    device::Require(!over, "", Status::kPeerTimeout);
    return progress;
  }

  [[noreturn]] void Cancel(const Task& task, Attempt& attempt) const {
    ReportMissing(task, attempt, "is cancelled while it waits");
    device::Refuse(Status::kStreamAborted, "");
  }

  void ReportMissing(const Task& task, Attempt& attempt, const char* verb) const {
    if (std::exchange(attempt.reported, true)) return;
    const std::vector<uint32_t> peers = Awaited(attempt);
    if (peers.empty()) return;
    Report(FindingKind::kMissingRank,
           fmt::format("{} on {} {} for {}", task.origin.name(), communicator_->RankName(communicator_->rank), verb,
                       communicator_->Describe(peers)),
           task.origin, {"cancelled", communicator_->released}, {"joined", communicator_->made});
  }

  void Finish(const Task& task) const {
    for (const Range& range : writes_) task.Touch(range, true);
    for (const Range& range : writes_) NoteUse(task, range);
    for (const Range& range : reads_) NoteUse(task, range);
    if (!corruption_) return;
    size_t offset = corruption_->offset;
    auto range = writes_.begin();
    for (; offset >= range->size; ++range) offset -= range->size;
    *reinterpret_cast<uint8_t*>(range->Part(offset, 1).Bytes()) ^= corruption_->mask;
  }

  // Only now, since recovery code frees the buffers of work that it has given up, and no peer will ever touch those.
  static void NoteUse(const Task& task, const Range& range) {
    device::Allocation& allocation = *range.allocation;
    if (allocation.live()) return allocation.UsedBy(task, range.offset(), range.size);
    if (task.point.timeline->ObservedAt(allocation.released_at) >= task.point.task) return;
    Report(
        FindingKind::kInFlight,
        fmt::format("{} releases {} before the program has waited for {} on {}, which uses it",
                    allocation.released.name(), allocation.Describe(), task.origin.name(), task.point.timeline->name),
        allocation.released, {"queued", task.origin}, {"made", allocation.made});
  }

  std::shared_ptr<Communicator> communicator_;
  Operation operation_;
  std::vector<Range> reads_;
  std::vector<Range> writes_;
  std::optional<scenario::Corruption> corruption_;
};

}  // namespace

void Queue(Communicator& communicator, device::Stream& stream, Operation operation) {
  Demand(!communicator.inherited, Error::kRuntime, "the communicator is the parent process's");
  Demand(&stream.context->device == &communicator.device, Error::kRuntime,
         "the stream is not on the communicator's device");
  stream.Enqueue(std::make_shared<OperationWork>(communicator, std::move(operation)));
}

}  // namespace fakenpu::links
