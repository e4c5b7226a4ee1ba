// Contexts.

#include "stubs/rt/state_callback.h"

namespace fakenpu::model {

rtError_t rtCtxCreate(rtContext_t* createCtx, uint32_t /*flags*/, int32_t devId) {
  Need(createCtx);
  Device& device = TheMachine().DeviceAt(devId);
  device.RequireWorking();
  if (device.contexts.empty()) TellDeviceState(device, RT_DEVICE_STATE_SET_PRE);
  Context& context = Context::Create(device);
  ThisThread().context = context.Shared<Context>();
  *createCtx = context.handle();
  TellStreamState(context.default_stream->handle(), RT_STREAM_STATE_CREATE_POST);
  return RT_ERROR_NONE;
}
rtError_t rtCtxCreateEx(rtContext_t* createCtx, uint32_t flags, int32_t devId) {
  return model::rtCtxCreate(createCtx, flags, devId);
}
rtError_t rtsCtxCreate(rtContext_t* createCtx, uint64_t flags, int32_t devId) {
  return model::rtCtxCreate(createCtx, flags, devId);
}

rtError_t rtCtxDestroy(rtContext_t destroyCtx) {
  Require(destroyCtx != nullptr, "the context is null");
  auto& context = Get<Context>(destroyCtx, Status::kNoContext);
  Require(!context.runtime_owned, "the default context goes only when the device is reset", Status::kNoContext);
  const auto kept = context.Shared<Context>();
  TellStreamState(context.default_stream->handle(), RT_STREAM_STATE_DESTROY_PRE);
  context.Destroy();
  return RT_ERROR_NONE;
}
rtError_t rtCtxDestroyEx(rtContext_t destroyCtx) { return model::rtCtxDestroy(destroyCtx); }
rtError_t rtsCtxDestroy(rtContext_t destroyCtx) { return model::rtCtxDestroy(destroyCtx); }

rtError_t rtCtxSetCurrent(rtContext_t currentCtx) {
  ThisThread().context = Get<Context>(currentCtx, Status::kInvalidValue).Shared<Context>();
  return RT_ERROR_NONE;
}
rtError_t rtsCtxSetCurrent(rtContext_t currentCtx) { return model::rtCtxSetCurrent(currentCtx); }

rtError_t rtCtxGetCurrent(rtContext_t* currentCtx) {
  Need(currentCtx);
  const Context* context = PeekAtContext();
  if (context == nullptr) return ACL_ERROR_RT_CONTEXT_NULL;
  *currentCtx = context->handle();
  return RT_ERROR_NONE;
}
rtError_t rtsCtxGetCurrent(rtContext_t* currentCtx) { return model::rtCtxGetCurrent(currentCtx); }

rtError_t rtCtxGetDevice(int32_t* devId) { return model::rtGetDevice(devId); }

rtError_t rtCtxGetCurrentDefaultStream(rtStream_t* stm) {
  Need(stm);
  *stm = CurrentContext().default_stream->handle();
  return RT_ERROR_NONE;
}
rtError_t rtsCtxGetCurrentDefaultStream(rtStream_t* stm) { return model::rtCtxGetCurrentDefaultStream(stm); }

rtError_t rtGetPriCtxByDeviceId(int32_t devId, rtContext_t* primaryCtx) {
  Need(primaryCtx);
  const Context* context = TheMachine().DeviceAt(devId).default_context;
  Require(context != nullptr, "the device is not set", Status::kNoContext);
  *primaryCtx = context->handle();
  return RT_ERROR_NONE;
}

rtError_t rtsGetPrimaryCtxState(int32_t devId, uint32_t* flags, int32_t* active) {
  Require(flags != nullptr && active != nullptr, "a pointer argument is null");
  *active = TheMachine().DeviceAt(devId).default_context != nullptr ? 1 : 0;
  *flags = 0;
  return RT_ERROR_NONE;
}

}  // namespace fakenpu::model
