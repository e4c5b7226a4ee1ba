// The driver's virtual memory. The runtime passes most of its own calls straight down, so their handlers serve here
// too, with logic ids for user ids and the driver's codes for the runtime's.
#include <cstring>

#include "stubs/rt/memory.h"

namespace fakenpu::model {
namespace {

// What a MemShareHandle holds. The runtime's fabric handle starts alike.
struct ShareInfo {
  ShareableHandle handle;
  drv_mem_handle_type type;
};

// `failure` stands for what the runtime calls an internal error of the driver.
template <typename Body>
drvError_t AsDriver(const Body& body, drvError_t failure = DRV_ERROR_INVALID_VALUE) {
  try {
    Check(body());
    return DRV_ERROR_NONE;
  } catch (const Refusal& refusal) {
    if (refusal.status == DRV_ERROR_NOT_SUPPORT) throw;  // From NotModelled.
    switch (static_cast<Status>(refusal.status)) {
      case Status::kInvalidValue:
        return DRV_ERROR_INVALID_VALUE;
      case Status::kInvalidDevice:
        return DRV_ERROR_INVALID_DEVICE;
      case Status::kOutOfMemory:
        return DRV_ERROR_OUT_OF_MEMORY;
      case Status::kNotSupported:
        return DRV_ERROR_NOT_SUPPORT;
      case Status::kDriver:
        return failure;
      default:
        return DRV_ERROR_INNER_ERR;
    }
  }
}

uint32_t UserId(uint32_t logic_id) {
  const DeviceIds& ids = TheMachine().ids;
  Require(logic_id < ids.present(), "there is no such device", Status::kInvalidDevice);
  const std::optional<uint32_t> user_id = ids.UserOfLogic(logic_id);
  if (!user_id) NotModelled("a device that is hidden from the runtime");
  return *user_id;
}

rtDrvMemProp_t ForRuntime(const drv_mem_prop* given) {
  const drv_mem_prop& prop = Need(given);
  Require(prop.side < MEM_MAX_SIDE && prop.mem_type < MEM_MAX_TYPE && prop.reserve == 0, "a property is out of range");
  const uint32_t id = prop.side == MEM_DEV_SIDE ? UserId(prop.devid) : prop.devid;
  return {prop.side, id, prop.module_id, prop.pg_type, prop.mem_type, 0};
}

ShareInfo Read(const MemShareHandle* shared, drv_mem_handle_type type) {
  ShareInfo info{};
  std::memcpy(&info, &Need(shared), sizeof info);
  Require(info.type == type && type < MEM_HANDLE_TYPE_MAX, "the handle is of another type");
  return info;
}

rtDrvMemHandle* ForRuntime(drv_mem_handle_t** handle) { return reinterpret_cast<rtDrvMemHandle*>(handle); }

// Unlike the runtime, the driver wants no context.
rtError_t ImportOn(uint32_t logic_id, ShareableHandle shared, drv_mem_handle_t** handle) {
  Need(handle);
  *ForRuntime(handle) = Import(TheMachine().DeviceAt(UserId(logic_id)), shared).handle();
  return RT_ERROR_NONE;
}

}  // namespace

drvError_t halMemAddressReserve(void** ptr, size_t size, size_t alignment, void* addr, uint64_t flag) {
  if ((flag & (MEM_RSV_TYPE_DEVICE_SHARE | MEM_RSV_TYPE_REMOTE_MAP)) != 0) {
    if (addr == nullptr) return DRV_ERROR_NOT_SUPPORT;
    NotModelled("addresses that are shared with the device's own processes or mapped remotely");
  }
  return AsDriver([&] { return model::rtReserveMemAddress(ptr, size, alignment, addr, flag); });
}

drvError_t halMemAddressFree(void* ptr) {
  return AsDriver([&] { return model::rtReleaseMemAddress(ptr); });
}

drvError_t halMemCreate(drv_mem_handle_t** handle, size_t size, const drv_mem_prop* prop, uint64_t flag) {
  return AsDriver([&] {
    rtDrvMemProp_t properties = ForRuntime(prop);
    Require(prop->side != MEM_HOST_SIDE || prop->devid == 0, "the host's id is 0", Status::kNotSupported);
    return model::rtMallocPhysical(ForRuntime(handle), size, &properties, flag);
  });
}

drvError_t halMemRelease(drv_mem_handle_t* handle) {
  return AsDriver([&] { return FreePhysicalMemory(handle); });
}

drvError_t halMemRetainAllocationHandle(drv_mem_handle_t** handle, void* ptr) {
  return AsDriver([&] { return model::rtMemRetainAllocationHandle(ptr, ForRuntime(handle)); });
}

drvError_t halMemGetAllocationGranularity(const drv_mem_prop* prop, drv_mem_granularity_options option,
                                          size_t* granularity) {
  if (option >= MEM_ALLOC_GRANULARITY_INVALID) return DRV_ERROR_NOT_SUPPORT;
  return AsDriver([&] {
    rtDrvMemProp_t properties = ForRuntime(prop);
    return model::rtMemGetAllocationGranularity(&properties, static_cast<rtDrvMemGranularityOptions>(option),
                                                granularity);
  });
}

drvError_t halMemMap(void* ptr, size_t size, size_t offset, drv_mem_handle_t* handle, uint64_t flag) {
  return AsDriver([&] { return model::rtMapMem(ptr, size, offset, handle, flag); });
}

drvError_t halMemUnmap(void* ptr) {
  return AsDriver([&] { return model::rtUnmapMem(ptr); }, DRV_ERROR_PARA_ERROR);
}

drvError_t halMemExportToShareableHandle(drv_mem_handle_t* handle, drv_mem_handle_type handle_type, uint64_t flags,
                                         uint64_t* shareable_handle) {
  if (handle_type != MEM_HANDLE_TYPE_NONE) return DRV_ERROR_NOT_SUPPORT;
  if (flags != 0) NotModelled("flags other than 0");
  return AsDriver(
      [&] { return model::rtMemExportToShareableHandle(handle, RT_MEM_HANDLE_TYPE_NONE, 0, shareable_handle); });
}

drvError_t halMemExportToShareableHandleV2(drv_mem_handle_t* handle, drv_mem_handle_type handle_type, uint64_t flags,
                                           MemShareHandle* share_handle) {
  if (share_handle == nullptr) return DRV_ERROR_INVALID_VALUE;
  if (handle_type >= MEM_HANDLE_TYPE_MAX || flags != 0) return DRV_ERROR_NOT_SUPPORT;
  if (handle_type == MEM_HANDLE_TYPE_POSIX) NotModelled("handles of the POSIX type");
  ShareInfo info{0, handle_type};
  const drvError_t status = model::halMemExportToShareableHandle(handle, MEM_HANDLE_TYPE_NONE, 0, &info.handle);
  if (status != DRV_ERROR_NONE) return status;
  *share_handle = {};
  std::memcpy(share_handle, &info, offsetof(ShareInfo, type) + sizeof info.type);
  return DRV_ERROR_NONE;
}

drvError_t halMemTransShareableHandle(drv_mem_handle_type handle_type, MemShareHandle* share_handle,
                                      uint32_t* server_id, uint64_t* shareable_handle) {
  return AsDriver([&] {
    Need(server_id);
    Need(shareable_handle) = Read(share_handle, handle_type).handle;
    *server_id = 0;  // A machine is one server.
    return RT_ERROR_NONE;
  });
}

drvError_t halMemSetPidToShareableHandle(uint64_t shareable_handle, int pid[], uint32_t pid_num) {
  return AsDriver([&] { return model::rtMemSetPidToShareableHandle(shareable_handle, pid, pid_num); });
}

drvError_t halMemShareHandleSetAttribute(uint64_t shareable_handle, ShareHandleAttrType type, ShareHandleAttr attr) {
  if (type != SHR_HANDLE_ATTR_NO_WLIST_IN_SERVER) return DRV_ERROR_NOT_SUPPORT;
  if (attr.enableFlag > SHR_HANDLE_NO_WLIST_ENABLE) return DRV_ERROR_PARA_ERROR;
  if (attr.enableFlag == SHR_HANDLE_WLIST_ENABLE) NotModelled("turning the list of processes on again");
  return AsDriver([&] {
    AdmitAll(TheMachine(), shareable_handle);
    return RT_ERROR_NONE;
  });
}

drvError_t halMemImportFromShareableHandle(uint64_t shareable_handle, uint32_t devid, drv_mem_handle_t** handle) {
  return AsDriver([&] { return ImportOn(devid, shareable_handle, handle); });
}

drvError_t halMemImportFromShareableHandleV2(drv_mem_handle_type handle_type, MemShareHandle* share_handle,
                                             uint32_t devid, drv_mem_handle_t** handle) {
  return AsDriver([&] { return ImportOn(devid, Read(share_handle, handle_type).handle, handle); });
}

}  // namespace fakenpu::model
