#include "stubs/device/storage.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <deque>

#include "stubs/core/mapping.h"
#include "stubs/device/status.h"

namespace fakenpu::device {
namespace {

constexpr size_t kChunk = 64 << 10;
constexpr char16_t kInMemory = 0x100;
constexpr size_t kSmallestMapped = 256 << 10;
constexpr size_t kHugePage = 2 << 20;
constexpr size_t kMostPooledBytes = size_t{512} << 20;
constexpr size_t kMostPooledBlocks = 32;

// Fresh pages cost several times the copy that fills them, so freed blocks are kept for the next of their size.
class BlockPool {
 public:
  char* Take(size_t size) {
    const auto block =
        std::find_if(blocks_.rbegin(), blocks_.rend(), [&](const Block& one) { return one.size == size; });
    if (block == blocks_.rend()) {
      void* data = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
      return data != MAP_FAILED ? static_cast<char*>(data) : nullptr;
    }
    char* data = block->data;
    bytes_ -= size;
    blocks_.erase(std::next(block).base());
    return data;
  }

  void GiveBack(char* data, size_t size) {
    size > kMostPooledBytes ? blocks_.push_front({data, size}) : blocks_.push_back({data, size});
    for (bytes_ += size; bytes_ > kMostPooledBytes || blocks_.size() > kMostPooledBlocks; blocks_.pop_front()) {
      munmap(blocks_.front().data, blocks_.front().size);
      bytes_ -= blocks_.front().size;
    }
  }

 private:
  struct Block {
    char* data;
    size_t size;
  };
  std::deque<Block> blocks_;
  size_t bytes_ = 0;
};

BlockPool& Pool() {
  static auto& pool = *new BlockPool;
  return pool;
}

size_t BlockSize(size_t size) { return RoundUp(size, size < kHugePage ? kSmallestMapped : kHugePage); }

}  // namespace

Storage::Storage(size_t size)
    : data_(size < kSmallestMapped ? static_cast<char*>(std::malloc(size)) : Pool().Take(BlockSize(size))),
      size_(size) {
  Require(data_ != nullptr, "the host has no address space left to simulate it", Status::kOutOfMemory);
  chunks_.assign(RoundUp(size, kChunk) / kChunk, kFreshByte);
}

Storage::~Storage() {
  if (chunks_.empty()) return;
  size_ < kSmallestMapped ? std::free(data_) : Pool().GiveBack(data_, BlockSize(size_));
}

Storage::Storage(std::shared_ptr<Segment> segment, size_t offset, size_t size)
    : data_(segment->data() + offset), size_(size), segment_(std::move(segment)), segment_offset_(offset) {}

void Storage::Share(Commons& commons) {
  if (segment_ != nullptr) return;
  segment_ = commons.NewSegment(size_);
  char* shared = segment_->data();
  for (size_t offset = 0; offset < size_;) {
    const Run run = RunAt(offset, size_ - offset);
    if (!run.value) {
      std::memcpy(shared + offset, data_ + offset, run.size);
    } else if (run.value != 0) {
      // Others cannot see that a chunk is fresh, and filling them all would make a large, empty pool cost its size.
      const size_t filled = run.value == kFreshByte ? std::min(run.size, kSmallestMapped) : run.size;
      std::memset(shared + offset, *run.value, filled);
    }
    offset += run.size;
  }
  const bool ours = !std::exchange(chunks_, {}).empty();
  if (ours && size_ < kSmallestMapped) {
    keep_.reset(std::exchange(data_, shared), std::free);
    return;
  }
  // In place, since the program or a running kernel may have the address.
  segment_->MapAt(data_, 0, size_);
  keep_.reset(data_, [ours, size = size_](void* data) {
    if (ours) {
      munmap(data, BlockSize(size));
    } else {
      // If this fails, the range stays shared, which costs only memory.
      (void)mmap(data, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
    }
  });
}

char* Storage::Bytes(size_t offset, size_t size) { return Materialize(offset, size, false); }

char* Storage::BytesToOverwrite(size_t offset, size_t size) { return Materialize(offset, size, true); }

char* Storage::Materialize(size_t offset, size_t size, bool overwritten) {
  if (chunks_.empty()) return data_ + offset;
  const size_t end = offset + size;
  if (size >= 2 * kHugePage && chunks_[offset / kChunk + 1] != kInMemory) {
    // Only where all is touched, so that a stray byte in a huge block still costs little.
    const size_t first = RoundUp(offset, kChunk);
    madvise(data_ + first, end / kChunk * kChunk - first, MADV_HUGEPAGE);
  }
  for (size_t start = offset / kChunk * kChunk; start < end; start += kChunk) {
    const char16_t value = std::exchange(chunks_[start / kChunk], kInMemory);
    if (value == kInMemory) continue;
    const size_t stop = std::min(start + kChunk, size_);
    if (!overwritten) {
      std::memset(data_ + start, value, stop - start);
      continue;
    }
    if (start < offset) std::memset(data_ + start, value, offset - start);
    if (end < stop) std::memset(data_ + end, value, stop - end);
  }
  return data_ + offset;
}

void Storage::Fill(size_t offset, size_t size, uint8_t value) {
  for (const size_t end = offset + size; offset < end;) {
    const size_t piece = chunks_.empty() ? size : std::min(end - offset, kChunk - offset % kChunk);
    // A chunk in memory stays there, since a kernel may hold a pointer into it.
    if (piece == kChunk && !chunks_.empty() && chunks_[offset / kChunk] != kInMemory) {
      chunks_[offset / kChunk] = value;
    } else {
      std::memset(BytesToOverwrite(offset, piece), value, piece);
    }
    offset += piece;
  }
}

Storage::Run Storage::RunAt(size_t offset, size_t size) const {
  if (chunks_.empty()) return {size, std::nullopt};
  const char16_t value = chunks_[offset / kChunk];
  size_t end = (offset / kChunk + 1) * kChunk;
  while (end < offset + size && chunks_[end / kChunk] == value) end += kChunk;
  return {std::min(size, end - offset), value == kInMemory ? std::nullopt : std::optional<uint8_t>(value)};
}

}  // namespace fakenpu::device
