#include "stubs/core/journal.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "stubs/core/apis.h"
#include "stubs/core/commons.h"

namespace fakenpu {
namespace {

// Slots of ended threads are reused only beyond this many, so that small programs keep every thread's last calls.
constexpr uint32_t kSlotsBeforeReuse = 64;
constexpr size_t kPage = 4096;

// Changes with the layout, so that libraries of another build refuse the file.
constexpr uint64_t kSignature = 0x66616b656e707501 + sizeof(ThreadSlot);

}  // namespace

// Followed by the slots, the ledger and the scenario's text.
struct alignas(kPage) Journal::Header {
  uint64_t signature;
  pid_t owner;
  std::array<char, 64> machine_path;
  bool census;
  uint64_t tallies;
  uint64_t sources;
  std::atomic<uint32_t> slots_used;
  std::atomic<uint32_t> next_to_reuse;
  std::atomic<bool> end_requested;
  TraceBuffer trace;
  std::array<std::atomic<uint64_t>, 8192> fork_ordinals;  // A pid above its ordinal.

  ThreadSlot* slots() { return reinterpret_cast<ThreadSlot*>(this + 1); }
  char* ledger() { return reinterpret_cast<char*>(slots() + kMostThreads); }
  char* text() { return ledger() + Ledger::SizeFor(tallies); }
};

Journal::Journal(const std::vector<scenario::Source>& sources, size_t tallies, int descriptor) {
  std::string text;
  for (const scenario::Source& source : sources) {
    text += std::to_string(source.text.size()) + '\0' + source.name + '\0' + source.text;
  }
  const size_t size = sizeof(Header) + kMostThreads * sizeof(ThreadSlot) + Ledger::SizeFor(tallies) + text.size();
  if (descriptor >= 0) ResizeFile(descriptor, size, "cannot size the journal");
  memory_ = Mapping(size, MAP_SHARED, descriptor);
  header().signature = kSignature;
  header().owner = getpid();
  header().tallies = tallies;
  header().sources = sources.size();
  text.copy(header().text(), text.size());
  if (descriptor < 0) return;
  machine_file_ = Commons::CreateFile();
  SetMachinePath(machine_file_.PathForOthers());
}

Journal::Journal(const char* path) {
  const std::string what = std::string("cannot join the run through ") + path;
  const Descriptor file(CheckSystem(open(path, O_RDWR | O_CLOEXEC), what));
  struct stat status {};
  CheckSystem(fstat(file.get(), &status), what);
  if (static_cast<size_t>(status.st_size) > sizeof(Header)) memory_ = Mapping(status.st_size, MAP_SHARED, file.get());
  if (memory_.data() == nullptr || header().signature != kSignature) {
    throw std::system_error(std::make_error_code(std::errc::protocol_error), what);
  }
}

Journal::Header& Journal::header() const { return *reinterpret_cast<Header*>(memory_.data()); }

std::vector<scenario::Source> Journal::Sources() const {
  std::vector<scenario::Source> sources(header().sources);
  const char* at = header().text();
  for (scenario::Source& source : sources) {
    const size_t size = std::stoull(at);
    at += std::strlen(at) + 1;
    source.name = at;
    at += source.name.size() + 1;
    source.text.assign(std::exchange(at, at + size), size);
  }
  return sources;
}

Ledger Journal::ledger() const { return {header().ledger(), header().tallies}; }

TraceBuffer& Journal::trace() const { return header().trace; }

void Journal::SetMachinePath(const std::string& path) const {
  header().machine_path = {};
  path.copy(header().machine_path.data(), header().machine_path.size() - 1);
}

const char* Journal::machine_path() const { return header().machine_path.data(); }

void Journal::SetCensus(bool census) const { header().census = census; }

bool Journal::census() const { return header().census; }

pid_t Journal::owner() const { return header().owner; }

catalog::Span<ThreadSlot> Journal::Slots() const {
  return {header().slots(), std::min<size_t>(header().slots_used, kMostThreads)};
}

ThreadSlot* Journal::ClaimSlot() const {
  const auto take = [&](ThreadSlot& slot, pid_t holder) {
    if (!slot.tid.compare_exchange_strong(holder, 0 - gettid())) return false;
    trace().AppendOpen(slot.open_lines);
    slot.pid = getpid();
    slot.calls = 0;
    slot.tid = gettid();
    return true;
  };
  const size_t used = Slots().size;
  for (size_t tries = used < kSlotsBeforeReuse ? 0 : used; tries > 0; --tries) {
    ThreadSlot& slot = header().slots()[header().next_to_reuse++ % used];
    const pid_t holder = slot.tid;
    if (holder > 0 && kill(holder, 0) != 0 && errno == ESRCH && take(slot, holder)) return &slot;
  }
  const uint32_t index = header().slots_used++;
  return index < kMostThreads && take(header().slots()[index], 0) ? &header().slots()[index] : nullptr;
}

std::vector<uint64_t> Journal::CallCounts() const {
  std::vector<uint64_t> counts(Functions().size);
  for (const ThreadSlot& slot : Slots()) {
    for (size_t id = 0; id < counts.size(); ++id) counts[id] += slot.counts[id].load(std::memory_order_relaxed);
  }
  return counts;
}

void Journal::SetForkOrdinal(uint32_t ordinal) const {
  const uint64_t pid = getpid();
  header().fork_ordinals[pid % header().fork_ordinals.size()] = pid << 32 | ordinal;
}

uint32_t Journal::ForkOrdinal() const {
  const uint64_t pid = getpid();
  const uint64_t entry = header().fork_ordinals[pid % header().fork_ordinals.size()];
  return entry >> 32 == pid ? static_cast<uint32_t>(entry) : 0;
}

void Journal::RequestEnd() const {
  header().end_requested = true;
  kill(owner(), SIGCHLD);
}

bool Journal::EndRequested() const { return header().end_requested; }

}  // namespace fakenpu
