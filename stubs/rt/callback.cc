// Host functions, callbacks, and callbacks for failed tasks.
#include "stubs/device/host_function.h"
#include "stubs/rt/exception_info.h"
#include "stubs/rt/rt.h"

namespace fakenpu::model {
namespace {

// A null `call` clears the name's slot.
rtError_t OnTaskFailure(const char* name, const std::function<void(rtExceptionInfo_t*)>& call) {
  Require(name != nullptr, "the name is null");
  auto& callbacks = TheMachine().scheduler.failure_callbacks;
  callbacks.erase(name);
  if (call == nullptr) return RT_ERROR_NONE;
  callbacks[name] = [call](const TaskFailure& failure) {
    rtExceptionInfo_t info = ExceptionInfoOf(failure);
    call(&info);
  };
  return RT_ERROR_NONE;
}

}  // namespace

rtError_t rtsLaunchHostFunc(rtStream_t stm, rtCallback_t callBackFunc, void* fnData) {
  Require(callBackFunc != nullptr, "the function is null");
  LaunchHostFunction(OwnStream(stm), callBackFunc, fnData);
  return RT_ERROR_NONE;
}

rtError_t rtSubscribeReport(uint64_t threadId, rtStream_t stm) {
  Subscribe(threadId, OwnStream(stm));
  return RT_ERROR_NONE;
}
rtError_t rtsSubscribeReport(uint64_t threadId, rtStream_t stm) { return model::rtSubscribeReport(threadId, stm); }

rtError_t rtUnSubscribeReport(uint64_t threadId, rtStream_t stm) {
  Unsubscribe(threadId, OwnStream(stm));
  return RT_ERROR_NONE;
}
rtError_t rtsUnSubscribeReport(uint64_t threadId, rtStream_t stm) { return model::rtUnSubscribeReport(threadId, stm); }

rtError_t rtCallbackLaunch(rtCallback_t callBackFunc, void* fnData, rtStream_t stm, bool isBlock) {
  Require(callBackFunc != nullptr, "the function is null");
  LaunchCallback(OwnStream(stm), callBackFunc, fnData, isBlock);
  return RT_ERROR_NONE;
}
rtError_t rtsCallbackLaunch(rtCallback_t callBackFunc, void* fnData, rtStream_t stm, bool isBlock) {
  return model::rtCallbackLaunch(callBackFunc, fnData, stm, isBlock);
}

rtError_t rtProcessReport(int32_t timeout) {
  ProcessCallbacks(TheMachine(), CheckedTimeout(timeout));
  return RT_ERROR_NONE;
}
rtError_t rtsProcessReport(int32_t timeout) { return model::rtProcessReport(timeout); }

rtError_t rtRegTaskFailCallbackByModule(const char_t* moduleName, rtTaskFailCallback callback) {
  return OnTaskFailure(moduleName, callback);
}
rtError_t rtSetTaskFailCallback(rtTaskFailCallback callback) { return OnTaskFailure("", callback); }
rtError_t rtsSetTaskFailCallback(const char_t* regName, rtsTaskFailCallback callback, void* args) {
  if (callback == nullptr) return OnTaskFailure(regName, nullptr);
  return OnTaskFailure(regName, [callback, args](rtExceptionInfo_t* info) { callback(info, args); });
}

}  // namespace fakenpu::model
