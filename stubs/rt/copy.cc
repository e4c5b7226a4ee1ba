// Copies and fills.
#include "stubs/device/transfer.h"
#include "stubs/rt/rt.h"

namespace fakenpu::model {
namespace {

constexpr uint64_t kWidest2dCopy = 5'000'000;
constexpr uint64_t kTallest2dCopy = 5'242'880;

void CheckArguments(const Copy& copy, uint64_t room, rtMemcpyKind_t kind) {
  Require(copy.to != nullptr && copy.from != nullptr, "the source or the destination is null");
  Require(copy.width <= room, "the count is above the destination's size");
  Require(static_cast<uint32_t>(kind) < RT_MEMCPY_RESERVED, "there is no such kind of copy");
}

void Check2dArguments(const Copy& copy, rtMemcpyKind_t kind) {
  Require(copy.to != nullptr && copy.from != nullptr, "the source or the destination is null");
  Require(copy.width <= copy.to_pitch && copy.width <= copy.from_pitch, "the width is above a pitch");
  Require(copy.width <= kWidest2dCopy && copy.rows <= kTallest2dCopy, "the width or the height is too large");
  Require(kind == RT_MEMCPY_DEFAULT || (kind >= RT_MEMCPY_HOST_TO_DEVICE && kind <= RT_MEMCPY_DEVICE_TO_DEVICE),
          "a 2D copy cannot be of this kind", Status::kNotSupported);
}

Direction RevisedDirection(const Copy& copy, rtMemcpyKind_t kind) {
  CheckDirection(CurrentDevice().machine, copy, DirectionNamed(kind));
  return ReviseDirection(copy, DirectionNamed(kind));
}

rtError_t CopyOnStream(const Copy& copy, Direction direction, rtStream_t stream) {
  if (direction != Direction::kDeviceToDevice && InvolvesPageable(copy)) {
    CopyAfterWaiting(AnyStream(stream), copy);
  } else {
    CopyLater(OwnStream(stream), {copy});
  }
  return RT_ERROR_NONE;
}

}  // namespace

Direction DirectionNamed(rtMemcpyKind_t kind) {
  if (kind == RT_MEMCPY_HOST_TO_DEVICE_EX) return Direction::kHostToDevice;
  if (kind == RT_MEMCPY_DEVICE_TO_HOST_EX) return Direction::kDeviceToHost;
  return kind <= RT_MEMCPY_DEVICE_TO_DEVICE ? static_cast<Direction>(kind) : Direction::kAny;
}

rtMemcpyKind_t LegacyCopyKind(int kind) {
  if (kind == RT_MEMCPY_KIND_DEFAULT) return RT_MEMCPY_DEFAULT;
  if (kind == RT_MEMCPY_KIND_HOST_TO_BUF_TO_DEVICE) return RT_MEMCPY_HOST_TO_DEVICE_EX;
  return kind >= 0 && kind <= RT_MEMCPY_KIND_DEVICE_TO_DEVICE ? static_cast<rtMemcpyKind_t>(kind) : RT_MEMCPY_RESERVED;
}

rtError_t rtMemcpy(void* dst, uint64_t destMax, const void* src, uint64_t cnt, rtMemcpyKind_t kind) {
  if (cnt == 0) return RT_ERROR_NONE;
  const Copy copy{dst, src, cnt};
  CheckArguments(copy, destMax, kind);
  if (dst == src) return RT_ERROR_NONE;
  Machine& machine = CurrentDevice().machine;
  CheckDirection(machine, copy, DirectionNamed(kind));
  CopyNow(machine, copy);
  return RT_ERROR_NONE;
}
rtError_t rtMemcpyEx(void* dst, uint64_t destMax, const void* src, uint64_t cnt, rtMemcpyKind_t kind) {
  return model::rtMemcpy(dst, destMax, src, cnt, kind);
}
rtError_t rtsMemcpy(void* dst, uint64_t destMax, const void* src, uint64_t cnt, rtMemcpyKind kind,
                    rtMemcpyConfig_t* /*config*/) {
  return model::rtMemcpy(dst, destMax, src, cnt, LegacyCopyKind(kind));
}

rtError_t rtMemcpyAsync(void* dst, uint64_t destMax, const void* src, uint64_t cnt, rtMemcpyKind_t kind,
                        rtStream_t stm) {
  if (cnt == 0) return RT_ERROR_NONE;
  if (stm != nullptr) Get<Stream>(stm);
  const Copy copy{dst, src, cnt};
  CheckArguments(copy, destMax, kind);
  if (kind == RT_MEMCPY_ADDR_DEVICE_TO_DEVICE) NotModelled("RT_MEMCPY_ADDR_DEVICE_TO_DEVICE");
  const Direction direction = RevisedDirection(copy, kind);
  if (direction == Direction::kHostToHost) return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
  if (dst == src) return RT_ERROR_NONE;
  if (kind == RT_MEMCPY_HOST_TO_DEVICE_EX) {
    CopyLaterFromSnapshot(OwnStream(stm), copy);
    return RT_ERROR_NONE;
  }
  return CopyOnStream(copy, direction, stm);
}
rtError_t rtsMemcpyAsync(void* dst, uint64_t destMax, const void* src, uint64_t cnt, rtMemcpyKind kind,
                         rtMemcpyConfig_t* config, rtStream_t stm) {
  if (config != nullptr && config->numAttrs != 0) NotModelled("attributes");
  return model::rtMemcpyAsync(dst, destMax, src, cnt, LegacyCopyKind(kind), stm);
}

rtError_t rtMemcpy2d(void* dst, uint64_t dstPitch, const void* src, uint64_t srcPitch, uint64_t width, uint64_t height,
                     rtMemcpyKind_t kind) {
  if (width == 0 || height == 0) return RT_ERROR_NONE;
  const Copy copy{dst, src, width, height, dstPitch, srcPitch};
  Check2dArguments(copy, kind);
  if (kind == RT_MEMCPY_DEVICE_TO_DEVICE) return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
  const Direction direction = RevisedDirection(copy, kind);
  Require(direction == Direction::kHostToDevice || direction == Direction::kDeviceToHost,
          "a synchronous 2D copy goes between host and device");
  CopyNow(TheMachine(), copy);
  return RT_ERROR_NONE;
}

rtError_t rtMemcpy2dAsync(void* dst, uint64_t dstPitch, const void* src, uint64_t srcPitch, uint64_t width,
                          uint64_t height, rtMemcpyKind_t kind, rtStream_t stm) {
  if (width == 0 || height == 0) return RT_ERROR_NONE;
  AnyStream(stm);
  const Copy copy{dst, src, width, height, dstPitch, srcPitch};
  Check2dArguments(copy, kind);
  const Direction direction = RevisedDirection(copy, kind);
  Require(direction != Direction::kHostToHost, "a 2D copy cannot go from host to host");
  return CopyOnStream(copy, direction, stm);
}

rtError_t rtMemset(void* devPtr, uint64_t destMax, uint32_t val, uint64_t cnt) {
  if (cnt == 0) return RT_ERROR_NONE;
  Require(devPtr != nullptr, "the pointer is null");
  Machine& machine = CurrentDevice().machine;
  Require(cnt <= destMax, "the count is above the destination's size");
  FillNow(machine, devPtr, cnt, val);
  return RT_ERROR_NONE;
}
rtError_t rtsMemset(void* devPtr, uint64_t destMax, uint32_t val, uint64_t cnt) {
  return model::rtMemset(devPtr, destMax, val, cnt);
}

rtError_t rtMemsetAsync(void* ptr, uint64_t destMax, uint32_t val, uint64_t cnt, rtStream_t stm) {
  if (cnt == 0) return RT_ERROR_NONE;
  if (stm != nullptr) Get<Stream>(stm);
  Require(ptr != nullptr, "the pointer is null");
  Require(cnt <= destMax, "the count is above the destination's size");
  FillLater(OwnStream(stm), ptr, cnt, val);
  return RT_ERROR_NONE;
}
rtError_t rtsMemsetAsync(void* ptr, uint64_t destMax, uint32_t val, uint64_t cnt, rtStream_t stm) {
  return model::rtMemsetAsync(ptr, destMax, val, cnt, stm);
}

}  // namespace fakenpu::model
