#include "stubs/core/ledger.h"

#include <unistd.h>

#include <cstring>

#include "stubs/core/mapping.h"

namespace fakenpu {
namespace {

constexpr size_t kNoteSpace = size_t{32} << 20;
constexpr size_t kCacheLine = 64;

struct NoteHeader {
  std::atomic<uint64_t> size;
  std::atomic<uint64_t> times;  // Zero until the note is whole.
  int32_t pid;
  NoteKind kind;
  uint32_t subject;
  uint32_t function;
};

// Texts and numbers in a row. With nowhere to write, it only measures.
struct Writer {
  char* at;
  size_t size = 0;

  void Bytes(const void* data, size_t count) {
    if (at != nullptr && count != 0) std::memcpy(at + size, data, count);
    size += count;
  }
  void Number(uint64_t number) { Bytes(&number, sizeof number); }
  void Text(std::string_view text) {
    Number(text.size());
    Bytes(text.data(), text.size());
    Bytes("", 1);
  }
  size_t Body(const Note& note) {
    Text(note.text);
    for (const LabelledStack& labelled : note.stacks) {
      Text(labelled.label);
      Number(labelled.stack.size);
      for (const Frame& frame : labelled.stack) {
        Text(frame.module);
        Number(frame.offset);
      }
    }
    return size;
  }
};

struct Reader {
  const char* at;

  uint64_t Number() {
    uint64_t number = 0;
    std::memcpy(&number, at, sizeof number);
    at += sizeof number;
    return number;
  }
  std::string_view Text() {
    const size_t size = Number();
    return {std::exchange(at, at + size + 1), size};
  }
};

}  // namespace

struct alignas(kCacheLine) Ledger::Header {
  std::atomic<uint64_t> used;  // No note starts free before this.
  std::atomic<bool> overflowed;
};

size_t Ledger::StripeSize(size_t tallies) { return RoundUp(tallies * kCounts, 2 * kCacheLine / sizeof(uint64_t)); }

// A verdict reads every stripe, so a large scenario has few.
size_t Ledger::OwnedStripes(size_t tallies) { return tallies <= 32 ? 64 : 8; }

size_t Ledger::SizeFor(size_t tallies) {
  return sizeof(Header) + (kSharedStripes + OwnedStripes(tallies)) * StripeSize(tallies) * sizeof(uint64_t) +
         kNoteSpace;
}

Ledger::Ledger(char* memory, size_t tallies)
    : header_(reinterpret_cast<Header*>(memory)),
      counters_(reinterpret_cast<std::atomic<uint64_t>*>(memory + sizeof(Header))),
      stripe_size_(StripeSize(tallies)),
      owned_stripes_(OwnedStripes(tallies)),
      notes_(memory + SizeFor(tallies) - kNoteSpace) {}

uint64_t Ledger::Total(size_t tally, Count count) const {
  uint64_t total = 0;
  for (size_t stripe = 0; stripe < kSharedStripes + owned_stripes_; ++stripe) total += Counter(tally, count, stripe);
  return total;
}

std::atomic<uint64_t>* Ledger::Add(const Note& note) const {
  const bool decisive = note.kind != NoteKind::kSample && note.kind != NoteKind::kFiring;
  const uint64_t size = RoundUp(sizeof(NoteHeader) + Writer{nullptr}.Body(note), alignof(NoteHeader));
  // A place is claimed by writing its size, so a writer that dies leaves a gap that readers can step over.
  for (uint64_t at = header_->used; at + size + sizeof(NoteHeader) <= (decisive ? kNoteSpace : kNoteSpace / 2);) {
    auto* header = reinterpret_cast<NoteHeader*>(notes_ + at);
    if (uint64_t taken = 0; !header->size.compare_exchange_strong(taken, size)) {
      at += taken;
      continue;
    }
    header_->used = at + size;
    header->pid = getpid();
    header->kind = note.kind;
    header->subject = note.subject;
    header->function = note.function;
    Writer{notes_ + at + sizeof(NoteHeader)}.Body(note);
    header->times = 1;
    return &header->times;
  }
  if (decisive) header_->overflowed = true;
  return nullptr;
}

std::vector<Ledger::Entry> Ledger::Entries() const {
  std::vector<Entry> entries;
  for (const char* at = notes_;;) {
    const auto& header = *reinterpret_cast<const NoteHeader*>(at);
    if (header.size == 0) return entries;
    Reader reader{std::exchange(at, at + header.size) + sizeof header};
    const uint64_t times = header.times;
    if (times == 0) continue;
    Entry entry{{header.kind, header.subject, header.function, reader.Text(), {}}, times, header.pid, {}};
    for (LabelledStack& labelled : entry.note.stacks) {
      labelled.label = reader.Text();
      labelled.stack.size = reader.Number();
      for (size_t index = 0; index < labelled.stack.size; ++index) {
        entry.frames.push_back({reader.Text().data(), reader.Number()});
      }
    }
    const Frame* frames = entry.frames.data();
    for (LabelledStack& labelled : entry.note.stacks)
      labelled.stack.data = std::exchange(frames, frames + labelled.stack.size);
    entries.push_back(std::move(entry));
  }
}

bool Ledger::Overflowed() const { return header_->overflowed; }

}  // namespace fakenpu
