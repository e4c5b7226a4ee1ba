// Reserved addresses, physical memory, and sharing it between processes.
#include <algorithm>

#include "stubs/acl/acl.h"
#include "stubs/rt/memory.h"

namespace fakenpu::model {
namespace {

using Properties = PhysicalProperties;

struct Meaning {
  aclrtMemAttr attr;
  Properties::Pages pages;
  Properties::Bank on_host;
  std::optional<Properties::Bank> on_device;
};

// Where two mean the same, a query answers with the first.
constexpr Meaning kMeanings[] = {
    {ACL_HBM_MEM_NORMAL, Properties::kSmall, Properties::kHbm, Properties::kHbm},
    {ACL_HBM_MEM_HUGE, Properties::kLarge, Properties::kHbm, Properties::kHbm},
    {ACL_HBM_MEM_HUGE1G, Properties::kGiant, Properties::kHbm, Properties::kHbm},
    {ACL_DDR_MEM_P2P_NORMAL, Properties::kSmall, Properties::kPeerDdr, std::nullopt},
    {ACL_MEM_NORMAL, Properties::kSmall, Properties::kDdr, Properties::kHbm},
    {ACL_MEM_HUGE, Properties::kLarge, Properties::kDdr, Properties::kHbm},
    {ACL_MEM_HUGE1G, Properties::kGiant, Properties::kDdr, Properties::kHbm},
    {ACL_MEM_P2P_NORMAL, Properties::kSmall, Properties::kPeerDdr, Properties::kPeerHbm},
    {ACL_MEM_P2P_HUGE, Properties::kLarge, Properties::kPeerDdr, Properties::kPeerHbm},
    {ACL_MEM_P2P_HUGE1G, Properties::kGiant, Properties::kPeerDdr, Properties::kPeerHbm},
    {ACL_DDR_MEM_NORMAL, Properties::kSmall, Properties::kDdr, std::nullopt},
    {ACL_DDR_MEM_HUGE, Properties::kLarge, Properties::kDdr, std::nullopt},
    {ACL_DDR_MEM_P2P_HUGE, Properties::kLarge, Properties::kPeerDdr, std::nullopt},
};

std::optional<uint32_t> BankOf(const Meaning& meaning, uint32_t side) {
  if (side == Properties::kDevice) return meaning.on_device;
  return meaning.on_host;
}

rtDrvMemProp_t Translate(const aclrtPhysicalMemProp& prop) {
  const Meaning* meaning = std::find_if(std::begin(kMeanings), std::end(kMeanings),
                                        [&](const Meaning& one) { return one.attr == prop.memAttr; });
  const std::optional<uint32_t> bank =
      meaning != std::end(kMeanings) ? BankOf(*meaning, prop.location.type) : std::nullopt;
  RequireValid(bank.has_value(), "that location has no such memory");
  return {prop.location.type, prop.location.id, 0, meaning->pages, bank.value_or(0), prop.reserve};
}

aclError Map(void* pointer, size_t size, size_t offset, aclrtDrvMemHandle handle, uint64_t flags, bool accessible) {
  RequireGiven(pointer, handle);
  RequireValid(size != 0 && flags == 0, "the size is 0, or the flags are not");
  return MapMemory(pointer, size, offset, handle, flags, accessible);
}

}  // namespace

aclError aclrtReserveMemAddress(void** virPtr, size_t size, size_t alignment, void* expectPtr, uint64_t flags) {
  RequireGiven(virPtr);
  RequireValid(size != 0 && flags <= 1, "the size is 0, or the flags are above 1");
  return model::rtReserveMemAddress(virPtr, size, alignment, expectPtr, flags);
}
aclError aclrtReserveMemAddressNoUCMemory(void** virPtr, size_t size, size_t alignment, void* expectPtr,
                                          uint64_t flags) {
  return model::aclrtReserveMemAddress(virPtr, size, alignment, expectPtr, flags);
}

aclError aclrtReleaseMemAddress(void* virPtr) {
  RequireGiven(virPtr);
  return model::rtReleaseMemAddress(virPtr);
}

aclError aclrtMallocPhysical(aclrtDrvMemHandle* handle, size_t size, const aclrtPhysicalMemProp* prop, uint64_t flags) {
  RequireGiven(handle, prop);
  RequireValid(size != 0 && flags == 0, "the size is 0, or the flags are not");
  RequireValid(prop->handleType == ACL_MEM_HANDLE_TYPE_NONE && prop->allocationType == ACL_MEM_ALLOCATION_TYPE_PINNED,
               "the handle type must be NONE, and the allocation type PINNED");
  RequireValid(
      prop->location.type != ACL_MEM_LOCATION_TYPE_UNREGISTERED && prop->location.type != ACL_MEM_LOCATION_TYPE_MANAGED,
      "physical memory lies on the host or on a device");
  rtDrvMemProp_t translated = Translate(*prop);
  return model::rtMallocPhysical(handle, size, &translated, flags);
}

aclError aclrtFreePhysical(aclrtDrvMemHandle handle) {
  RequireGiven(handle);
  return FreePhysicalMemory(handle);
}

aclError aclrtMemGetAllocationGranularity(aclrtPhysicalMemProp* prop, aclrtMemGranularityOptions option,
                                          size_t* granularity) {
  RequireGiven(prop, granularity);
  rtDrvMemProp_t translated = Translate(*prop);
  return model::rtMemGetAllocationGranularity(&translated, static_cast<rtDrvMemGranularityOptions>(option),
                                              granularity);
}

aclError aclrtMemGetAllocationPropertiesFromHandle(aclrtDrvMemHandle handle, aclrtPhysicalMemProp* prop) {
  RequireGiven(handle, prop);
  rtDrvMemProp_t found{};
  Check(model::rtMemGetAllocationPropertiesFromHandle(handle, &found));
  const Meaning* meaning = std::find_if(std::begin(kMeanings), std::end(kMeanings), [&](const Meaning& one) {
    return one.pages == found.pg_type && BankOf(one, found.side) == found.mem_type;
  });
  RequireValid(meaning != std::end(kMeanings), "ACL has no name for this type of memory");
  const auto type = found.side == Properties::kHostNode ? ACL_MEM_LOCATION_TYPE_HOST_NUMA
                                                        : static_cast<aclrtMemLocationType>(found.side);
  *prop = {ACL_MEM_HANDLE_TYPE_NONE, ACL_MEM_ALLOCATION_TYPE_PINNED, meaning->attr, {found.devid, type}, found.reserve};
  return ACL_SUCCESS;
}

aclError aclrtMapMem(void* virPtr, size_t size, size_t offset, aclrtDrvMemHandle handle, uint64_t flags) {
  return Map(virPtr, size, offset, handle, flags, true);
}
aclError aclrtMemMapNoAccess(void* virPtr, size_t size, size_t offset, aclrtDrvMemHandle handle, uint64_t flags) {
  return Map(virPtr, size, offset, handle, flags, false);
}

aclError aclrtUnmapMem(void* virPtr) {
  RequireGiven(virPtr);
  return model::rtUnmapMem(virPtr);
}

aclError aclrtMemSetAccess(void* virPtr, size_t size, aclrtMemAccessDesc* desc, size_t count) {
  return model::rtMemSetAccess(virPtr, size, reinterpret_cast<rtMemAccessDesc*>(desc), count);
}

aclError aclrtMemGetAccess(void* virPtr, aclrtMemLocation* location, uint64_t* flag) {
  RequireGiven(virPtr, location, flag);
  return model::rtMemGetAccess(virPtr, reinterpret_cast<rtMemLocation*>(location), flag);
}

aclError aclrtMemRetainAllocationHandle(void* virPtr, aclrtDrvMemHandle* handle) {
  RequireGiven(virPtr, handle);
  return model::rtMemRetainAllocationHandle(virPtr, handle);
}

aclError aclrtMemExportToShareableHandle(aclrtDrvMemHandle handle, aclrtMemHandleType handleType, uint64_t flags,
                                         uint64_t* shareableHandle) {
  RequireGiven(handle, shareableHandle);
  RequireValid(handleType == ACL_MEM_HANDLE_TYPE_NONE, "the handle type must be NONE");
  return model::rtMemExportToShareableHandle(handle, RT_MEM_HANDLE_TYPE_NONE, flags, shareableHandle);
}

aclError aclrtMemExportToShareableHandleV2(aclrtDrvMemHandle handle, uint64_t flags, aclrtMemSharedHandleType shareType,
                                           void* shareableHandle) {
  RequireGiven(handle, shareableHandle);
  return model::rtMemExportToShareableHandleV2(handle, static_cast<rtMemSharedHandleType>(shareType), flags,
                                               shareableHandle);
}

aclError aclrtMemSetPidToShareableHandle(uint64_t shareableHandle, int32_t* pid, size_t pidNum) {
  return model::aclrtMemSetPidToShareableHandleV2(&shareableHandle, ACL_MEM_SHARE_HANDLE_TYPE_DEFAULT, pid, pidNum);
}

aclError aclrtMemSetPidToShareableHandleV2(void* shareableHandle, aclrtMemSharedHandleType shareType, int32_t* pid,
                                           size_t pidNum) {
  RequireGiven(shareableHandle, pid);
  RequireValid(pidNum != 0, "the list of processes is empty");
  return model::rtMemSetPidToShareableHandleV2(shareableHandle, static_cast<rtMemSharedHandleType>(shareType), pid,
                                               pidNum);
}

aclError aclrtMemImportFromShareableHandle(uint64_t shareableHandle, int32_t deviceId, aclrtDrvMemHandle* handle) {
  RequireGiven(handle);
  return model::rtMemImportFromShareableHandle(shareableHandle, deviceId, handle);
}

aclError aclrtMemImportFromShareableHandleV2(void* shareableHandle, aclrtMemSharedHandleType shareType, uint64_t flags,
                                             aclrtDrvMemHandle* handle) {
  RequireGiven(shareableHandle, handle);
  RequireValid(flags == 0, "the flags are reserved and must be 0");
  return model::rtMemImportFromShareableHandleV2(shareableHandle, static_cast<rtMemSharedHandleType>(shareType), flags,
                                                 static_cast<int32_t>(CurrentDevice().user_id), handle);
}

}  // namespace fakenpu::model
