// What a test has that calls on any thread use: the calls kept so far, and the results that it has fixed.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "stubs/catalog/api.h"
#include "stubs/catalog/word.h"
#include "stubs/core/mapping.h"

namespace fakenpu::test {

struct FixedResult {
  std::atomic<Word> result{0};
  std::atomic<bool> set{false};
  std::atomic<bool> used{false};
};

class Notebook {
 public:
  Notebook();

  // These need tests_mutex.
  void Keep(uint32_t function, catalog::Span<Word> record);
  void ClearCalls();
  std::vector<std::string> CallsOf(const std::vector<uint32_t>& functions) const;  // In the order of their starts.
  const std::vector<uint64_t>& counts() const { return counts_; }                  // Of cleared calls too.

  FixedResult& FixedResultOf(uint32_t function) { return fixed_[function]; }

  // Whether a fixed result has been returned, perhaps in a death test's child. ForgetUse comes first.
  void ForgetUse(uint32_t function);
  void NoteUse(uint32_t function);
  bool WasUsed(uint32_t function) const { return fixed_[function].used || UsedAnywhere(function); }

 private:
  struct Page {
    Mapping memory;
    size_t used = 0;  // In words.

    Word* words() const { return reinterpret_cast<Word*>(memory.data()); }
  };

  void AddPage(size_t words);
  std::atomic<bool>& UsedAnywhere(uint32_t function) const {
    return reinterpret_cast<std::atomic<bool>*>(shared_uses_.data())[function];
  }

  std::vector<Page> pages_;
  std::vector<uint64_t> counts_;
  std::vector<FixedResult> fixed_;
  Mapping shared_uses_;
};

}  // namespace fakenpu::test
