// The bytes of all the machine's buffers, in one sparse table.
//
// The truth is in who holds a reference: a process, a queue, or the reference before it in a chain. Counts and free
// lists follow from that, so Collect can rebuild them whatever a killed process left half done.
#pragma once

#include <vector>

#include "stubs/queues/memory_group.h"

namespace fakenpu::device {

// 0 is none.
using ReferenceId = uint32_t;

struct Reference {
  static constexpr size_t kNoteSize = 256;

  std::atomic<MemberId> holder;  // 0 in a queue, or behind the head of a chain.
  std::atomic<ReferenceId> next;
  uint32_t block;
  uint64_t size;
  uint64_t length;  // How much of it the program says is data.
  Clock::time_point made;
  alignas(16) std::array<char, kNoteSize> note;  // The program's own.
};

// All but the bytes themselves need an Exchange.
class Heap {
 public:
  static constexpr char kName[] = "buffer heap";
  static constexpr size_t kMostReferences = 1 << 20;

  // These refuse the call if there is no room.
  ReferenceId Allocate(MemberId holder, uint64_t size, const MemoryGroup& group);
  ReferenceId CopyChain(MemberId holder, ReferenceId head);

  void DropChain(ReferenceId head);

  Reference& operator[](ReferenceId id) { return references_[id]; }
  char* Bytes(ReferenceId id) { return &bytes_[blocks_[references_[id].block].offset]; }
  bool IsOnly(ReferenceId id) const { return blocks_[references_[id].block].references == 1; }

  // Frees all that neither a living process nor the `queued` chains hold.
  void Collect(const Commons& commons, std::vector<ReferenceId> queued);

 private:
  static constexpr int kSizeBits = 36;

  // Its place and size never change.
  struct Block {
    uint64_t offset;
    uint64_t charge;
    uint32_t references;
    uint32_t next_free;
    uint16_t group;
    uint8_t size_bits;
  };
  // Oldest first, so that a freed buffer's address is not used again soon.
  struct FreeBlocks {
    uint32_t first;
    uint32_t last;
    uint32_t count;
  };

  ReferenceId NewReference(MemberId holder, uint32_t block);
  void FreeReference(ReferenceId id);
  uint32_t TakeBlock(int size_bits);
  void FreeBlock(uint32_t id);

  uint64_t end_;
  std::atomic<uint32_t> last_block_;
  ReferenceId last_reference_;
  ReferenceId free_reference_;
  std::array<FreeBlocks, kSizeBits> free_blocks_;
  std::array<uint64_t, Commons::kMostMembers + 1> charged_;  // By group; the last is for no group.
  std::array<Block, 2 * kMostReferences> blocks_;
  std::array<Reference, kMostReferences> references_;
  alignas(4096) std::array<char, size_t{1} << kSizeBits> bytes_;
};

}  // namespace fakenpu::device
