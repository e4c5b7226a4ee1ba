// What a pointer points to, and registering host memory.
#include "stubs/device/host_registration.h"
#include "stubs/rt/memory.h"

namespace fakenpu::model {

Allocation::Piece PieceAround(const void* pointer) {
  const Allocation* allocation = AllocationAt(pointer);
  Require(allocation != nullptr, "the pointer lies in no allocation");
  return allocation->PieceAt(reinterpret_cast<uintptr_t>(pointer) - allocation->base);
}

rtError_t rtsPointerGetAttributes(const void* ptr, rtPtrAttributes_t* attributes) {
  Require(ptr != nullptr && attributes != nullptr, "a pointer argument is null");
  const Allocation* allocation = AllocationAt(ptr);
  if (allocation == nullptr && LocationOf(ptr) == Location::kPageable) {
    *attributes = {{0, RT_MEMORY_LOC_UNREGISTERED}, kSmallPage, {}};
    return RT_ERROR_NONE;
  }
  const Allocation::Piece piece = PieceAround(ptr);
  const bool on_device = piece.location == Location::kDevice;
  const rtMemLocationType type = allocation->managed ? RT_MEMORY_LOC_MANAGED
                                 : on_device         ? RT_MEMORY_LOC_DEVICE
                                                     : RT_MEMORY_LOC_HOST;
  *attributes = {{on_device && piece.device != nullptr ? piece.device->user_id : 0, type},
                 static_cast<uint32_t>(piece.page_size),
                 {}};
  return RT_ERROR_NONE;
}

rtError_t rtPointerGetAttributes(rtPointerAttributes_t* attributes, const void* ptr) {
  Need(attributes);
  rtPtrAttributes_t found{};
  Check(model::rtsPointerGetAttributes(ptr, &found));
  const rtMemLocationType type = found.location.type;
  const Allocation* allocation = AllocationAt(ptr);
  rtMemoryType_t memory = allocation == nullptr || allocation->kind() == ResourceKind::kRegisteredMemory
                              ? RT_MEMORY_TYPE_USER
                              : RT_MEMORY_TYPE_HOST;
  if (type == RT_MEMORY_LOC_DEVICE) memory = RT_MEMORY_TYPE_DEVICE;
  if (type == RT_MEMORY_LOC_MANAGED) memory = RT_MEMORY_TYPE_SVM;
  *attributes = {memory, type, found.location.id, found.pageSize};
  return RT_ERROR_NONE;
}

rtError_t rtsHostRegister(void* ptr, uint64_t size, rtHostRegisterType type, void** devPtr) {
  Require(ptr != nullptr && size != 0, "the pointer is null, or the size is 0");
  if ((type & ~(RT_HOST_REGISTER_IOMEMORY | RT_HOST_REGISTER_READONLY)) != 0) return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
  Need(devPtr);
  *devPtr = RegisterHostMemory(CurrentDevice(), ptr, size, {true, (type & RT_HOST_REGISTER_READONLY) != 0, false});
  return RT_ERROR_NONE;
}

rtError_t rtHostRegisterV2(void* ptr, uint64_t size, uint32_t flag) {
  constexpr uint32_t kMapping =
      RT_MEM_HOST_REGISTER_MAPPED | RT_MEM_HOST_REGISTER_IOMEMORY | RT_MEM_HOST_REGISTER_READONLY;
  Require(ptr != nullptr && size != 0, "the pointer is null, or the size is 0");
  Require(flag != 0 && (flag & ~(kMapping | RT_MEM_HOST_REGISTER_PINNED)) == 0, "there are no such flags");
  RegisterHostMemory(CurrentDevice(), ptr, size,
                     {(flag & kMapping) != 0, (flag & RT_MEM_HOST_REGISTER_READONLY) != 0, true});
  return RT_ERROR_NONE;
}

rtError_t rtHostGetDevicePointer(void* pHost, void** pDevice, uint32_t flag) {
  Require(pHost != nullptr && pDevice != nullptr, "a pointer argument is null");
  Require(flag == 0, "the flag is reserved and must be 0");
  *pDevice = DeviceAddressOf(CurrentDevice(), pHost);
  return RT_ERROR_NONE;
}

rtError_t rtsHostUnregister(void* ptr) {
  Require(ptr != nullptr, "the pointer is null");
  UnregisterHostMemory(CurrentDevice(), ptr);
  return RT_ERROR_NONE;
}

}  // namespace fakenpu::model
