// The driver's view of the devices: by logic id, whatever ASCEND_RT_VISIBLE_DEVICES says.
#include <unistd.h>

#include "stubs/rt/rt.h"

namespace fakenpu::model {
namespace {

constexpr uint32_t kSocVersionSize = 32;

drvError_t Deliver(std::optional<uint32_t> id, uint32_t* to) {
  if (!id || to == nullptr) return DRV_ERROR_INVALID_VALUE;
  *to = *id;
  return DRV_ERROR_NONE;
}

}  // namespace

drvError_t drvGetDevNum(uint32_t* num_dev) { return Deliver(TheMachine().ids.present(), num_dev); }

drvError_t drvGetDevIDs(uint32_t* devices, uint32_t len) {
  if (devices == nullptr) return DRV_ERROR_INVALID_VALUE;
  for (uint32_t id = 0; id < len && id < TheMachine().ids.present(); ++id) devices[id] = id;
  return DRV_ERROR_NONE;
}

drvError_t drvDeviceGetPhyIdByIndex(uint32_t devIndex, uint32_t* phyId) {
  return Deliver(TheMachine().ids.PhysicalOfLogic(devIndex), phyId);
}

drvError_t drvDeviceGetIndexByPhyId(uint32_t phyId, uint32_t* devIndex) {
  return Deliver(TheMachine().ids.LogicOfPhysical(phyId), devIndex);
}

pid_t drvDeviceGetBareTgid() { return getpid(); }

drvError_t halGetSocVersion(uint32_t devId, char* socVersion, uint32_t len) {
  if (socVersion == nullptr || len < kSocVersionSize) return DRV_ERROR_INVALID_VALUE;
  if (devId >= TheMachine().ids.present()) return DRV_ERROR_INVALID_VALUE;
  WriteText(TheMachine().soc.name, socVersion, len);
  return DRV_ERROR_NONE;
}

}  // namespace fakenpu::model
