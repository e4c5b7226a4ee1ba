// How many cores a device, a stream or a thread may use.
#include "stubs/rt/rt.h"

namespace fakenpu::model {
namespace {

// On a device, and on a stream.
struct CoreLimits : std::array<std::optional<uint32_t>, RT_DEV_RES_TYPE_MAX> {};

struct LimitingStream {
  std::weak_ptr<Stream> stream;
};

void CheckType(rtDevResLimitType_t type) {
  Require(static_cast<uint32_t>(type) < RT_DEV_RES_TYPE_MAX, "there is no such type of core");
}

uint32_t AllCores(rtDevResLimitType_t type) {
  CheckType(type);
  const Soc& soc = TheMachine().soc;
  return type == RT_DEV_RES_CUBE_CORE ? soc.ai_cores : soc.vector_cores;
}

Device& OpenDevice(int32_t id) {
  Device& device = TheMachine().DeviceAt(id);
  Require(!device.contexts.empty(), "the device is not set", static_cast<Status>(ACL_ERROR_RT_DEV_SETUP_ERROR));
  return device;
}

// Unlike most, these calls need no context for a stream that they are given.
Stream& Named(rtStream_t handle) { return handle != nullptr ? Get<Stream>(handle) : AnyStream(nullptr); }

rtError_t SetLimit(Parts& parts, rtDevResLimitType_t type, uint32_t value) {
  Require(value <= AllCores(type), "the chip has fewer cores");
  parts.Get<CoreLimits>()[type] = value;
  return RT_ERROR_NONE;
}

uint32_t LimitOf(Device& device, rtDevResLimitType_t type) {
  const uint32_t all = AllCores(type);
  return device.parts.Get<CoreLimits>()[type].value_or(all);
}

}  // namespace

rtError_t rtsSetDeviceResLimit(int32_t devId, rtDevResLimitType_t type, uint32_t value) {
  CheckType(type);
  return SetLimit(OpenDevice(devId).parts, type, value);
}

rtError_t rtsGetDeviceResLimit(int32_t devId, rtDevResLimitType_t type, uint32_t* value) {
  CheckType(type);
  Need(value);
  *value = LimitOf(OpenDevice(devId), type);
  return RT_ERROR_NONE;
}

rtError_t rtsResetDeviceResLimit(int32_t devId) {
  OpenDevice(devId).parts.Get<CoreLimits>() = {};
  return RT_ERROR_NONE;
}

rtError_t rtsSetStreamResLimit(rtStream_t stm, rtDevResLimitType_t type, uint32_t value) {
  return SetLimit(Named(stm).parts, type, value);
}

rtError_t rtsGetStreamResLimit(rtStream_t stm, rtDevResLimitType_t type, uint32_t* value) {
  Need(value);
  Stream& stream = Named(stm);
  const uint32_t of_device = LimitOf(stream.context->device, type);
  *value = stream.parts.Get<CoreLimits>()[type].value_or(of_device);
  return RT_ERROR_NONE;
}

rtError_t rtsResetStreamResLimit(rtStream_t stm) {
  Named(stm).parts.Get<CoreLimits>() = {};
  return RT_ERROR_NONE;
}

rtError_t rtsUseStreamResInCurrentThread(rtStream_t stm) {
  const auto stream = Named(stm).Shared<Stream>();
  ThisThread().parts.Get<LimitingStream>().stream = stream;
  return RT_ERROR_NONE;
}

rtError_t rtsNotUseStreamResInCurrentThread(rtStream_t stm) {
  const Stream& stream = Named(stm);
  auto& limiting = ThisThread().parts.Get<LimitingStream>().stream;
  if (limiting.lock().get() == &stream) limiting.reset();
  return RT_ERROR_NONE;
}

rtError_t rtsGetResInCurrentThread(rtDevResLimitType_t type, uint32_t* value) {
  CheckType(type);
  Need(value);
  LockModel();
  const std::shared_ptr<Stream> stream = ThisThread().parts.Get<LimitingStream>().stream.lock();
  const std::optional<uint32_t> own =
      stream != nullptr && stream->live() ? stream->parts.Get<CoreLimits>()[type] : std::nullopt;
  *value = own ? *own : LimitOf(CurrentDevice(), type);
  return RT_ERROR_NONE;
}

}  // namespace fakenpu::model
