// Reserved addresses, physical memory, and sharing it between processes.
#include <cstring>

#include "stubs/rt/memory.h"

namespace fakenpu::model {
namespace {

constexpr size_t kFabricHandleSize = 128;
constexpr uint32_t kMostAdmitted = 65535;

PhysicalHandle& Physical(rtDrvMemHandle handle) { return Get<PhysicalHandle>(handle, Status::kInvalidValue); }

PhysicalProperties PropertiesOf(const rtDrvMemProp_t* given) {
  const rtDrvMemProp_t& prop = Need(given);
  const uint32_t side = prop.side == RT_MEMORY_LOC_HOST_NUMA ? uint32_t{PhysicalProperties::kHostNode} : prop.side;
  Require(side <= PhysicalProperties::kHostNode && prop.pg_type <= PhysicalProperties::kGiant,
          "there is no such side or size of page");
  if (prop.mem_type > PhysicalProperties::kPeerDdr) NotModelled("this type of memory");
  if (side == PhysicalProperties::kDevice) TheMachine().DeviceAt(prop.devid);
  return {static_cast<PhysicalProperties::Side>(side), prop.devid, static_cast<PhysicalProperties::Pages>(prop.pg_type),
          static_cast<PhysicalProperties::Bank>(prop.mem_type)};
}

// The runtime hands the location to the driver as it is, so a device goes by its logic id.
Accessor AccessorAt(const rtMemLocation& location) {
  if (location.type == RT_MEMORY_LOC_DEVICE) {
    int32_t user_id = 0;
    Check(model::rtGetUserDevIdByLogicDevId(static_cast<int32_t>(location.id), &user_id));
    return &TheMachine().DeviceAt(user_id);
  }
  Require(location.type == RT_MEMORY_LOC_HOST || location.type == RT_MEMORY_LOC_HOST_NUMA, "there is no such location");
  return nullptr;
}

void CheckHandleType(const void* shared, rtMemSharedHandleType type) {
  Need(static_cast<const char*>(shared));
  Require(type == RT_MEM_SHARE_HANDLE_TYPE_DEFAULT || type == RT_MEM_SHARE_HANDLE_TYPE_FABRIC,
          "there is no such type of handle");
  Require(type == RT_MEM_SHARE_HANDLE_TYPE_DEFAULT || TheMachine().soc.traits.in_super_pod(),
          "only the chips of a super pod have fabric handles", Status::kNotSupported);
}

// A fabric handle starts with the plain one.
ShareableHandle ReadHandle(const void* shared, rtMemSharedHandleType type) {
  CheckHandleType(shared, type);
  ShareableHandle handle = 0;
  std::memcpy(&handle, shared, sizeof handle);
  return handle;
}

}  // namespace

rtError_t rtReserveMemAddress(void** devPtr, size_t size, size_t alignment, void* devAddr, uint64_t flags) {
  Need(devPtr);
  Require(size != 0, "the size is 0");
  Require(alignment == 0, "the alignment is reserved and must be 0");
  Require((flags & 0xff) <= PhysicalProperties::kGiant, "there is no such size of page");
  *devPtr = Reservation::Create(TheMachine(), size, devAddr).pointer();
  return RT_ERROR_NONE;
}
rtError_t rtsMemReserveAddress(void** virPtr, size_t size, rtMallocPolicy policy, void* expectAddr,
                               rtMallocConfig_t* cfg) {
  Require(expectAddr == nullptr && cfg == nullptr, "the wanted address and the configuration must be null");
  Require(policy == RT_MEM_MALLOC_HUGE_FIRST || policy == RT_MEM_MALLOC_HUGE_ONLY, "the policy must be for huge pages");
  return model::rtReserveMemAddress(virPtr, size, 0, nullptr, PhysicalProperties::kLarge);
}

rtError_t rtReleaseMemAddress(void* devPtr) {
  Require(devPtr != nullptr, "the pointer is null");
  Release(AllocationToFree(TheMachine(), devPtr, ResourceKind::kReservation));
  return RT_ERROR_NONE;
}
rtError_t rtsMemFreeAddress(void** virPtr) { return model::rtReleaseMemAddress(Need(virPtr)); }

rtError_t rtMallocPhysical(rtDrvMemHandle* handle, size_t size, rtDrvMemProp_t* prop, uint64_t flags) {
  const PhysicalProperties properties = PropertiesOf(prop);
  Need(handle);
  Require(size != 0 && flags == 0, "the size is 0, or the flags are not");
  if (properties.side == PhysicalProperties::kHostNode) CurrentContext();
  *handle = PhysicalHandle::Allocate(TheMachine(), size, properties).handle();
  return RT_ERROR_NONE;
}
rtError_t rtsMemMallocPhysical(rtMemHandle* handle, size_t size, rtMallocPolicy policy, rtMallocConfig_t* cfg) {
  Require(cfg == nullptr || cfg->attrs != nullptr, "the attributes are null");
  rtDrvMemProp_t prop{};
  prop.side = PhysicalProperties::kDevice;
  prop.devid = DeviceNamedIn(cfg).user_id;
  const int pages = policy ^ RT_MEM_TYPE_HIGH_BAND_WIDTH;
  Require(pages == RT_MEM_MALLOC_HUGE_ONLY || pages == RT_MEM_MALLOC_NORMAL_ONLY,
          "the policy must be high bandwidth with only huge or only normal pages");
  prop.pg_type = pages == RT_MEM_MALLOC_HUGE_ONLY ? PhysicalProperties::kLarge : PhysicalProperties::kSmall;
  return model::rtMallocPhysical(handle, size, &prop, 0);
}

rtError_t FreePhysicalMemory(rtDrvMemHandle handle) {
  Physical(handle).Free();
  return RT_ERROR_NONE;
}
rtError_t rtsMemFreePhysical(rtMemHandle* handle) { return FreePhysicalMemory(Need(handle)); }

rtError_t rtMemGetAllocationGranularity(rtDrvMemProp_t* prop, rtDrvMemGranularityOptions option, size_t* granularity) {
  Require(option < RT_MEM_ALLOC_GRANULARITY_INVALID, "there is no such option", Status::kNotSupported);
  Need(granularity);
  *granularity = PropertiesOf(prop).granularity();
  return RT_ERROR_NONE;
}
rtError_t rtsMemGetAllocationGranularity(rtDrvMemProp_t* prop, rtDrvMemGranularityOptions option, size_t* granularity) {
  return model::rtMemGetAllocationGranularity(prop, option, granularity);
}

rtError_t rtMemGetAllocationPropertiesFromHandle(rtDrvMemHandle handle, rtDrvMemProp_t* prop) {
  Need(prop);
  const PhysicalMemory& memory = *Physical(handle).memory;
  const PhysicalProperties& properties = memory.properties;
  // The driver's answer is passed on as it is, with the logic id.
  *prop = {properties.side,
           memory.device != nullptr ? memory.device->logic_id : properties.id,
           0,
           properties.pages,
           properties.bank,
           0};
  return RT_ERROR_NONE;
}

rtError_t MapMemory(void* pointer, size_t size, size_t offset, rtDrvMemHandle handle, uint64_t flags, bool accessible) {
  Require(pointer != nullptr && size != 0, "the pointer is null, or the size is 0");
  Require(offset == 0 && flags == 0, "the offset and the flags are reserved and must be 0");
  const PhysicalHandle& physical = Physical(handle);
  Reservation::At(TheMachine(), pointer, Status::kDriver).Map(pointer, size, physical.memory, accessible);
  return RT_ERROR_NONE;
}
rtError_t rtMapMem(void* devPtr, size_t size, size_t offset, rtDrvMemHandle handle, uint64_t flags) {
  return MapMemory(devPtr, size, offset, handle, flags, true);
}
rtError_t rtsMemMap(void* virPtr, size_t size, size_t offset, rtMemHandle handle, uint64_t flags) {
  return model::rtMapMem(virPtr, size, offset, handle, flags);
}

rtError_t rtUnmapMem(void* devPtr) {
  Reservation::Unmap(TheMachine(), devPtr);
  return RT_ERROR_NONE;
}
rtError_t rtsMemUnmap(void* virPtr) { return model::rtUnmapMem(virPtr); }

rtError_t rtMemSetAccess(void* virPtr, size_t size, rtMemAccessDesc* desc, size_t count) {
  Require(virPtr != nullptr && desc != nullptr && count != 0, "the pointer is null, or there is no description");
  Machine& machine = TheMachine();
  std::vector<Accessor> accessors;
  for (size_t index = 0; index < count; ++index) {
    const rtMemAccessFlags flags = desc[index].flags;
    if (flags == RT_MEM_ACCESS_FLAGS_NONE || flags == RT_MEM_ACCESS_FLAGS_READ) {
      if (machine.soc.traits.family == Family::k950) NotModelled("access other than read and write");
      Refuse(Status::kNotSupported, "the driver grants only read and write together");
    }
    Require(flags == RT_MEM_ACCESS_FLAGS_READWRITE, "there is no such access");
    accessors.push_back(AccessorAt(desc[index].location));
  }
  for (const Accessor accessor : accessors) Reservation::At(machine, virPtr).GrantAccess(virPtr, size, accessor);
  return RT_ERROR_NONE;
}

rtError_t rtMemGetAccess(void* virPtr, rtMemLocation* location, uint64_t* flags) {
  Need(flags);
  const Accessor accessor = AccessorAt(Need(location));
  *flags = Reservation::At(TheMachine(), virPtr).HasAccess(virPtr, accessor) ? RT_MEM_ACCESS_FLAGS_READWRITE
                                                                             : RT_MEM_ACCESS_FLAGS_NONE;
  return RT_ERROR_NONE;
}

rtError_t rtMemRetainAllocationHandle(void* virPtr, rtDrvMemHandle* handle) {
  Need(handle);
  Machine& machine = TheMachine();
  *handle = PhysicalHandle::Retain(machine, Reservation::At(machine, virPtr).MemoryAt(virPtr)).handle();
  return RT_ERROR_NONE;
}

rtError_t rtMemExportToShareableHandle(rtDrvMemHandle handle, rtDrvMemHandleType handleType, uint64_t flags,
                                       uint64_t* shareableHandle) {
  Require(flags <= RT_VMM_EXPORT_FLAG_DISABLE_PID_VALIDATION, "there are no such flags");
  Need(shareableHandle);
  Require(handleType == RT_MEM_HANDLE_TYPE_NONE, "the driver has no such type of handle", Status::kNotSupported);
  *shareableHandle = Export(TheMachine(), *Physical(handle).memory, flags != 0);
  return RT_ERROR_NONE;
}
rtError_t rtsMemExportToShareableHandle(rtDrvMemHandle handle, rtDrvMemHandleType handleType, uint64_t flags,
                                        uint64_t* shareableHandle) {
  return model::rtMemExportToShareableHandle(handle, handleType, flags, shareableHandle);
}
rtError_t rtMemExportToShareableHandleV2(rtDrvMemHandle handle, rtMemSharedHandleType handleType, uint64_t flags,
                                         void* shareableHandle) {
  CheckHandleType(shareableHandle, handleType);
  const bool fabric = handleType == RT_MEM_SHARE_HANDLE_TYPE_FABRIC;
  if (fabric) CurrentContext();
  ShareableHandle shared = 0;
  Check(model::rtMemExportToShareableHandle(handle, RT_MEM_HANDLE_TYPE_NONE, flags, &shared));
  if (fabric) std::memset(shareableHandle, 0, kFabricHandleSize);
  std::memcpy(shareableHandle, &shared, sizeof shared);
  return RT_ERROR_NONE;
}

rtError_t rtMemSetPidToShareableHandle(uint64_t shareableHandle, int pid[], uint32_t pidNum) {
  Require(pid != nullptr && pidNum != 0 && pidNum <= kMostAdmitted, "the list of processes is empty or too long");
  Admit(TheMachine(), shareableHandle, pid, pidNum);
  return RT_ERROR_NONE;
}
rtError_t rtsMemSetPidToShareableHandle(uint64_t shareableHandle, int pid[], uint32_t pidNum) {
  return model::rtMemSetPidToShareableHandle(shareableHandle, pid, pidNum);
}
rtError_t rtMemSetPidToShareableHandleV2(const void* shareableHandle, rtMemSharedHandleType handleType, int pid[],
                                         uint32_t pidNum) {
  return model::rtMemSetPidToShareableHandle(ReadHandle(shareableHandle, handleType), pid, pidNum);
}

rtError_t rtMemImportFromShareableHandle(uint64_t shareableHandle, int32_t devId, rtDrvMemHandle* handle) {
  Need(handle);
  Device& device = TheMachine().DeviceAt(devId);
  CurrentContext();
  *handle = Import(device, shareableHandle).handle();
  return RT_ERROR_NONE;
}
rtError_t rtsMemImportFromShareableHandle(uint64_t shareableHandle, int32_t devId, rtDrvMemHandle* handle) {
  return model::rtMemImportFromShareableHandle(shareableHandle, devId, handle);
}
rtError_t rtMemImportFromShareableHandleV2(const void* shareableHandle, rtMemSharedHandleType handleType,
                                           uint64_t flags, int32_t devId, rtDrvMemHandle* handle) {
  Require(flags == 0, "the flags are reserved and must be 0");
  return model::rtMemImportFromShareableHandle(ReadHandle(shareableHandle, handleType), devId, handle);
}

}  // namespace fakenpu::model
