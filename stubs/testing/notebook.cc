#include "stubs/testing/notebook.h"

#include <algorithm>

#include "stubs/core/apis.h"
#include "stubs/testing/record.h"

namespace fakenpu::test {
namespace {

constexpr size_t kFirstPageSize = 256 << 10;
constexpr size_t kPageSize = 1 << 20;

}  // namespace

Notebook::Notebook() : counts_(Functions().size), fixed_(Functions().size) {}

void Notebook::AddPage(size_t words) {
  const bool first = pages_.empty();
  const size_t size = std::max(words * sizeof(Word), first ? kFirstPageSize : kPageSize);
  // Page faults are most of what a long record costs, and cheaper in a batch.
  pages_.push_back({Mapping(size, first ? MAP_PRIVATE : MAP_PRIVATE | MAP_POPULATE)});
}

void Notebook::Keep(uint32_t function, catalog::Span<Word> record) {
  ++counts_[function];
  if (pages_.empty() || (pages_.back().used + record.size) * sizeof(Word) > pages_.back().memory.size()) {
    AddPage(record.size);
  }
  Page& page = pages_.back();
  std::copy(record.begin(), record.end(), page.words() + page.used);
  page.used += record.size;
}

void Notebook::ForgetUse(uint32_t function) {
  if (shared_uses_.data() == nullptr) shared_uses_ = Mapping(fixed_.size(), MAP_SHARED);
  fixed_[function].used = UsedAnywhere(function) = false;
}

void Notebook::NoteUse(uint32_t function) {
  if (!fixed_[function].used.load(std::memory_order_relaxed)) fixed_[function].used = UsedAnywhere(function) = true;
}

void Notebook::ClearCalls() {
  if (pages_.empty()) return;
  pages_.erase(pages_.begin(), pages_.end() - 1);
  pages_.back().used = 0;
}

std::vector<std::string> Notebook::CallsOf(const std::vector<uint32_t>& functions) const {
  std::vector<std::pair<uint64_t, std::string_view>> found;
  for (const Page& page : pages_) {
    for (const Word* at = page.words(); at < page.words() + page.used;) {
      const RecordHeader header = HeaderOf(at);
      if (std::binary_search(functions.begin(), functions.end(), static_cast<uint32_t>(header.function))) {
        found.emplace_back(header.order,
                           std::string_view(reinterpret_cast<const char*>(at), header.words * sizeof(Word)));
      }
      at += header.words;
    }
  }
  std::sort(found.begin(), found.end());
  std::vector<std::string> records;
  records.reserve(found.size());
  for (const auto& [order, bytes] : found) records.emplace_back(bytes);
  return records;
}

}  // namespace fakenpu::test
