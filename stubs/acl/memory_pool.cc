// Memory pools.
#include "stubs/device/memory_pool.h"

#include <algorithm>

#include "stubs/acl/acl.h"

namespace fakenpu::model {
namespace {

// The runtime has no public codes for a pool's failures.
constexpr Status kPoolFailure = Status::kInternal;

MemoryPool& Pool(aclrtMemPool handle) {
  RequireGiven(handle);
  return Get<MemoryPool>(handle, kPoolFailure);
}

bool* ReusePolicy(MemoryPool& pool, aclrtMemPoolAttr attr) {
  const size_t index = attr - ACL_RT_MEM_POOL_REUSE_FOLLOW_EVENT_DEPENDENCIES;
  return index < pool.reuse_policies.size() ? &pool.reuse_policies[index] : nullptr;
}

uint64_t& Amount(MemoryPool& pool, aclrtMemPoolAttr attr) {
  switch (attr) {
    case ACL_RT_MEM_POOL_ATTR_RELEASE_THRESHOLD:
      return pool.release_threshold;
    case ACL_RT_MEM_POOL_ATTR_RESERVED_MEM_CURRENT:
      return pool.reserved.current;
    case ACL_RT_MEM_POOL_ATTR_RESERVED_MEM_HIGH:
      return pool.reserved.highest;
    case ACL_RT_MEM_POOL_ATTR_USED_MEM_CURRENT:
      return pool.used.current;
    case ACL_RT_MEM_POOL_ATTR_USED_MEM_HIGH:
      return pool.used.highest;
    default:
      Refuse(kPoolFailure, "there is no such attribute");
  }
}

}  // namespace

aclError aclrtMemPoolCreate(aclrtMemPool* memPool, const aclrtMemPoolProps* poolProps) {
  RequireGiven(memPool, poolProps);
  RequireValid(poolProps->allocType == ACL_MEM_ALLOCATION_TYPE_PINNED &&
                   poolProps->location.type == ACL_MEM_LOCATION_TYPE_DEVICE,
               "a pool is of pinned memory on a device");
  RequireValid(std::all_of(std::begin(poolProps->reserved), std::end(poolProps->reserved), std::logical_not<>()),
               "the reserved bytes must be 0");
  *memPool = MemoryPool::Create(CurrentDevice().machine.DeviceAt(poolProps->location.id), poolProps->maxSize).handle();
  return ACL_SUCCESS;
}

aclError aclrtMemPoolDestroy(aclrtMemPool memPool) {
  Release(Pool(memPool));
  return ACL_SUCCESS;
}

aclError aclrtMemPoolGetAttr(aclrtMemPool memPool, aclrtMemPoolAttr attr, void* value) {
  MemoryPool& pool = Pool(memPool);
  if (const bool* policy = ReusePolicy(pool, attr)) {
    Need(static_cast<uint32_t*>(value)) = *policy ? 1 : 0;
  } else {
    Need(static_cast<uint64_t*>(value)) = Amount(pool, attr);
  }
  return ACL_SUCCESS;
}

aclError aclrtMemPoolSetAttr(aclrtMemPool memPool, aclrtMemPoolAttr attr, void* value) {
  MemoryPool& pool = Pool(memPool);
  if (bool* policy = ReusePolicy(pool, attr)) {
    *policy = Need(static_cast<uint32_t*>(value)) != 0;
    return ACL_SUCCESS;
  }
  const uint64_t amount = Need(static_cast<uint64_t*>(value));
  Require(attr != ACL_RT_MEM_POOL_ATTR_RESERVED_MEM_CURRENT && attr != ACL_RT_MEM_POOL_ATTR_USED_MEM_CURRENT,
          "the attribute can only be read", kPoolFailure);
  Require(amount <= (attr == ACL_RT_MEM_POOL_ATTR_RELEASE_THRESHOLD ? pool.limit : 0), "the value is too large",
          kPoolFailure);
  Amount(pool, attr) = amount;
  return ACL_SUCCESS;
}

aclError aclrtMemPoolTrimTo(aclrtMemPool memPool, size_t minBytesToKeep) {
  Pool(memPool).Trim(minBytesToKeep);
  return ACL_SUCCESS;
}

aclError aclrtMemPoolMallocAsync(void** ptr, size_t size, aclrtMemPool memPool, aclrtStream stream) {
  RequireGiven(ptr, memPool, stream);
  if (size == 0) return ACL_SUCCESS;
  OwnStream(stream);
  *ptr = Pool(memPool).Allocate(size).pointer();
  return ACL_SUCCESS;
}

aclError aclrtMemPoolFreeAsync(void* ptr, aclrtStream stream) {
  RequireGiven(ptr);
  Require(stream != nullptr, "the stream is null", Status::kInternal);
  FreeLater(OwnStream(stream), ptr);
  return ACL_SUCCESS;
}

}  // namespace fakenpu::model
