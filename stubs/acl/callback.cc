// Host functions, callbacks, and what a failed task tells them.
#include <fmt/core.h>

#include "stubs/acl/acl.h"

namespace fakenpu::model {
namespace {

constexpr uint32_t kNoExceptionInfo = UINT32_MAX;

std::string SlotOf(aclrtExceptionInfoCallback callback) {
  Require(callback != nullptr, "the callback is null");
  return fmt::format("acl:{:#x}", ToWord<aclrtExceptionInfoCallback>(callback));
}

}  // namespace

aclError aclrtLaunchHostFunc(aclrtStream stream, aclrtHostFunc fn, void* args) {
  return model::rtsLaunchHostFunc(stream, fn, args);
}
aclError aclrtSubscribeReport(uint64_t threadId, aclrtStream stream) {
  return model::rtSubscribeReport(threadId, stream);
}
aclError aclrtUnSubscribeReport(uint64_t threadId, aclrtStream stream) {
  return model::rtUnSubscribeReport(threadId, stream);
}

aclError aclrtLaunchCallback(aclrtCallback fn, void* userData, aclrtCallbackBlockType blockType, aclrtStream stream) {
  RequireValid(blockType == ACL_CALLBACK_BLOCK || blockType == ACL_CALLBACK_NO_BLOCK, "there is no such block type");
  return model::rtCallbackLaunch(fn, userData, stream, blockType == ACL_CALLBACK_BLOCK);
}

aclError aclrtProcessReport(int32_t timeout) {
  RequireValid(timeout > 0 || timeout == -1, "the time-out must be positive, or -1 to wait for ever");
  return model::rtProcessReport(timeout);
}

// Only the compact runtime of another family of chips has these.
aclError aclrtSubscribeHostFunc(uint64_t /*hostFuncThreadId*/, aclrtStream /*exeStream*/) {
  return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
}
aclError aclrtUnSubscribeHostFunc(uint64_t /*hostFuncThreadId*/, aclrtStream /*exeStream*/) {
  return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
}
aclError aclrtProcessHostFunc(int32_t /*timeout*/) { return ACL_ERROR_RT_FEATURE_NOT_SUPPORT; }

aclError aclrtSetExceptionInfoCallback(aclrtExceptionInfoCallback callback) {
  return model::rtRegTaskFailCallbackByModule("ASCENDCL", callback);
}
aclError aclrtExceptionInfoCallbackRegister(aclrtExceptionInfoCallback callback) {
  return model::rtRegTaskFailCallbackByModule(SlotOf(callback).c_str(), callback);
}
aclError aclrtExceptionInfoCallbackUnregister(aclrtExceptionInfoCallback callback) {
  return model::rtRegTaskFailCallbackByModule(SlotOf(callback).c_str(), nullptr);
}

uint32_t aclrtGetTaskIdFromExceptionInfo(const aclrtExceptionInfo* info) {
  return info != nullptr ? info->taskid : kNoExceptionInfo;
}
uint32_t aclrtGetStreamIdFromExceptionInfo(const aclrtExceptionInfo* info) {
  return info != nullptr ? info->streamid : kNoExceptionInfo;
}
uint32_t aclrtGetThreadIdFromExceptionInfo(const aclrtExceptionInfo* info) {
  return info != nullptr ? info->tid : kNoExceptionInfo;
}
uint32_t aclrtGetDeviceIdFromExceptionInfo(const aclrtExceptionInfo* info) {
  return info != nullptr ? info->deviceid : kNoExceptionInfo;
}
uint32_t aclrtGetErrorCodeFromExceptionInfo(const aclrtExceptionInfo* info) {
  return info != nullptr ? info->retcode : kNoExceptionInfo;
}

aclError aclrtGetArgsFromExceptionInfo(const aclrtExceptionInfo* info, void** devArgsPtr, uint32_t* devArgsLen) {
  if (info == nullptr) return static_cast<aclError>(kNoExceptionInfo);
  RequireGiven(devArgsPtr, devArgsLen);
  const auto& [type, details] = info->expandInfo;
  if (type != RT_EXCEPTION_AICORE && type != RT_EXCEPTION_AICPU) return static_cast<aclError>(kNoExceptionInfo);
  *devArgsPtr = type == RT_EXCEPTION_AICPU ? details.aicpuInfo.argAddr : details.aicoreInfo.exceptionArgs.argAddr;
  *devArgsLen = type == RT_EXCEPTION_AICPU ? details.aicpuInfo.argsize : details.aicoreInfo.exceptionArgs.argsize;
  return ACL_SUCCESS;
}

aclError aclrtGetFuncHandleFromExceptionInfo(const aclrtExceptionInfo* info, aclrtFuncHandle* func) {
  if (info == nullptr) return static_cast<aclError>(kNoExceptionInfo);
  RequireGiven(func);
  return model::rtGetFuncHandleFromExceptionInfo(info, func);
}

aclError aclrtBinarySetExceptionCallback(aclrtBinHandle binHandle, aclrtOpExceptionCallback callback, void* userData) {
  return model::rtBinarySetExceptionCallback(binHandle, callback, userData);
}

aclError aclrtRegStreamStateCallback(const char* regName, aclrtStreamStateCallback callback, void* args) {
  RequireGiven(regName);
  return model::rtsRegStreamStateCallback(
      regName, FromWord<rtsStreamStateCallback>(ToWord<aclrtStreamStateCallback>(callback)), args);
}

aclError aclrtRegDeviceStateCallback(const char* regName, aclrtDeviceStateCallback callback, void* args) {
  RequireGiven(regName);
  return model::rtsRegDeviceStateCallback(
      regName, FromWord<rtsDeviceStateCallback>(ToWord<aclrtDeviceStateCallback>(callback)), args);
}

}  // namespace fakenpu::model
