#include "stubs/queues/buffer.h"

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "stubs/device/address_space.h"
#include "stubs/queues/exchange.h"

namespace fakenpu::device {
namespace {

constexpr size_t kReleasedRemembered = 4096;

struct Buffers {
  // The heap's addresses are about to mean nothing.
  ~Buffers() {
    for (const auto& [base, buffers] : by_address) {
      if (const Allocation* last = AddressSpace::Get().Find(base)) AddressSpace::Get().Vacate(*last);
    }
  }

  // The live ones. Where none is left, the address space keeps the last, so that a late use is recognised.
  std::unordered_map<uintptr_t, std::vector<Buffer*>> by_address;
  std::unordered_map<const void*, std::shared_ptr<Buffer>> released;
  std::deque<const void*> release_order;
};

}  // namespace

Buffer& Buffer::Allocate(Machine& machine, uint64_t size) {
  Require(size != 0, "the size is 0");
  const Exchange exchange(machine);
  return Adopt(machine, exchange.heap, exchange.heap.Allocate(exchange.self, size, OwnGroup(machine)));
}

Buffer& Buffer::Adopt(Machine& machine, Heap& heap, ReferenceId head) {
  const auto place = [&](ReferenceId id) {
    auto buffer = std::make_shared<Buffer>(machine, heap, id);
    buffer->base = reinterpret_cast<uintptr_t>(heap.Bytes(id));
    buffer->size = heap[id].size;
    // The runtime knows nothing of this memory, and copies it as it does any of the host's.
    buffer->location = Location::kPageable;
    buffer->storage = std::make_shared<Storage>(heap.Bytes(id), buffer->size, machine.commons().shared_from_this());
    buffer->is_head_ = id == head;
    buffer->runtime_owned = id != head;
    machine.parts.Get<Buffers>().by_address[buffer->base].push_back(buffer.get());
    Place(machine, machine.holdings, buffer);
    return buffer;
  };
  Buffer& first = *place(head);
  for (ReferenceId id = heap[head].next; id != 0; id = heap[id].next) first.followers_.push_back(place(id));
  return first;
}

Buffer& Buffer::Of(const void* handle) { return Get<Buffer>(handle, Status::kInvalidValue); }

Buffer& Buffer::ToFree(const void* handle) {
  Machine& machine = TheMachine();
  const auto& released = machine.parts.Get<Buffers>().released;
  if (const auto found = released.find(handle); found != released.end()) {
    machine.Tell(&Watcher::OnBadFree, found->second->base, found->second.get());
    Refuse(Status::kInvalidValue, "the mbuf has already been released");
  }
  return Of(handle).AsHead();
}

Buffer& Buffer::BareAt(const void* pointer) {
  Need(static_cast<const char*>(pointer));
  auto& buffer = static_cast<Buffer&>(AllocationToFree(TheMachine(), pointer, kKind));
  if (!buffer.bare) TheMachine().Tell(&Watcher::OnBadFree, buffer.base, &buffer);
  Require(buffer.bare, "the memory belongs to an mbuf");
  return buffer.AsHead();
}

Buffer& Buffer::AsHead() {
  Require(is_head_, "the mbuf is not the head of its chain");
  Require(!inherited, "the mbuf belongs to the parent process");
  return *this;
}

void Buffer::Append(Buffer& other) {
  Require(&other != this, "an mbuf cannot follow itself", Status::kDriver);
  Require(AsHead().chain_size() + other.AsHead().chain_size() <= kLongestChain, "a chain holds at most 128 mbufs",
          static_cast<Status>(207012));
  const Exchange exchange(machine_);
  ChainAt(chain_size() - 1).reference().next = other.id_;
  other.reference().holder = 0;
  other.is_head_ = false;
  other.runtime_owned = true;
  followers_.push_back(other.Shared<Buffer>());
  for (auto& follower : std::exchange(other.followers_, {})) followers_.push_back(std::move(follower));
}

Buffer& Buffer::CopyReference() {
  Require(!inherited, "the mbuf belongs to the parent process");
  const Exchange exchange(machine_);
  return Adopt(machine_, heap_, heap_.CopyChain(exchange.self, id_));
}

bool Buffer::IsAlone() {
  const Exchange exchange(machine_);
  return is_head_ && followers_.empty() && heap_.IsOnly(id_);
}

Buffer& Buffer::Remake(uint64_t new_size, uint64_t length) {
  const auto kept = Shared<Buffer>();
  GiveUp();
  reference().size = new_size;
  reference().length = length;
  return Adopt(machine_, heap_, id_);
}

void Buffer::GiveUp() {
  is_head_ = false;
  machine_.registry.Release(*this);
}

void Buffer::OnRelease() {
  for (const auto& follower : std::exchange(followers_, {})) machine_.registry.Release(*follower);
  if (is_head_ && !inherited) Exchange(machine_).heap.DropChain(id_);
  storage.reset();
  auto& buffers = machine_.parts.Get<Buffers>();
  std::vector<Buffer*>& same_bytes = buffers.by_address[base];
  same_bytes.erase(std::find(same_bytes.begin(), same_bytes.end(), this));
  AddressSpace::Get().Enter((same_bytes.empty() ? this : same_bytes.back())->Shared<Allocation>());
  buffers.released[buffers.release_order.emplace_back(handle())] = Shared<Buffer>();
  if (buffers.release_order.size() <= kReleasedRemembered) return;
  buffers.released.erase(buffers.release_order.front());
  buffers.release_order.pop_front();
}

}  // namespace fakenpu::device
