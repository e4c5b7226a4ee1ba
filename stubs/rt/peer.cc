// Device ids, and how devices reach one another.
#include <set>

#include "stubs/rt/rt.h"

namespace fakenpu::model {
namespace {

constexpr uint32_t kMostDevices = 64;

// The physical ids of those that a device may reach.
struct Peers : std::set<uint32_t> {};

// The driver's numbers.
enum Link : int64_t { kHccs = 0, kPcieBridge = 3, kSameChip = 5, kHccsSwitch = 6 };

uint32_t Known(std::optional<uint32_t> id) {
  Require(id.has_value(), "there is no such device, or it is not visible", Status::kInvalidDevice);
  return *id;
}

Peers& PeersOf(uint32_t user_id, uint32_t peer) {
  Device& device = TheMachine().DeviceAt(user_id);
  Require(peer < kMostDevices, "the peer's physical id is out of range");
  Known(device.machine.ids.LogicOfPhysical(peer));
  device.RequireWorking();
  return device.parts.Get<Peers>();
}

}  // namespace

rtError_t rtGetDevicePhyIdByIndex(uint32_t devIndex, uint32_t* phyId) {
  Need(phyId);
  *phyId = TheMachine().DeviceAt(devIndex).physical_id;
  return RT_ERROR_NONE;
}

rtError_t rtGetDeviceIndexByPhyId(uint32_t phyId, uint32_t* devIndex) {
  Need(devIndex);
  const DeviceIds& ids = TheMachine().ids;
  *devIndex = Known(ids.UserOfLogic(Known(ids.LogicOfPhysical(phyId))));
  return RT_ERROR_NONE;
}

// In these two, the "logic" id is really the user id.
rtError_t rtsGetPhyDevIdByLogicDevId(int32_t logicDevId, int32_t* phyDevId) {
  Require(logicDevId >= 0, "the id is negative");
  return model::rtGetDevicePhyIdByIndex(logicDevId, reinterpret_cast<uint32_t*>(phyDevId));
}
rtError_t rtsGetLogicDevIdByPhyDevId(int32_t phyDevId, int32_t* logicDevId) {
  Require(phyDevId >= 0, "the id is negative");
  return model::rtGetDeviceIndexByPhyId(phyDevId, reinterpret_cast<uint32_t*>(logicDevId));
}

rtError_t rtGetLogicDevIdByUserDevId(int32_t userDevId, int32_t* logicDevId) {
  Need(logicDevId);
  *logicDevId = static_cast<int32_t>(Known(TheMachine().ids.LogicOfUser(userDevId)));
  return RT_ERROR_NONE;
}
rtError_t rtsGetLogicDevIdByUserDevId(int32_t userDevId, int32_t* logicDevId) {
  Require(userDevId >= 0, "the id is negative");
  return model::rtGetLogicDevIdByUserDevId(userDevId, logicDevId);
}

rtError_t rtGetUserDevIdByLogicDevId(int32_t logicDevId, int32_t* userDevId) {
  Need(userDevId);
  *userDevId = static_cast<int32_t>(Known(TheMachine().ids.UserOfLogic(logicDevId)));
  return RT_ERROR_NONE;
}
rtError_t rtsGetUserDevIdByLogicDevId(int32_t logicDevId, int32_t* userDevId) {
  Require(logicDevId >= 0, "the id is negative");
  return model::rtGetUserDevIdByLogicDevId(logicDevId, userDevId);
}

rtError_t rtDeviceCanAccessPeer(int32_t* canAccessPeer, uint32_t devId, uint32_t peerDevice) {
  PeersOf(devId, peerDevice);
  Need(canAccessPeer) = TheMachine().DeviceAt(devId).physical_id != peerDevice ? 1 : 0;
  return RT_ERROR_NONE;
}
rtError_t rtsDeviceCanAccessPeer(uint32_t devId, uint32_t peerDevice, int32_t* canAccessPeer) {
  return model::rtDeviceCanAccessPeer(canAccessPeer, devId, peerDevice);
}

rtError_t rtEnableP2P(uint32_t devIdDes, uint32_t phyIdSrc, uint32_t /*flag*/) {
  PeersOf(devIdDes, phyIdSrc).insert(phyIdSrc);
  return RT_ERROR_NONE;
}
rtError_t rtsEnableP2P(uint32_t devIdDes, uint32_t phyIdSrc, uint32_t flag) {
  return model::rtEnableP2P(devIdDes, phyIdSrc, flag);
}

rtError_t rtDisableP2P(uint32_t devIdDes, uint32_t phyIdSrc) {
  PeersOf(devIdDes, phyIdSrc).erase(phyIdSrc);
  return RT_ERROR_NONE;
}
rtError_t rtsDisableP2P(uint32_t devIdDes, uint32_t phyIdSrc) { return model::rtDisableP2P(devIdDes, phyIdSrc); }

rtError_t rtGetP2PStatus(uint32_t devIdDes, uint32_t phyIdSrc, uint32_t* status) {
  const Peers& peers = PeersOf(devIdDes, phyIdSrc);
  Need(status) = peers.count(phyIdSrc);
  return RT_ERROR_NONE;
}
rtError_t rtsGetP2PStatus(uint32_t devIdDes, uint32_t phyIdSrc, uint32_t* status) {
  return model::rtGetP2PStatus(devIdDes, phyIdSrc, status);
}

rtError_t rtGetPairPhyDevicesInfo(uint32_t devId, uint32_t otherDevId, int32_t infoType, int64_t* val) {
  Need(val);
  const Machine& machine = TheMachine();
  Known(machine.ids.LogicOfPhysical(devId));
  Known(machine.ids.LogicOfPhysical(otherDevId));
  if (infoType != RT_DEVS_INFO_TYPE_TOPOLOGY) NotModelled("anything but the topology");
  const Family family = machine.soc.traits.family;
  *val = family < Family::k910 && devId != otherDevId ? kPcieBridge : kHccs;
  if (family == Family::k910_93 && devId != otherDevId) *val = devId / 2 == otherDevId / 2 ? kSameChip : kHccsSwitch;
  return RT_ERROR_NONE;
}
rtError_t rtGetPairDevicesInfo(uint32_t devId, uint32_t otherDevId, int32_t infoType, int64_t* val) {
  Machine& machine = TheMachine();
  return model::rtGetPairPhyDevicesInfo(machine.DeviceAt(devId).physical_id, machine.DeviceAt(otherDevId).physical_id,
                                        infoType, val);
}
rtError_t rtsGetPairDevicesInfo(uint32_t devId, uint32_t otherDevId, int32_t infoType, uint64_t* val) {
  Need(val);
  int64_t link = 0;
  Check(model::rtGetPairDevicesInfo(devId, otherDevId, infoType, &link));
  *val = uint64_t{1} << link;
  return RT_ERROR_NONE;
}

}  // namespace fakenpu::model
