// Devices, contexts and errors.
#include "stubs/acl/acl.h"
#include "stubs/rt/error_state.h"

namespace fakenpu::model {

aclError aclrtSetDevice(int32_t deviceId) { return model::rtSetDevice(deviceId); }
aclError aclrtResetDevice(int32_t deviceId) { return model::rtDeviceReset(deviceId); }
aclError aclrtResetDeviceForce(int32_t deviceId) { return model::rtDeviceResetForce(deviceId); }
aclError aclrtSynchronizeDevice() { return model::rtDeviceSynchronize(); }
aclError aclrtSynchronizeDeviceWithTimeout(int32_t timeout) { return model::rtDeviceSynchronizeWithTimeout(timeout); }
aclError aclrtDeviceTaskAbort(int32_t deviceId, uint32_t timeout) {
  return model::rtDeviceTaskAbort(deviceId, timeout);
}
const char* aclrtGetSocName() { return ThisThread().machine->soc.name; }

aclError aclrtGetDevice(int32_t* deviceId) {
  RequireGiven(deviceId);
  return model::rtGetDevice(deviceId);
}

aclError aclrtGetDeviceCount(uint32_t* count) {
  RequireGiven(count);
  return model::rtGetDeviceCount(reinterpret_cast<int32_t*>(count));
}

aclError aclrtGetRunMode(aclrtRunMode* runMode) {
  RequireGiven(runMode);
  *runMode = ACL_HOST;
  return ACL_SUCCESS;
}

aclError aclrtGetHardwareSyncAddr(void** addr) {
  RequireGiven(addr);
  uint32_t size = 0;
  uint64_t address = 0;
  Check(model::rtGetC2cCtrlAddr(&address, &size));
  *addr = FromWord<void*>(address);
  return ACL_SUCCESS;
}

aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) {
  RequireGiven(context);
  return model::rtCtxCreate(context, 0, deviceId);
}

aclError aclrtDestroyContext(aclrtContext context) {
  RequireGiven(context);
  return model::rtCtxDestroy(context);
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  RequireGiven(context);
  return model::rtCtxSetCurrent(context);
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  RequireGiven(context);
  return model::rtCtxGetCurrent(context);
}

aclError aclrtCtxGetCurrentDefaultStream(aclrtStream* stream) {
  RequireGiven(stream);
  return model::rtCtxGetCurrentDefaultStream(stream);
}

aclError aclrtGetPrimaryCtxState(int32_t deviceId, uint32_t* flags, int32_t* active) {
  RequireGiven(active);
  RequireValid(flags == nullptr, "flags is reserved and must be null");
  uint32_t reserved = 0;
  return model::rtsGetPrimaryCtxState(deviceId, &reserved, active);
}

aclError aclrtPeekAtLastError(aclrtLastErrLevel level) {
  return level == ACL_RT_THREAD_LEVEL ? model::rtPeekAtLastError(RT_THREAD_LEVEL) : ACL_ERROR_INVALID_PARAM;
}

aclError aclrtGetLastError(aclrtLastErrLevel level) {
  return level == ACL_RT_THREAD_LEVEL ? model::rtGetLastError(RT_THREAD_LEVEL) : ACL_ERROR_INVALID_PARAM;
}

const char* aclGetRecentErrMsg() { return TakeErrorText(); }

}  // namespace fakenpu::model
