#include "stubs/device/memory_pool.h"

#include <algorithm>

#include "stubs/device/machine.h"

namespace fakenpu::device {
namespace {

class Block : public Allocation {
 public:
  explicit Block(std::shared_ptr<MemoryPool> pool) : Allocation(ResourceKind::kDeviceMemory), pool_(std::move(pool)) {}

  void UsedBy(const Task& task, size_t /*offset*/, size_t /*size*/) override {
    task.Use(*this);
    task.Use(*pool_);
  }

  void LeavePool() {
    if (!std::exchange(left_, true)) pool_->used.current -= RoundUp(size, kLargePage);
  }

 protected:
  void OnRelease() override {
    LeavePool();
    pool_->Trim(pool_->release_threshold);
    Allocation::OnRelease();
  }

 private:
  std::shared_ptr<MemoryPool> pool_;
  bool left_ = false;
};

class FreeWork : public Work {
 public:
  explicit FreeWork(std::shared_ptr<Allocation> allocation) : allocation_(std::move(allocation)) {}

  Progress Run(Task& task) const override {
    if (!allocation_->live()) return {};
    Machine& machine = task.stream->machine();
    machine.Tell(&UseWatcher::OnReleaseInOrder, *allocation_, task);
    machine.registry.Release(*allocation_);
    allocation_->released = task.origin;
    return {};
  }

 private:
  std::shared_ptr<Allocation> allocation_;
};

void Raise(MemoryPool::Gauge& gauge, uint64_t amount) {
  gauge.current = amount;
  gauge.highest = std::max(gauge.highest, amount);
}

}  // namespace

MemoryPool& MemoryPool::Create(Device& device, size_t limit) {
  const uint64_t most = device.memory.total() / kLargePage * kLargePage;
  Require(limit <= most, "the pool is larger than the device's memory");
  return device.machine.registry.Make<MemoryPool>(device.holdings, device,
                                                  limit != 0 ? RoundUp(limit, kLargePage) : most);
}

Allocation& MemoryPool::Allocate(size_t size) {
  Require(size <= limit - used.current, "the pool has no room left", Status::kInternal);
  const uint64_t needed = used.current + RoundUp(size, kLargePage);
  std::vector<Charge> more;
  while ((charges_.size() + more.size()) * kLargePage < needed) more.push_back(device.memory.Take(kLargePage));
  Allocation& block = AllocateFromPool(device, blocks_, std::make_shared<Block>(Shared<MemoryPool>()), size);
  std::move(more.begin(), more.end(), std::back_inserter(charges_));
  Raise(used, needed);
  Raise(reserved, charges_.size() * kLargePage);
  return block;
}

void MemoryPool::OnRelease() {
  device.machine.registry.ReleaseAll(blocks_, inherited || device.broken() ? "" : "its pool was destroyed");
  charges_.clear();
}

void MemoryPool::Trim(uint64_t keep) {
  while (!charges_.empty() && (charges_.size() - 1) * kLargePage >= std::max(keep, used.current)) charges_.pop_back();
  reserved.current = charges_.size() * kLargePage;
}

void FreeLater(Stream& stream, const void* pointer) {
  const auto allocation = AllocationToFree(stream.machine(), pointer, ResourceKind::kDeviceMemory).Shared<Allocation>();
  stream.Enqueue(std::make_shared<FreeWork>(allocation));
  allocation->release_queued = true;
  allocation->runtime_owned = true;
  allocation->released = Here();
  if (auto* block = dynamic_cast<Block*>(allocation.get())) block->LeavePool();
}

}  // namespace fakenpu::device
