#include "stubs/queues/heap.h"

#include <unistd.h>

#include <cstring>

#include "stubs/device/storage.h"

namespace fakenpu::device {
namespace {

constexpr uint64_t kGap = 32;
constexpr uint64_t kLargestPage = 64 << 10;

// From this size on, a free block gives its pages back, and only its start gets the pattern.
constexpr uint64_t kLargeBlock = 256 << 10;

constexpr uint64_t kQuarantinedBytes = 1 << 20;
constexpr uint64_t kMostQuarantinedBlocks = 256;

}  // namespace

ReferenceId Heap::Allocate(MemberId holder, uint64_t size, const MemoryGroup& group) {
  Require(size <= bytes_.size() / 4, "the buffer is too large", Status::kOutOfMemory);
  const size_t account = group.id != 0 ? group.number() : Commons::kMostMembers;
  Require(group.limit == 0 || charged_[account] + size <= group.limit, "the memory group is full",
          Status::kOutOfMemory);
  const ReferenceId id = NewReference(holder, 0);
  Reference& reference = references_[id];
  reference.block = TakeBlock(64 - __builtin_clzll(size + kGap - 1));
  if (reference.block == 0) {
    FreeReference(id);
    Refuse(Status::kOutOfMemory, "the machine has no room for another buffer of this size");
  }
  Block& block = blocks_[reference.block];
  block.references = 1;
  block.group = account;
  charged_[account] += block.charge = reference.size = size;
  reference.length = 0;
  reference.made = Clock::now();
  reference.note = {};
  std::memset(Bytes(id), kFreshByte, std::min(size, kLargeBlock));
  return id;
}

ReferenceId Heap::CopyChain(MemberId holder, ReferenceId head) {
  if (head == 0) return 0;
  const Reference& original = references_[head];
  const ReferenceId id = NewReference(holder, original.block);
  Reference& copy = references_[id];
  ++blocks_[copy.block].references;
  copy.size = original.size;
  copy.length = original.length;
  copy.made = original.made;
  copy.note = original.note;
  try {
    copy.next = CopyChain(0, original.next);
  } catch (const Refusal&) {
    DropChain(id);
    throw;
  }
  return id;
}

void Heap::DropChain(ReferenceId head) {
  while (head != 0) {
    const ReferenceId id = std::exchange(head, references_[head].next);
    const uint32_t block = references_[id].block;
    FreeReference(id);
    if (--blocks_[block].references != 0) continue;
    charged_[blocks_[block].group] -= blocks_[block].charge;
    FreeBlock(block);
  }
}

void Heap::Collect(const Commons& commons, std::vector<ReferenceId> queued) {
  for (ReferenceId id = 1; id <= last_reference_; ++id) {
    if (commons.PidOf(references_[id].holder) != 0) queued.push_back(id);
  }
  std::vector<bool> held(last_reference_ + 1);
  for (ReferenceId id : queued) {
    for (; id != 0 && !held[id]; id = references_[id].next) held[id] = true;
  }
  free_reference_ = 0;
  free_blocks_ = {};
  charged_ = {};
  for (uint32_t id = 1; id <= last_block_; ++id) blocks_[id].references = 0;
  for (ReferenceId id = 1; id <= last_reference_; ++id) {
    held[id] ? void(++blocks_[references_[id].block].references) : FreeReference(id);
  }
  for (uint32_t id = 1; id <= last_block_; ++id) {
    blocks_[id].references != 0 ? void(charged_[blocks_[id].group] += blocks_[id].charge) : FreeBlock(id);
  }
}

ReferenceId Heap::NewReference(MemberId holder, uint32_t block) {
  Require(free_reference_ != 0 || last_reference_ + 1 < kMostReferences, "the machine has too many buffers",
          Status::kOutOfMemory);
  const ReferenceId id =
      free_reference_ != 0 ? std::exchange(free_reference_, references_[free_reference_].next) : ++last_reference_;
  references_[id].next = 0;
  references_[id].block = block;
  references_[id].holder = holder;
  return id;
}

void Heap::FreeReference(ReferenceId id) {
  references_[id].holder = 0;
  references_[id].next = std::exchange(free_reference_, id);
}

uint32_t Heap::TakeBlock(int size_bits) {
  const uint64_t size = uint64_t{1} << size_bits;
  const auto start = reinterpret_cast<uintptr_t>(bytes_.data()) - reinterpret_cast<uintptr_t>(this);
  const uint64_t offset = RoundUp(start + end_, std::min(size, kLargestPage)) - start;
  const bool can_grow = offset + size <= bytes_.size() && last_block_ + 1 < blocks_.size();
  FreeBlocks& free = free_blocks_[size_bits];
  if (free.count > (can_grow ? std::min(kMostQuarantinedBlocks, kQuarantinedBytes / size) : 0)) {
    --free.count;
    return std::exchange(free.first, blocks_[free.first].next_free);
  }
  if (!can_grow) return 0;
  end_ = offset + size;
  blocks_[last_block_ + 1].offset = offset;
  blocks_[last_block_ + 1].size_bits = size_bits;
  return ++last_block_;
}

void Heap::FreeBlock(uint32_t id) {
  const Block& block = blocks_[id];
  if (const uint64_t size = uint64_t{1} << block.size_bits; size >= kLargeBlock) {
    madvise(&bytes_[block.offset], size, MADV_REMOVE);
  }
  FreeBlocks& free = free_blocks_[block.size_bits];
  (free.count++ == 0 ? free.first : blocks_[free.last].next_free) = id;
  free.last = id;
}

}  // namespace fakenpu::device
