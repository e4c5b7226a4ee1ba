// One call, with copies of all that its arguments pointed to, as a row of words that holds no pointer to the program.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "stubs/core/call.h"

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

RecordHeader HeaderOf(const void* record);

}  // namespace fakenpu::test
