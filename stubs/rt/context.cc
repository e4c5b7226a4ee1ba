// Contexts.
#include "stubs/rt/context.h"

#include "stubs/rt/state_callback.h"

namespace fakenpu::model {
namespace {

struct HadContext {};

// A device has one default context for good, so its handle works again once the device is set again. The manual says
// that a reset releases it, so this is still reported.
Context& ContextNamed(rtContext_t handle) {
  Machine& machine = TheMachine();
  const Word word = ToWord<const void*>(handle);
  Resource* old = machine.registry.Find(word);
  if (old != nullptr && old->kind() == Context::kKind && old->runtime_owned && !old->live()) {
    if (Context* revived = static_cast<Context*>(old)->device.default_context) {
      machine.Tell(&Watcher::OnBadHandle, word, Context::kKind, old);
      return *revived;
    }
  }
  return Get<Context>(handle, Status::kInvalidValue);
}

}  // namespace

void MakeCurrent(Context& context, Hold hold) {
  ThreadState& thread = ThisThread();
  thread.context = context.Shared<Context>();
  thread.parts.Get<Hold>() = hold;
  context.device.machine.parts.Get<HadContext>();
}

bool HasHadContext() { return TheMachine().parts.Find<HadContext>() != nullptr; }

void DropContextAfterReset() {
  ThreadState& thread = ThisThread();
  if (thread.parts.Get<Hold>() == Hold::kByDevice || (thread.context != nullptr && !thread.context->live()))
    thread.context.reset();
}

Stream& NamedOrDefaultStream(rtStream_t handle) {
  const Context* context = handle == nullptr && TheMachine().soc.traits.control_stream ? PeekAtContext() : nullptr;
  return context != nullptr ? *context->default_stream : Get<Stream>(handle);
}

rtError_t rtCtxCreate(rtContext_t* createCtx, uint32_t /*flags*/, int32_t devId) {
  Need(createCtx);
  Device& device = TheMachine().DeviceAt(devId);
  device.RequireWorking();
  if (device.contexts.empty()) TellDeviceState(device, RT_DEVICE_STATE_SET_PRE);
  Context& context = Context::Create(device);
  MakeCurrent(context, Hold::kByName);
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
  MakeCurrent(ContextNamed(currentCtx), Hold::kByName);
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
