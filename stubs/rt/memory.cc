// Allocating and freeing device and pinned memory.
#include "stubs/rt/memory.h"

namespace fakenpu::model {

rtError_t AllocateDeviceMemory(void** pointer, size_t size, size_t padded) {
  Need(pointer);
  Device& device = CurrentDevice();
  Require(size != 0, "the size is 0");
  *pointer = AllocateOnDevice(device, size, padded).pointer();
  return RT_ERROR_NONE;
}

Device& DeviceNamedIn(const rtMallocConfig_t* config) {
  Device* device = &CurrentDevice();
  for (size_t index = 0; config != nullptr && config->attrs != nullptr && index < config->numAttrs; ++index) {
    if (config->attrs[index].attr == RT_MEM_MALLOC_ATTR_DEVICE_ID)
      device = &TheMachine().DeviceAt(config->attrs[index].value.deviceId);
  }
  device->RequireWorking();
  return *device;
}

rtError_t rtMalloc(void** devPtr, uint64_t size, rtMemType_t /*type*/, uint16_t /*moduleId*/) {
  return AllocateDeviceMemory(devPtr, size, size);
}
rtError_t rtMallocCached(void** devPtr, uint64_t size, rtMemType_t /*type*/, uint16_t /*moduleId*/) {
  return AllocateDeviceMemory(devPtr, size, size);
}
rtError_t rtsMalloc(void** devPtr, uint64_t size, rtMallocPolicy /*policy*/, rtMallocAdvise /*advise*/,
                    rtMallocConfig_t* cfg) {
  Need(devPtr);
  Require(size != 0, "the size is 0");
  *devPtr = AllocateOnDevice(DeviceNamedIn(cfg), size, size).pointer();
  return RT_ERROR_NONE;
}

rtError_t rtMemAlloc(void** devPtr, uint64_t size, rtMallocPolicy policy, rtMallocAdvise advise,
                     rtMallocConfig_t* cfg) {
  return model::rtsMalloc(devPtr, size, policy, advise, cfg);
}

rtError_t rtMemAllocManaged(void** ptr, uint64_t size, uint32_t /*flag*/, uint16_t /*moduleId*/) {
  Need(ptr);
  Require(size != 0, "the size is 0");
  *ptr = AllocateManaged(CurrentDevice(), size).pointer();
  return RT_ERROR_NONE;
}
rtError_t rtMemFreeManaged(void* ptr) { return model::rtFree(ptr); }

// On a host, the real ones too only check their arguments.
rtError_t rtFlushCache(void* base, size_t /*len*/) {
  Require(base != nullptr, "the pointer is null");
  CurrentContext();
  return RT_ERROR_NONE;
}
rtError_t rtInvalidCache(void* base, size_t len) { return model::rtFlushCache(base, len); }
rtError_t rtsMemFlushCache(void* base, size_t len) { return model::rtFlushCache(base, len); }
rtError_t rtsMemInvalidCache(void* base, size_t len) { return model::rtFlushCache(base, len); }

rtError_t rtFree(void* devPtr) {
  Require(devPtr != nullptr, "the pointer is null");
  // The driver frees pinned memory by the same call.
  Release(AllocationToFree(TheMachine(), devPtr, ResourceKind::kDeviceMemory, ResourceKind::kPinnedMemory));
  return RT_ERROR_NONE;
}
rtError_t rtsFree(void* devPtr) { return model::rtFree(devPtr); }
rtError_t rtFreeWithDevSync(void* devPtr) {
  Check(model::rtDeviceSynchronize());
  return model::rtFree(devPtr);
}

rtError_t rtMallocHost(void** hostPtr, uint64_t size, uint16_t /*moduleId*/) {
  Need(hostPtr);
  Require(size != 0, "the size is 0");
  *hostPtr = AllocatePinned(CurrentDevice().machine, size).pointer();
  return RT_ERROR_NONE;
}
rtError_t rtsMallocHost(void** hostPtr, uint64_t size, const rtMallocConfig_t* /*cfg*/) {
  return model::rtMallocHost(hostPtr, size, 0);
}

rtError_t rtFreeHost(void* hostPtr) {
  Require(hostPtr != nullptr, "the pointer is null");
  Release(AllocationToFree(TheMachine(), hostPtr, ResourceKind::kPinnedMemory));
  return RT_ERROR_NONE;
}
rtError_t rtsFreeHost(void* hostPtr) { return model::rtFreeHost(hostPtr); }
rtError_t rtFreeHostWithDevSync(void* hostPtr) {
  Check(model::rtDeviceSynchronize());
  return model::rtFreeHost(hostPtr);
}

rtError_t rtMemGetInfoEx(rtMemInfoType_t memInfoType, size_t* freeSize, size_t* totalSize) {
  Require(freeSize != nullptr && totalSize != nullptr, "a pointer argument is null");
  if (static_cast<uint32_t>(memInfoType) > RT_MEMORYINFO_P2P_HUGE1G) return ACL_ERROR_RT_INVALID_MEMORY_TYPE;
  // The device has one pool, from which pages of every size come.
  const Capacity& memory = CurrentDevice().memory;
  *freeSize = memory.Free();
  *totalSize = memory.total();
  return RT_ERROR_NONE;
}
rtError_t rtMemGetInfo(size_t* freeSize, size_t* totalSize) {
  return model::rtMemGetInfoEx(RT_MEMORYINFO_HBM, freeSize, totalSize);
}
rtError_t rtsMemGetInfo(rtMemInfoType memInfoType, size_t* freeSize, size_t* totalSize) {
  return model::rtMemGetInfoEx(static_cast<rtMemInfoType_t>(memInfoType), freeSize, totalSize);
}

}  // namespace fakenpu::model
