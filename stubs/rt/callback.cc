// Host functions, callbacks, and callbacks for failed tasks.
#include "stubs/device/host_function.h"
#include "stubs/device/kernel.h"
#include "stubs/rt/exception_info.h"
#include "stubs/rt/rt.h"

namespace fakenpu::model {
namespace {

using FailureCallback = std::function<void(rtExceptionInfo_t*)>;

void DescribeKernel(const Launch& launch, const void* arguments, rtExceptionExpandInfo_t& info) {
  const Kernel& kernel = *launch.kernel;
  if (kernel.on_cpu) {
    info.type = RT_EXCEPTION_AICPU;
    info.u.aicpuInfo = {kernel.handle(),
                        "",
                        kernel.name.c_str(),
                        kernel.name.c_str(),
                        const_cast<void*>(arguments),
                        static_cast<uint32_t>(launch.arguments.size)};
    return;
  }
  info.type = RT_EXCEPTION_AICORE;
  rtExceptionArgsInfo_t& described = info.u.aicoreInfo.exceptionArgs;
  described.argAddr = const_cast<void*>(arguments);
  described.argsize = launch.arguments.size;
  described.exceptionKernelInfo.bin = kernel.binary.lock()->handle();
  described.exceptionKernelInfo.kernelName = kernel.name.c_str();
  described.exceptionKernelInfo.kernelNameSize = kernel.name.size();
}

// Begins and ends with the model unlocked. `choose` gives the function to call, if any.
void TellOfFailure(const TaskFailure& failure, const std::function<FailureCallback(const Launch*)>& choose) {
  rtExceptionInfo_t info = ExceptionInfoOf(failure);
  LockModel();
  const Launch* launch = LaunchOf(*failure.work);
  if (const FailureCallback call = choose(launch)) {
    std::optional<StagedArguments> staged;
    if (launch != nullptr && failure.context->live())
      DescribeKernel(*launch, staged.emplace(failure.context->device, launch->arguments).address(), info.expandInfo);
    const Unlocked unlocked;
    call(&info);
  }
  UnlockModel(CurrentThread());
}

// A null `call` clears the name's slot.
rtError_t OnTaskFailure(const char* name, const FailureCallback& call) {
  Require(name != nullptr, "the name is null");
  auto& callbacks = TheMachine().scheduler.failure_callbacks;
  callbacks.erase(name);
  if (call == nullptr) return RT_ERROR_NONE;
  callbacks[name] = [call](const TaskFailure& failure) {
    TellOfFailure(failure, [&](const Launch* /*launch*/) { return call; });
  };
  return RT_ERROR_NONE;
}

struct BinaryCallback {
  FailureCallback call;
};

FailureCallback CallbackOfBinary(const Launch* launch) {
  const auto* callback = launch != nullptr ? launch->kernel->binary.lock()->parts.Find<BinaryCallback>() : nullptr;
  return callback != nullptr ? callback->call : nullptr;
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

rtError_t rtBinarySetExceptionCallback(rtBinHandle binHandle, rtOpExceptionCallback callback, void* userData) {
  Require(callback != nullptr, "the callback is null");
  Get<Binary>(binHandle).parts.Get<BinaryCallback>().call = [=](rtExceptionInfo_t* info) { callback(info, userData); };
  TheMachine().scheduler.failure_callbacks["rt:binaries"] = [](const TaskFailure& failure) {
    TellOfFailure(failure, CallbackOfBinary);
  };
  return RT_ERROR_NONE;
}

rtError_t rtGetFuncHandleFromExceptionInfo(const rtExceptionInfo_t* info, rtFuncHandle* func) {
  const rtExceptionExpandInfo_t& details = Need(info).expandInfo;
  Need(func) = details.type == RT_EXCEPTION_AICPU ? details.u.aicpuInfo.funcHandle : nullptr;
  if (*func != nullptr) return RT_ERROR_NONE;
  Require(details.type == RT_EXCEPTION_AICORE, "the task was not a kernel");
  const rtExceptionKernelInfo_t& kernel = details.u.aicoreInfo.exceptionArgs.exceptionKernelInfo;
  Require(kernel.kernelName != nullptr, "the kernel has no name");
  *func = Get<Binary>(kernel.bin).KernelNamed(kernel.kernelName).handle();
  return RT_ERROR_NONE;
}

}  // namespace fakenpu::model
