// Limits, modes and options that a program sets and reads back.
#include "stubs/acl/acl.h"

namespace fakenpu::model {
namespace {

rtSysParamOpt Option(aclSysParamOpt option, rtSysParamOpt end = SYS_OPT_RESERVED) {
  RequireValid(static_cast<uint32_t>(option) < end, "there is no such option");
  return static_cast<rtSysParamOpt>(option);
}

rtSysParamOpt ContextOption(aclSysParamOpt option) { return Option(option, SYS_OPT_ENABLE_KERNEL_EARLY_START); }

}  // namespace

aclError aclrtSetSysParamOpt(aclSysParamOpt opt, int64_t value) { return model::rtSetSysParamOpt(Option(opt), value); }

aclError aclrtGetSysParamOpt(aclSysParamOpt opt, int64_t* value) {
  RequireGiven(value);
  return model::rtGetSysParamOpt(Option(opt), value);
}

aclError aclrtCtxSetSysParamOpt(aclSysParamOpt opt, int64_t value) {
  return model::rtCtxSetSysParamOpt(ContextOption(opt), value);
}

aclError aclrtCtxGetSysParamOpt(aclSysParamOpt opt, int64_t* value) {
  RequireGiven(value);
  return model::rtCtxGetSysParamOpt(ContextOption(opt), value);
}

aclError aclrtSetDeviceResLimit(int32_t deviceId, aclrtDevResLimitType type, uint32_t value) {
  return model::rtsSetDeviceResLimit(deviceId, static_cast<rtDevResLimitType_t>(type), value);
}

aclError aclrtGetDeviceResLimit(int32_t deviceId, aclrtDevResLimitType type, uint32_t* value) {
  RequireGiven(value);
  return model::rtsGetDeviceResLimit(deviceId, static_cast<rtDevResLimitType_t>(type), value);
}

aclError aclrtResetDeviceResLimit(int32_t deviceId) { return model::rtsResetDeviceResLimit(deviceId); }

aclError aclrtSetStreamResLimit(aclrtStream stream, aclrtDevResLimitType type, uint32_t value) {
  return model::rtsSetStreamResLimit(stream, static_cast<rtDevResLimitType_t>(type), value);
}

aclError aclrtGetStreamResLimit(aclrtStream stream, aclrtDevResLimitType type, uint32_t* value) {
  RequireGiven(value);
  return model::rtsGetStreamResLimit(stream, static_cast<rtDevResLimitType_t>(type), value);
}

aclError aclrtResetStreamResLimit(aclrtStream stream) { return model::rtsResetStreamResLimit(stream); }

aclError aclrtUseStreamResInCurrentThread(aclrtStream stream) { return model::rtsUseStreamResInCurrentThread(stream); }

aclError aclrtUnuseStreamResInCurrentThread(aclrtStream stream) {
  return model::rtsNotUseStreamResInCurrentThread(stream);
}

aclError aclrtGetResInCurrentThread(aclrtDevResLimitType type, uint32_t* value) {
  RequireGiven(value);
  return model::rtsGetResInCurrentThread(static_cast<rtDevResLimitType_t>(type), value);
}

aclError aclrtSetOpExecuteTimeOut(uint32_t timeout) { return model::rtSetOpExecuteTimeOut(timeout); }

aclError aclrtSetOpExecuteTimeOutWithMs(uint32_t timeout) { return model::rtSetOpExecuteTimeOutWithMs(timeout); }

aclError aclrtSetOpExecuteTimeOutV2(uint64_t timeout, uint64_t* actualTimeout) {
  RequireGiven(actualTimeout);
  return model::rtSetOpExecuteTimeOutV2(timeout, actualTimeout);
}

aclError aclrtGetOpTimeOutInterval(uint64_t* interval) {
  RequireGiven(interval);
  return model::rtGetOpTimeOutInterval(interval);
}

aclError aclrtGetOpExecuteTimeout(uint32_t* timeoutMs) {
  RequireGiven(timeoutMs);
  return model::rtGetOpExecuteTimeoutV2(timeoutMs);
}

aclError aclrtSetStreamAttribute(aclrtStream stream, aclrtStreamAttr stmAttrType, aclrtStreamAttrValue* value) {
  RequireGiven(value);
  return model::rtsStreamSetAttribute(stream, static_cast<rtStreamAttr>(stmAttrType),
                                      reinterpret_cast<rtStreamAttrValue_t*>(value));
}

aclError aclrtGetStreamAttribute(aclrtStream stream, aclrtStreamAttr stmAttrType, aclrtStreamAttrValue* value) {
  RequireGiven(value);
  return model::rtsStreamGetAttribute(stream, static_cast<rtStreamAttr>(stmAttrType),
                                      reinterpret_cast<rtStreamAttrValue_t*>(value));
}

aclError aclrtSetDeviceSatMode(aclrtFloatOverflowMode mode) {
  return model::rtSetDeviceSatMode(static_cast<rtFloatOverflowMode_t>(mode));
}

aclError aclrtGetDeviceSatMode(aclrtFloatOverflowMode* mode) {
  RequireGiven(mode);
  return model::rtGetDeviceSatMode(reinterpret_cast<rtFloatOverflowMode_t*>(mode));
}

aclError aclrtCtxGetFloatOverflowAddr(void** overflowAddr) { return model::rtCtxGetOverflowAddr(overflowAddr); }

aclError aclrtGetOverflowStatus(void* outputAddr, size_t outputSize, aclrtStream stream) {
  RequireGiven(outputAddr);
  return model::rtGetDeviceSatStatus(outputAddr, outputSize, stream);
}

aclError aclrtResetOverflowStatus(aclrtStream stream) { return model::rtCleanDeviceSatStatus(stream); }

aclError aclrtGetFloatOverflowStatus(void* outputAddr, uint64_t outputSize, aclrtStream stream) {
  return model::rtGetDeviceSatStatus(outputAddr, outputSize, stream);
}

aclError aclrtResetFloatOverflowStatus(aclrtStream stream) { return model::rtCleanDeviceSatStatus(stream); }

aclError aclrtGetStreamOverflowSwitch(aclrtStream stream, uint32_t* flag) {
  RequireGiven(flag);
  return model::rtGetStreamOverflowSwitch(stream, flag);
}

aclError aclrtSetStreamOverflowSwitch(aclrtStream stream, uint32_t flag) {
  RequireValid(flag <= 1, "the switch must be 0 or 1");
  return model::rtSetStreamOverflowSwitch(stream, flag);
}

}  // namespace fakenpu::model
