// What a device is, how it is, and how it reaches others.
#include "stubs/acl/acl.h"

namespace fakenpu::model {
namespace {

uint32_t PhysicalIdOfPeer(int32_t device, int32_t peer) {
  RequireValid(device != peer, "a device is not its own peer");
  return TheMachine().DeviceAt(peer).physical_id;
}

int32_t CurrentId() { return static_cast<int32_t>(CurrentDevice().user_id); }

}  // namespace

aclError aclrtGetDeviceInfo(uint32_t deviceId, aclrtDevAttr attr, int64_t* value) {
  RequireGiven(value);
  return model::rtsDeviceGetInfo(deviceId, static_cast<rtDevAttr>(attr), value);
}

aclError aclrtGetDeviceCapability(int32_t deviceId, aclrtDevFeatureType devFeatureType, int32_t* value) {
  RequireGiven(value);
  return model::rtsDeviceGetCapability(deviceId, devFeatureType, value);
}

aclError aclrtCheckArchCompatibility(const char* socVersion, int32_t* canCompatible) {
  return model::rtCheckArchCompatibility(socVersion, canCompatible);
}

aclError aclrtDeviceGetUuid(int32_t deviceId, aclrtUuid* uuid) {
  RequireGiven(uuid);
  return model::rtGetDeviceUuid(deviceId, reinterpret_cast<rtUuid_t*>(uuid));
}

aclError aclrtDeviceGetBareTgid(int32_t* pid) {
  RequireGiven(pid);
  return model::rtDeviceGetBareTgid(reinterpret_cast<uint32_t*>(pid));
}

aclError aclrtDeviceGetStreamPriorityRange(int32_t* leastPriority, int32_t* greatestPriority) {
  return model::rtDeviceGetStreamPriorityRange(leastPriority, greatestPriority);
}

aclError aclrtQueryDeviceStatus(int32_t deviceId, aclrtDeviceStatus* deviceStatus) {
  RequireGiven(deviceStatus);
  return model::rtDeviceStatusQuery(deviceId, reinterpret_cast<rtDeviceStatus*>(deviceStatus));
}

aclError aclrtGetDevicesTopo(uint32_t deviceId, uint32_t otherDeviceId, uint64_t* value) {
  RequireGiven(value);
  return model::rtsGetPairDevicesInfo(deviceId, otherDeviceId, RT_DEVS_INFO_TYPE_TOPOLOGY, value);
}

aclError aclrtGetLogicDevIdByUserDevId(int32_t userDevid, int32_t* logicDevId) {
  RequireGiven(logicDevId);
  return model::rtsGetLogicDevIdByUserDevId(userDevid, logicDevId);
}

aclError aclrtGetUserDevIdByLogicDevId(int32_t logicDevId, int32_t* userDevid) {
  RequireGiven(userDevid);
  return model::rtsGetUserDevIdByLogicDevId(logicDevId, userDevid);
}

aclError aclrtGetUserDevIdByPhyDevId(int32_t phyDevId, int32_t* userDevId) {
  RequireGiven(userDevId);
  return model::rtsGetLogicDevIdByPhyDevId(phyDevId, userDevId);
}

aclError aclrtGetPhyDevIdByUserDevId(int32_t userDevId, int32_t* phyDevId) {
  RequireGiven(phyDevId);
  return model::rtsGetPhyDevIdByLogicDevId(userDevId, phyDevId);
}

aclError aclrtGetLogicDevIdByPhyDevId(int32_t phyDevId, int32_t* logicDevId) {
  return model::aclrtGetUserDevIdByPhyDevId(phyDevId, logicDevId);
}

aclError aclrtGetPhyDevIdByLogicDevId(int32_t logicDevId, int32_t* phyDevId) {
  return model::aclrtGetPhyDevIdByUserDevId(logicDevId, phyDevId);
}

aclError aclrtDeviceCanAccessPeer(int32_t* canAccessPeer, int32_t deviceId, int32_t peerDeviceId) {
  return model::rtDeviceCanAccessPeer(canAccessPeer, deviceId, PhysicalIdOfPeer(deviceId, peerDeviceId));
}

aclError aclrtDeviceDisablePeerAccess(int32_t peerDeviceId) {
  return model::rtDisableP2P(CurrentId(), PhysicalIdOfPeer(CurrentId(), peerDeviceId));
}

aclError aclrtDeviceEnablePeerAccess(int32_t peerDeviceId, uint32_t flags) {
  if (flags != 0) return ACL_ERROR_FEATURE_UNSUPPORTED;
  return model::rtEnableP2P(CurrentId(), PhysicalIdOfPeer(CurrentId(), peerDeviceId), flags);
}

aclError aclrtDevicePeerAccessStatus(int32_t deviceId, int32_t peerDeviceId, int32_t* status) {
  RequireGiven(status);
  // Unlike its siblings, it passes the peer's id on as a physical one.
  return model::rtGetP2PStatus(deviceId, peerDeviceId, reinterpret_cast<uint32_t*>(status));
}

aclError aclGetDeviceCapability(uint32_t deviceId, aclDeviceInfo deviceInfo, int64_t* value) {
  constexpr rtDevAttr kAttributes[] = {RT_DEV_ATTR_AICORE_CORE_NUM, RT_DEV_ATTR_VECTOR_CORE_NUM,
                                       RT_DEV_ATTR_L2_CACHE_SIZE};
  RequireGiven(value);
  int32_t count = 0;
  Check(model::rtGetDeviceCount(&count));
  RequireValid(deviceId < static_cast<uint32_t>(count), "there is no such device");
  RequireValid(static_cast<uint32_t>(deviceInfo) < std::size(kAttributes), "there is no such information");
  return model::rtsDeviceGetInfo(deviceId, kAttributes[deviceInfo], value);
}

aclError aclrtGetDeviceUtilizationRate(int32_t deviceId, aclrtUtilizationInfo* utilizationInfo) {
  constexpr int32_t kUnknown = -1;
  RequireGiven(utilizationInfo);
  RequireValid(utilizationInfo->utilizationExtend == nullptr, "utilizationExtend is reserved and must be null");
  uint8_t used = 0;
  const bool known = TheMachine().ids.LogicOfUser(deviceId) &&
                     model::rtsGetDeviceUtilizations(deviceId, RT_UTIL_TYPE_AICORE, &used) == RT_ERROR_NONE;
  const int32_t rate = known ? used : kUnknown;
  *utilizationInfo = {rate, rate, rate, kUnknown, nullptr};
  return ACL_SUCCESS;
}

aclError aclrtGetErrorVerbose(int32_t deviceId, aclrtErrorInfo* errorInfo) {
  RequireGiven(errorInfo);
  rtErrorInfo found{};
  Check(model::rtsGetErrorVerbose(deviceId, &found));
  *errorInfo = {};
  errorInfo->errorType = static_cast<aclrtErrorType>(found.errorType);
  return ACL_SUCCESS;
}

}  // namespace fakenpu::model
