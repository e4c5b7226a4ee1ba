// What happened under one scenario: all that its verdict is made from. It may lie in memory that processes share, so
// it holds no pointer and no lock, and a writer may die at any moment.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "stubs/core/stack.h"

namespace fakenpu {

// What is counted for a rule or an expectation.
enum class Count : uint8_t { kFired, kPassedOver, kWithoutEffect, kNoted };

enum class NoteKind : uint8_t {
  kFinding,    // The subject is a FindingKind.
  kFiring,     // The subject is a rule; the text is the call.
  kSample,     // One of the first calls of a function that rules watch.
  kSite,       // For a census: a call's stack. The subject is a SiteNote.
  kCarriedOn,  // The program has released something since the fault of a rule with a site showed.
  kFailure,    // Something that fails the run and is no finding.
};

// What a census counts at a site.
enum class SiteNote : uint8_t {
  kCall,
  kTask,         // The call queued one.
  kCount,        // A real library's result, guessed to be a status, was a positive number that is no code.
  kCodeOrCount,  // The same, but there is a code with that number.
};

inline constexpr uint32_t kNoFunction = UINT32_MAX;

struct LabelledStack {
  std::string_view label;  // Such as "allocated".
  Stack stack;
};

struct Note {
  NoteKind kind;
  uint32_t subject;
  uint32_t function;
  std::string_view text;
  std::array<LabelledStack, 3> stacks;  // The first is where it happened.
};

class Ledger {
 public:
  // A note as read back. It points into the ledger.
  struct Entry {
    Note note;
    uint64_t times;
    int pid;
    std::vector<Frame> frames;
  };

  static size_t SizeFor(size_t tallies);

  // `memory` has SizeFor(tallies) bytes, at first all zero.
  Ledger(char* memory, size_t tallies);

  // For a count that is only ever raised through this.
  std::atomic<uint64_t>& Counter(size_t tally, Count count) const { return Counter(tally, count, 0); }

  // Threads count in different stripes, so that they share no cache line. The first threads of a run, by their `slot`
  // in its journal, own theirs, and need no locked instruction.
  void Raise(size_t tally, Count count, size_t slot) const {
    if (slot < owned_stripes_) {
      std::atomic<uint64_t>& own = Counter(tally, count, kSharedStripes + slot);
      own.store(own.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    } else {
      Counter(tally, count, slot % kSharedStripes).fetch_add(1, std::memory_order_relaxed);
    }
  }
  uint64_t Total(size_t tally, Count count) const;

  // Safe in a signal handler. Returns how often the note has happened, for the caller to raise, or to clear so that the
  // note is withdrawn; null if the ledger is full.
  std::atomic<uint64_t>* Add(const Note& note) const;

  std::vector<Entry> Entries() const;

  // Whether a finding, failure or site found no room.
  bool Overflowed() const;

 private:
  static constexpr size_t kSharedStripes = 8;

  static constexpr size_t kCounts = 4;
  struct Header;

  static size_t StripeSize(size_t tallies);
  static size_t OwnedStripes(size_t tallies);

  std::atomic<uint64_t>& Counter(size_t tally, Count count, size_t stripe) const {
    return counters_[stripe * stripe_size_ + tally * kCounts + static_cast<size_t>(count)];
  }

  Header* header_;
  std::atomic<uint64_t>* counters_;
  size_t stripe_size_;
  size_t owned_stripes_;
  char* notes_;
};

}  // namespace fakenpu
