// Random programs that order all their conflicting accesses must get the right data and no finding, on every schedule.
// The same programs with one ordering left out must get a finding.
#include <algorithm>
#include <array>
#include <cstring>
#include <random>

#include "tests/device/program.h"

namespace fakenpu::test {
namespace {

constexpr size_t kStreams = 4;
constexpr size_t kHost = kStreams;
constexpr size_t kBuffers = 6;  // The first two are pinned.
constexpr size_t kPieces = 4;
constexpr size_t kPiece = 24 << 10;  // So that pieces straddle the device's chunks.

// Keeps its own account of what is ordered, with plain vector clocks.
class RandomProgram {
 public:
  // Leaves out the `omit`th ordering between streams that is needed, counted from 1.
  RandomProgram(unsigned seed, int omit) : random_(seed), omit_(omit) {
    OK(aclrtSetDevice(0));
    for (aclrtStream& stream : streams_) stream = NewStream();
    for (size_t index = 0; index < kBuffers; ++index) Allocate(index);
  }

  void Run(int steps) {
    while (steps-- > 0) Step();
    for (size_t index = 0; index < kBuffers; ++index) {
      for (size_t piece = 0; piece < kPieces; ++piece) Verify(buffers_[index][piece]);
      Free(index);
    }
    for (aclrtStream stream : streams_) OK(aclrtDestroyStream(stream));
    for (aclrtNotify notify : notifies_) OK(aclrtDestroyNotify(notify));
    OK(aclrtResetDevice(0));
  }

 private:
  using Clock = std::array<int, kStreams>;
  struct Piece {
    uint8_t* bytes;
    bool pinned;
    int value;
    Clock written;
    Clock used;
  };

  size_t Pick(size_t count) { return random_() % count; }

  void Allocate(size_t index) {
    const bool pinned = index < 2;
    uint8_t* bytes = pinned ? Pinned(0, kPieces * kPiece) : OnDevice(0, kPieces * kPiece);
    for (size_t piece = 0; piece < kPieces; ++piece)
      buffers_[index][piece] = {bytes + piece * kPiece, pinned, 0, {}, {}};
  }

  void Free(size_t index) {
    for (const Piece& piece : buffers_[index]) Follow(kHost, piece.used);
    OK(index < 2 ? aclrtFreeHost(buffers_[index][0].bytes) : aclrtFree(buffers_[index][0].bytes));
  }

  void Learn(size_t who, const Clock& clock) {
    for (size_t stream = 0; stream < kStreams; ++stream)
      knows_[who][stream] = std::max(knows_[who][stream], clock[stream]);
  }

  void HostWaitsFor(size_t stream) {
    aclrtEvent event = NewEvent();
    OK(aclrtRecordEvent(event, streams_[stream]));
    const size_t way = Pick(4);
    if (way == 0) OK(aclrtSynchronizeStream(streams_[stream]));
    if (way == 1) OK(aclrtSynchronizeEvent(event));
    while (way == 2 && rtStreamQuery(streams_[stream]) != 0) continue;
    while (way == 3 && rtEventQuery(event) != 0) continue;
    OK(aclrtDestroyEvent(event));
    Learn(kHost, knows_[stream]);
  }

  void StreamWaitsFor(size_t waiter, size_t stream) {
    if (Pick(2) == 0) {
      aclrtEvent event = NewEvent();
      OK(aclrtRecordEvent(event, streams_[stream]));
      OK(aclrtStreamWaitEvent(streams_[waiter], event));
      OK(aclrtDestroyEvent(event));
    } else {
      OK(aclrtWaitAndResetNotify(notifies_.emplace_back(NewNotify()), streams_[waiter], 0));
      OK(aclrtRecordNotify(notifies_.back(), streams_[stream]));
    }
    Learn(waiter, knows_[stream]);
  }

