// Allocating, freeing, copying and filling.

#include "stubs/acl/acl.h"
#include "stubs/device/transfer.h"

namespace fakenpu::model {
namespace {

constexpr size_t kAlignment = 32;

aclError Allocate(void** pointer, size_t size, size_t padding) {
  RequireGiven(pointer);
  RequireValid(size != 0, "the size is 0");
  RequireValid(size + kAlignment + padding > size, "the size is too large");
  return AllocateDeviceMemory(pointer, size, size + padding);
}

size_t PaddingFor(aclrtMemMallocPolicy policy) {
  const bool giant_pages = policy == ACL_MEM_MALLOC_HUGE1G_ONLY || policy == ACL_MEM_MALLOC_HUGE1G_ONLY_P2P;
  return giant_pages ? 0 : TheMachine().soc.traits.malloc_padding;
}

rtMemcpyKind_t CopyKind(const void* to, const void* from, aclrtMemcpyKind kind) {
  RequireGiven(to, from);
  RequireValid(LegacyCopyKind(kind) != RT_MEMCPY_RESERVED, "there is no such kind of copy");
  return LegacyCopyKind(kind);
}

rtMemcpyKind_t Copy2dKind(const void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                          aclrtMemcpyKind kind) {
  RequireValid(width <= to_pitch && width <= from_pitch, "the width is above a pitch");
  RequireValid(kind != ACL_MEMCPY_HOST_TO_HOST && kind != ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE,
               "a 2D copy cannot be of this kind");
  return CopyKind(to, from, kind);
}

// Returns the size in bytes.
size_t CheckWordFill(const void* pointer, size_t room, size_t words) {
  RequireGiven(pointer);
  RequireValid(reinterpret_cast<uintptr_t>(pointer) % sizeof(uint32_t) == 0, "the pointer is not aligned to 4 bytes");
  RequireValid(words <= room / sizeof(uint32_t), "the count is above the destination's size");
  LockModel();
  RequireValid(LocationOf(pointer) != Location::kPageable, "the memory is neither the device's nor pinned");
  return words * sizeof(uint32_t);
}

}  // namespace

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
  return Allocate(devPtr, size, PaddingFor(policy));
}
aclError aclrtMallocCached(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
  return Allocate(devPtr, size, PaddingFor(policy));
}
aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return Allocate(devPtr, size, 0);
}

aclError aclrtMallocWithCfg(void** devPtr, size_t size, aclrtMemMallocPolicy policy, aclrtMallocConfig* cfg) {
  RequireGiven(devPtr);
  RequireValid(size != 0, "the size is 0");
  RequireValid(cfg == nullptr || cfg->numAttrs == 0 || cfg->attrs != nullptr, "the attributes are null");
  return model::rtsMalloc(devPtr, size, static_cast<rtMallocPolicy>(policy), RT_MEM_ADVISE_NONE,
                          reinterpret_cast<rtMallocConfig_t*>(cfg));
}

aclError aclrtMallocForTaskScheduler(void** devPtr, size_t size, aclrtMemMallocPolicy policy, aclrtMallocConfig* cfg) {
  return model::aclrtMallocWithCfg(devPtr, size, policy, cfg);
}

aclError aclrtMemAllocManaged(void** ptr, uint64_t size, uint32_t flag) {
  RequireGiven(ptr);
  RequireValid(flag == ACL_RT_MEM_ATTACH_GLOBAL, "the flag must be ACL_RT_MEM_ATTACH_GLOBAL");
  return model::rtMemAllocManaged(ptr, size, RT_MEMORY_ATTACH_GLOBAL, 0);
}

aclError aclrtMemFlush(void* devPtr, size_t size) {
  RequireGiven(devPtr);
  RequireValid(size != 0, "the size is 0");
  return model::rtFlushCache(devPtr, size);
}
aclError aclrtMemInvalidate(void* devPtr, size_t size) { return model::aclrtMemFlush(devPtr, size); }

aclError aclrtFree(void* devPtr) {
  RequireGiven(devPtr);
  return model::rtFree(devPtr);
}

aclError aclrtFreeWithDevSync(void* devPtr) {
  RequireGiven(devPtr);
  return model::rtFreeWithDevSync(devPtr);
}

aclError aclrtMallocHost(void** hostPtr, size_t size) {
  RequireGiven(hostPtr);
  RequireValid(size != 0, "the size is 0");
  return model::rtMallocHost(hostPtr, size, 0);
}
aclError aclrtMallocHostWithCfg(void** ptr, uint64_t size, aclrtMallocConfig* /*cfg*/) {
  return model::aclrtMallocHost(ptr, size);
}

aclError aclrtFreeHost(void* hostPtr) {
  RequireGiven(hostPtr);
  return model::rtFreeHost(hostPtr);
}

aclError aclrtFreeHostWithDevSync(void* hostPtr) {
  RequireGiven(hostPtr);
  return model::rtFreeHostWithDevSync(hostPtr);
}

aclError aclrtGetMemInfo(aclrtMemAttr attr, size_t* free, size_t* total) {
  RequireGiven(free, total);
  return model::rtMemGetInfoEx(static_cast<rtMemInfoType_t>(attr), free, total);
}

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind) {
  return count == 0 ? ACL_SUCCESS : model::rtMemcpy(dst, destMax, src, count, CopyKind(dst, src, kind));
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
  return count == 0 ? ACL_SUCCESS : model::rtMemcpyAsync(dst, destMax, src, count, CopyKind(dst, src, kind), stream);
}

aclError aclrtMemcpyAsyncWithCondition(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                                       aclrtStream stream) {
  return model::aclrtMemcpyAsync(dst, destMax, src, count, kind, stream);
}

aclError aclrtMemcpyAsyncWithOffset(void** dst, size_t destMax, size_t dstDataOffset, const void** src, size_t count,
                                    size_t srcDataOffset, aclrtMemcpyKind kind, aclrtStream stream) {
  return model::rtMemcpyAsyncWithOffset(dst, destMax, dstDataOffset, src, count, srcDataOffset,
                                        static_cast<rtMemcpyKind>(kind), stream);
}

aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
  if (width == 0 || height == 0) return ACL_SUCCESS;
  return model::rtMemcpy2d(dst, dpitch, src, spitch, width, height, Copy2dKind(dst, dpitch, src, spitch, width, kind));
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                            aclrtMemcpyKind kind, aclrtStream stream) {
  if (width == 0 || height == 0) return ACL_SUCCESS;
  return model::rtMemcpy2dAsync(dst, dpitch, src, spitch, width, height,
                                Copy2dKind(dst, dpitch, src, spitch, width, kind), stream);
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
  if (count != 0) RequireGiven(devPtr);
  return model::rtMemset(devPtr, maxCount, value, count);
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
  if (count != 0) RequireGiven(devPtr);
  return model::rtMemsetAsync(devPtr, maxCount, value, count, stream);
}

aclError aclrtMemsetD32(void* ptr, size_t memSize, uint32_t value, size_t N) {
  if (N == 0) return ACL_SUCCESS;
  const size_t size = CheckWordFill(ptr, memSize, N);
  FillWordsNow(CurrentDevice().machine, ptr, size, value);
  return ACL_SUCCESS;
}

aclError aclrtMemsetD32Async(void* ptr, size_t memSize, uint32_t value, size_t N, aclrtStream stream) {
  if (N == 0) return ACL_SUCCESS;
  const size_t size = CheckWordFill(ptr, memSize, N);
  FillWordsLater(OwnStream(stream), ptr, size, value);
  return ACL_SUCCESS;
}

}  // namespace fakenpu::model
