// One call, with copies of all that its arguments pointed to, as a row of words that holds no pointer to the program.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

#include "stubs/core/call.h"
#include "stubs/core/journal.h"

namespace fakenpu::test {

// Followed by a word for each parameter, and then by the copies.
struct RecordHeader {
  uint64_t order;
  Word result;
  uint64_t thread : 22;
  uint64_t function : 12;
  uint64_t injected : 1;
  uint64_t words : 29;  // In all.
};

inline constexpr size_t kHeaderWords = sizeof(RecordHeader) / sizeof(Word);
static_assert(ThreadSlot::kMostFunctions <= 1 << 12);

// Followed by the bytes, and at least one zero.
struct CopyHeader {
  uint64_t size : 48;
  uint64_t parameter : 15;
  uint64_t output : 1;

  size_t words() const { return 2 + size / sizeof(Word); }
};

template <typename T>
T WordsAt(const char* record, size_t index) {
  T value;
  std::memcpy(&value, record + index * sizeof(Word), sizeof value);
  return value;
}

inline RecordHeader HeaderOf(const void* record) { return WordsAt<RecordHeader>(static_cast<const char*>(record), 0); }

class RecordWriter {
 public:
  // Copies the inputs.
  explicit RecordWriter(const Call& call);

  // Copies the outputs. The words last as long as the writer.
  catalog::Span<Word> Finish(const Call& call, Word result);

 private:
  Word* Grow(size_t words);
  void Copy(const Call& call, size_t parameter, bool output);

  std::array<Word, 64> small_;  // Most records fit, and cost no allocation.
  std::vector<Word> large_;
  Word* words_ = small_.data();
  size_t size_ = 0;
  uint64_t order_;
};

}  // namespace fakenpu::test