  // Returns false if it has left an ordering out.
  bool Follow(size_t who, const Clock& earlier, bool may_omit = false) {
    for (size_t stream = 0; stream < kStreams; ++stream) {
      Learn(who, knows_[kHost]);
      if (knows_[who][stream] >= earlier[stream]) continue;
      if (may_omit && --omit_ == 0) return false;
      who == kHost || Pick(5) == 0 ? HostWaitsFor(stream) : StreamWaitsFor(who, stream);
    }
    Learn(who, knows_[kHost]);
    return true;
  }

  void Queue(size_t stream, Piece* from, Piece& to) {
    if (from != nullptr) Follow(stream, from->written);
    if (!Follow(stream, to.used, true)) ++omitted_;
    const int now = ++knows_[stream][stream];
    to.written[stream] = to.used[stream] = now;
    to.value = from != nullptr ? from->value : static_cast<int>(Pick(256));
    if (from == nullptr) {
      OK(aclrtMemsetAsync(to.bytes, kPiece, to.value, kPiece, streams_[stream]));
      return;
    }
    from->used[stream] = now;
    OK(aclrtMemcpyAsync(to.bytes, kPiece, from->bytes, kPiece, ACL_MEMCPY_DEFAULT, streams_[stream]));
  }

  void Verify(const Piece& piece) {
    Follow(kHost, piece.written);
    std::vector<uint8_t> bytes(kPiece);
    OK(aclrtMemcpy(bytes.data(), kPiece, piece.bytes, kPiece, ACL_MEMCPY_DEFAULT));
    if (omitted_ == 0) {
      EXPECT_TRUE(bytes == std::vector<uint8_t>(kPiece, piece.value));
    }
  }

  void Step() {
    Piece& to = buffers_[Pick(kBuffers)][Pick(kPieces)];
    Piece& from = buffers_[Pick(kBuffers)][Pick(kPieces)];
    const size_t action = Pick(20);
    if (action < 14) {
      const bool can_copy = action < 10 && &from != &to && !(from.pinned && to.pinned);
      Queue(Pick(kStreams), can_copy ? &from : nullptr, to);
    } else if (action < 17) {
      Follow(kHost, to.used);
      to.value = static_cast<int>(Pick(256));
      if (to.pinned) std::memset(to.bytes, to.value, kPiece);
      if (!to.pinned) OK(aclrtMemset(to.bytes, kPiece, to.value, kPiece));
    } else if (action < 19) {
      Verify(from);
    } else {
      const size_t index = Pick(kBuffers);
      Free(index);
      Allocate(index);
    }
  }

  std::mt19937 random_;
  int omit_;
  int omitted_ = 0;
  std::array<aclrtStream, kStreams> streams_{};
  std::array<Clock, kStreams + 1> knows_{};
  std::array<std::array<Piece, kPieces>, kBuffers> buffers_{};
  std::vector<aclrtNotify> notifies_;
};

class Programs : public testing::TestWithParam<std::tuple<std::string, int>> {
 protected:
  static std::string Scenario() { return OnSchedule(std::get<0>(GetParam()), "\"seed\": " + std::to_string(Seed())); }
  static int Seed() { return std::get<1>(GetParam()); }
};

TEST_P(Programs, ThatAreCorrectGetTheirDataAndNoFinding) {
  EXPECT_TRUE(Finds(RunProgram(Scenario(),
                               [] {
                                 for (int program = 0; program < 4; ++program)
                                   RandomProgram(100 * Seed() + program, 0).Run(250);
                               }),
                    {}));
}

TEST_P(Programs, ThatLackOneOrderingRace) {
  const RunResult run = RunProgram(Scenario(), [] { RandomProgram(Seed(), 1 + 3 * Seed()).Run(250); });
  EXPECT_THAT(run.FindingKinds(), testing::Contains("race")) << run;
}

INSTANTIATE_TEST_SUITE_P(, Programs,
                         testing::Combine(testing::Values("late", "eager", "random"), testing::Range(0, 5)));

}  // namespace
}  // namespace fakenpu::test
