// A buffer that this process holds. It goes by a handle, and its bytes are an allocation of the same name.
#pragma once

#include <memory>
#include <vector>

#include "stubs/device/memory.h"
#include "stubs/queues/heap.h"

namespace fakenpu::device {

class Buffer : public Allocation {
 public:
  static constexpr ResourceKind kKind = ResourceKind::kBuffer;
  static constexpr size_t kLongestChain = 128;

  static Buffer& Allocate(Machine& machine, uint64_t size);

  // For a chain whose head this process has just come to hold.
  static Buffer& Adopt(Machine& machine, Heap& heap, ReferenceId head);

  // These report anything but a live buffer, and refuse the call.
  static Buffer& Of(const void* handle);
  static Buffer& ToFree(const void* handle);
  static Buffer& BareAt(const void* pointer);

  Buffer(Machine& machine, Heap& heap, ReferenceId id) : Allocation(kKind), machine_(machine), heap_(heap), id_(id) {}

  ReferenceId id() const { return id_; }
  Reference& reference() const { return heap_[id_]; }

  // Refuses the call for one that another buffer, or the parent process, holds.
  Buffer& AsHead();

  size_t chain_size() const { return 1 + followers_.size(); }
  Buffer& ChainAt(size_t index) { return index == 0 ? *this : *followers_[index - 1]; }
  void Append(Buffer& other);

  // Another chain with the same bytes.
  Buffer& CopyReference();

  // Whether no chain and no other reference has these bytes.
  bool IsAlone();

  // Ends this buffer, and makes another of the same bytes.
  Buffer& Remake(uint64_t new_size, uint64_t length);

  // Ends it here without freeing it, since it has been passed on.
  void GiveUp();

  bool bare = false;  // The program knows only its address.

 private:
  void OnRelease() override;
  bool GoesByHandle() const override { return true; }

  Machine& machine_;
  Heap& heap_;
  const ReferenceId id_;
  bool is_head_ = true;
  std::vector<std::shared_ptr<Buffer>> followers_;
};

}  // namespace fakenpu::device
