// The memory that all processes of one run share: its scenario, its ledger, and what each thread has called. It is a
// nameless file, so it goes when the last of them does, and what a killed process wrote stays readable.
#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "scenarios/scenario.h"
#include "stubs/catalog/api.h"
#include "stubs/catalog/word.h"
#include "stubs/core/descriptor.h"
#include "stubs/core/ledger.h"
#include "stubs/core/mapping.h"
#include "stubs/core/trace_buffer.h"

namespace fakenpu {

// Names the journal's file to the processes of a run.
inline constexpr const char* kJournalVariable = "FAKENPU_JOURNAL";

struct alignas(64) CallRecord {
  uint32_t function;
  bool finished;
  bool injected;
  uint32_t outputs;  // A bit for each parameter whose word has been replaced by the value that it was given.
  Word result;
  std::array<Word, catalog::kMostParameters> words;
  std::array<char, 40> text;  // The start of the first text argument.
};

// Written by one thread alone, so recording needs no lock.
struct ThreadSlot {
  static constexpr size_t kRecentCalls = 16;
  static constexpr size_t kMostFunctions = catalog::kMostFunctions;

  std::atomic<pid_t> tid;
  pid_t pid;
  uint64_t calls;
  std::array<CallRecord, kRecentCalls> recent;               // The last is at (calls - 1) % kRecentCalls.
  std::array<std::atomic<uint64_t>, kMostFunctions> counts;  // Of the slot's earlier threads too.
  OpenLines open_lines;
};

class Journal {
 public:
  static constexpr size_t kMostThreads = 2048;

  // For this process and those that it forks; with `descriptor`, an empty file, for any that opens that too. Both
  // constructors throw std::system_error.
  Journal(const std::vector<scenario::Source>& sources, size_t tallies, int descriptor = -1);
  explicit Journal(const char* path);

  std::vector<scenario::Source> Sources() const;
  Ledger ledger() const;
  TraceBuffer& trace() const;

  // The path by which the run's processes reach the machine that they share (see commons.h).
  void SetMachinePath(const std::string& path) const;
  const char* machine_path() const;

  // Whether the run's script takes a census.
  void SetCensus(bool census) const;
  bool census() const;

  // The process that made the journal.
  pid_t owner() const;

  // For the calling thread. Null if kMostThreads are alive.
  ThreadSlot* ClaimSlot() const;
  catalog::Span<ThreadSlot> Slots() const;
  size_t IndexOf(const ThreadSlot& slot) const { return &slot - Slots().begin(); }

  // By function id.
  std::vector<uint64_t> CallCounts() const;

  // Which of its parent's forks a process is, from 1, or 0. Kept here so that it outlives exec.
  void SetForkOrdinal(uint32_t ordinal) const;
  uint32_t ForkOrdinal() const;

  // Asks the owner to end every process.
  void RequestEnd() const;
  bool EndRequested() const;

 private:
  struct Header;
  Header& header() const;

  Mapping memory_;
  Descriptor machine_file_;
};

}  // namespace fakenpu
