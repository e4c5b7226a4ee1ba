// Selecting, resetting and waiting for devices.

#include "stubs/rt/context.h"
#include "stubs/rt/state_callback.h"

namespace fakenpu::model {
namespace {

rtError_t ResetDevice(int32_t id, bool force) {
  Device& device = TheMachine().DeviceAt(id);
  const bool last = device.uses() == 1 || (force && device.uses() != 0);
  if (last) {
    TellStreamState(device.default_context->default_stream->handle(), RT_STREAM_STATE_DESTROY_PRE);
    TellDeviceState(device, RT_DEVICE_STATE_RESET_PRE);
  }
  device.Reset(force);
  if (last) {
    DropContextAfterReset();
    TellDeviceState(device, RT_DEVICE_STATE_RESET_POST);
  }
  return RT_ERROR_NONE;
}

// The block of registers through which cube and vector cores synchronize.
struct ControlRegisters {
  static constexpr uint32_t kSize = 32;
  uintptr_t address = 0;
};

}  // namespace

rtError_t rtSetDevice(int32_t devId) {
  Device& device = TheMachine().DeviceAt(devId);
  if (device.contexts.empty()) TellDeviceState(device, RT_DEVICE_STATE_SET_PRE);
  Context& context = device.Select();
  MakeCurrent(context, Hold::kByDevice);
  if (device.uses() == 1) TellStreamState(context.default_stream->handle(), RT_STREAM_STATE_CREATE_POST);
  TellDeviceState(device, RT_DEVICE_STATE_SET_POST);
  return RT_ERROR_NONE;
}
rtError_t rtSetDeviceEx(int32_t devId) { return model::rtSetDevice(devId); }
rtError_t rtsSetDevice(int32_t devId) { return model::rtSetDevice(devId); }

rtError_t rtDeviceReset(int32_t devId) { return ResetDevice(devId, false); }
rtError_t rtDeviceResetEx(int32_t devId) { return ResetDevice(devId, false); }
rtError_t rtsResetDevice(int32_t devId) { return ResetDevice(devId, false); }
rtError_t rtDeviceResetForce(int32_t devId) { return ResetDevice(devId, true); }
rtError_t rtsDeviceResetForce(int32_t devId) { return ResetDevice(devId, true); }

rtError_t rtGetDevice(int32_t* devId) {
  Need(devId);
  // Programs ask this to learn whether they have a context, so it returns rather than throws.
  const Context* context = PeekAtContext();
  if (context == nullptr) return ACL_ERROR_RT_CONTEXT_NULL;
  *devId = static_cast<int32_t>(context->device.user_id);
  return RT_ERROR_NONE;
}
rtError_t rtsGetDevice(int32_t* devId) { return model::rtGetDevice(devId); }

rtError_t rtGetDeviceCount(int32_t* cnt) {
  Need(cnt);
  const uint32_t count = TheMachine().ids.visible();
  Require(count != 0, "there is no device, or ASCEND_RT_VISIBLE_DEVICES names none properly", Status::kNoDevice);
  *cnt = static_cast<int32_t>(count);
  return RT_ERROR_NONE;
}
rtError_t rtsGetDeviceCount(int32_t* cnt) { return model::rtGetDeviceCount(cnt); }

rtError_t rtSetDefaultDeviceId(int32_t deviceId) {
  constexpr int32_t kNone = 0xffff;
  Machine& machine = TheMachine();
  machine.default_device = deviceId != kNone ? std::optional(machine.DeviceAt(deviceId).user_id) : std::nullopt;
  return RT_ERROR_NONE;
}
rtError_t rtsSetDefaultDeviceId(int32_t deviceId) { return model::rtSetDefaultDeviceId(deviceId); }

rtError_t rtDeviceSynchronizeWithTimeout(int32_t timeout) {
  const Milliseconds limit = CheckedTimeout(timeout);
  CurrentContext().Synchronize(limit);
  return RT_ERROR_NONE;
}
rtError_t rtDeviceSynchronize() { return model::rtDeviceSynchronizeWithTimeout(-1); }
rtError_t rtsDeviceSynchronize(int32_t timeout) { return model::rtDeviceSynchronizeWithTimeout(timeout); }

rtError_t rtDeviceTaskAbort(int32_t devId, uint32_t timeout) {
  constexpr uint32_t kLongestTimeout = 36 * 60 * 1000;
  Machine& machine = TheMachine();
  if (!machine.soc.traits.modern()) return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
  Require(timeout <= kLongestTimeout, "the time-out is above 36 minutes");
  const Holdings contexts = machine.DeviceAt(devId).contexts;
  Require(!contexts.empty(), "the device has no context", Status::kNoContext);
  for (const auto& held : contexts) {
    auto& context = static_cast<Context&>(*held);
    for (const auto& [id, stream] : context.streams) stream->Abort(static_cast<Status>(ACL_ERROR_RT_DEVICE_TASK_ABORT));
    context.ForgetFailure();
  }
  return RT_ERROR_NONE;
}
rtError_t rtsDeviceTaskAbort(int32_t devId, uint32_t timeout) { return model::rtDeviceTaskAbort(devId, timeout); }

rtError_t rtSetSocVersion(const char_t* ver) {
  Require(ver != nullptr, "the name is null");
  Require(std::string_view(ver) == TheMachine().soc.name, "a machine that has a chip cannot be given another");
  return RT_ERROR_NONE;
}

rtError_t rtGetSocVersion(char_t* ver, uint32_t maxLen) {
  Require(ver != nullptr && maxLen != 0, "there is no buffer for the name");
  const std::string_view name = ThisThread().machine->soc.name;
  Require(name.size() < maxLen, "the buffer is too small for the name", Status::kInternal);
  WriteText(name, ver, maxLen);
  return RT_ERROR_NONE;
}
rtError_t rtsGetSocVersion(char_t* ver, uint32_t maxLen) { return model::rtGetSocVersion(ver, maxLen); }

rtError_t rtGetRunMode(rtRunMode* runMode) {
  Need(runMode) = RT_RUN_MODE_ONLINE;
  return RT_ERROR_NONE;
}
rtError_t rtsGetRunMode(rtRunMode* runMode) { return model::rtGetRunMode(runMode); }

rtError_t rtGetC2cCtrlAddr(uint64_t* addr, uint32_t* len) {
  if (!TheMachine().soc.traits.c2c_control) return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
  Require(addr != nullptr && len != nullptr, "a pointer argument is null");
  Device& device = CurrentDevice();
  auto& registers = device.parts.Get<ControlRegisters>();
  if (registers.address == 0) {
    Allocation& block =
        AllocateOnDevice(device, ControlRegisters::kSize, ControlRegisters::kSize, ResourceKind::kRegister);
    block.runtime_owned = true;
    registers.address = block.base;
  }
  *addr = registers.address;
  *len = ControlRegisters::kSize;
  return RT_ERROR_NONE;
}

rtError_t rtPeekAtLastError(rtLastErrLevel_t level) {
  Require(level == RT_THREAD_LEVEL || level == RT_CONTEXT_LEVEL, "there is no such level");
  if (level == RT_CONTEXT_LEVEL) NotModelled("RT_CONTEXT_LEVEL");
  return ThisThread().last_error;
}

rtError_t rtGetLastError(rtLastErrLevel_t level) {
  model::rtPeekAtLastError(level);
  return std::exchange(ThisThread().last_error, 0);
}

}  // namespace fakenpu::model
