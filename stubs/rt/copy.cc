// Copies and fills.
#include "stubs/device/capture.h"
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

// An asynchronous copy of pageable memory is a synchronous one, which a capture can bar; but it has a code of its own.
void RequireCopyMayBlock() {
  Require(!HasBarringCapture(CurrentContext()),
          "a copy of pageable memory is synchronous, and a capture's mode does not allow that",
          static_cast<Status>(ACL_ERROR_RT_CAPTURE_MODE_BLOCK_ASYNC));
}

rtError_t CopyOnStream(const Copy& copy, Direction direction, rtStream_t stream) {
  if (direction != Direction::kDeviceToDevice && InvolvesPageable(copy)) {
    Stream& on = AnyStream(stream);
    if (!on.capturing) RequireCopyMayBlock();
    CopyAfterWaiting(on, {copy});
  } else {
    CopyLater(OwnStream(stream), {copy});
  }
  return RT_ERROR_NONE;
}

// What an attribute can ask for.
enum Checks : uint32_t { kUsualChecks, kTrustKind, kCheckPinned, kTrustKindAndCheckPinned };

uint32_t ChecksIn(const rtMemcpyConfig_t* config, Checks last) {
  if (config == nullptr) return kUsualChecks;
  Require(config->attrs != nullptr || config->numAttrs == 0, "the attributes are null");
  uint32_t checks = kUsualChecks;
  for (uint32_t index = 0; index < config->numAttrs; ++index) {
    Require(config->attrs[index].id == RT_MEMCPY_ATTRIBUTE_CHECK, "there is no such attribute");
    checks = config->attrs[index].value.checkBitmap;
  }
  Require(checks <= last, "there are no such checks");
  return checks;
}

// The rts* functions have two more kinds than ACL, for copies within a device and between two.
rtMemcpyKind_t KindFor(const void* to, const void* from, rtMemcpyKind kind) {
  if (kind != RT_MEMCPY_KIND_INNER_DEVICE_TO_DEVICE && kind != RT_MEMCPY_KIND_INTER_DEVICE_TO_DEVICE)
    return LegacyCopyKind(kind);
  std::array<rtPtrAttributes_t, 2> sides{};
  Check(model::rtsPointerGetAttributes(to, sides.data()));
  Check(model::rtsPointerGetAttributes(from, &sides[1]));
  Require((sides[0].location.id == sides[1].location.id) == (kind == RT_MEMCPY_KIND_INNER_DEVICE_TO_DEVICE),
          "the kind of copy does not match the pointers' devices");
  return RT_MEMCPY_DEVICE_TO_DEVICE;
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
  RequireNoBarringCapture(CurrentContext());
  CopyNow(machine, copy);
  return RT_ERROR_NONE;
}
rtError_t rtMemcpyEx(void* dst, uint64_t destMax, const void* src, uint64_t cnt, rtMemcpyKind_t kind) {
  return model::rtMemcpy(dst, destMax, src, cnt, kind);
}
rtError_t rtsMemcpy(void* dst, uint64_t destMax, const void* src, uint64_t cnt, rtMemcpyKind kind,
                    rtMemcpyConfig_t* config) {
  if (cnt == 0) return RT_ERROR_NONE;
  ChecksIn(config, kTrustKindAndCheckPinned);
  return model::rtMemcpy(dst, destMax, src, cnt, KindFor(dst, src, kind));
}

rtError_t rtMemcpyAsync(void* dst, uint64_t destMax, const void* src, uint64_t cnt, rtMemcpyKind_t kind,
                        rtStream_t stm) {
  if (cnt == 0) return RT_ERROR_NONE;
  if (stm != nullptr) Get<Stream>(stm);
  const Copy copy{dst, src, cnt};
  CheckArguments(copy, destMax, kind);
  if (kind == RT_MEMCPY_ADDR_DEVICE_TO_DEVICE) return model::rtMemcpyD2DAddrAsync(dst, destMax, 0, src, cnt, 0, stm);
  const Direction direction = RevisedDirection(copy, kind);
  Require((kind != RT_MEMCPY_HOST_TO_DEVICE_EX && kind != RT_MEMCPY_DEVICE_TO_HOST_EX) ||
              DirectionOf(copy) == DirectionNamed(kind),
          "the kind of copy does not match the pointers");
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
  return cnt == 0 ? RT_ERROR_NONE
                  : model::rtMemcpyAsyncEx(dst, destMax, src, cnt, KindFor(dst, src, kind), stm, config);
}
rtError_t rtMemcpyAsyncEx(void* dst, uint64_t destMax, const void* src, uint64_t cnt, rtMemcpyKind_t kind,
                          rtStream_t stm, rtMemcpyConfig_t* memcpyConfig) {
  if (cnt == 0) return RT_ERROR_NONE;
  // Our driver can tell pageable memory, so the check for it changes nothing.
  return ChecksIn(memcpyConfig, kCheckPinned) == kTrustKind
             ? model::rtMemcpyAsyncWithoutCheckKind(dst, destMax, src, cnt, kind, stm)
             : model::rtMemcpyAsync(dst, destMax, src, cnt, kind, stm);
}
rtError_t rtMemcpyAsyncWithoutCheckKind(void* dst, uint64_t destMax, const void* src, uint64_t cnt, rtMemcpyKind_t kind,
                                        rtStream_t stm) {
  Require(cnt == 0 || kind != RT_MEMCPY_DEFAULT, "a kind that is not checked must be named");
  return model::rtMemcpyAsync(dst, destMax, src, cnt, kind, stm);
}
// Quality of service changes only the speed.
rtError_t rtMemcpyAsyncWithCfg(void* dst, uint64_t destMax, const void* src, uint64_t cnt, rtMemcpyKind_t kind,
                               rtStream_t stm, uint32_t /*qosCfg*/) {
  return model::rtMemcpyAsync(dst, destMax, src, cnt, kind, stm);
}
rtError_t rtMemcpyAsyncWithCfgV2(void* dst, uint64_t destMax, const void* src, uint64_t cnt, rtMemcpyKind_t kind,
                                 rtStream_t stm, const rtTaskCfgInfo_t* /*cfgInfo*/) {
  return model::rtMemcpyAsync(dst, destMax, src, cnt, kind, stm);
}

rtError_t rtMemcpyD2DAddrAsync(void* dst, uint64_t dstMax, uint64_t dstOffset, const void* src, uint64_t cnt,
                               uint64_t srcOffset, rtStream_t stm) {
  if (cnt == 0) return RT_ERROR_NONE;
  const Copy copy{dst, src, cnt};
  CheckArguments(copy, dstMax, RT_MEMCPY_ADDR_DEVICE_TO_DEVICE);
  CopyIndirectLater(OwnStream(stm), copy, dstOffset, srcOffset);
  return RT_ERROR_NONE;
}
rtError_t rtMemcpyAsyncWithOffset(void** dst, uint64_t dstMax, uint64_t dstDataOffset, const void** src, uint64_t cnt,
                                  uint64_t srcDataOffset, rtMemcpyKind kind, rtStream_t stm) {
  Require(cnt == 0 || kind == RT_MEMCPY_KIND_INNER_DEVICE_TO_DEVICE, "the copy must stay within a device");
  return model::rtMemcpyD2DAddrAsync(static_cast<void*>(dst), dstMax, dstDataOffset, static_cast<const void*>(src), cnt,
                                     srcDataOffset, stm);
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
  RequireNoBarringCapture(CurrentContext());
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

rtError_t rtsMemcpy2D(rtMemcpy2DParams_t* params, rtMemcpyConfig_t* config) {
  const auto [to, from, to_pitch, from_pitch, width, height, kind] = Need(params);
  if (width == 0 || height == 0) return RT_ERROR_NONE;
  Require(config == nullptr, "the configuration is reserved and must be null");
  return model::rtMemcpy2d(to, to_pitch, from, from_pitch, width, height, KindFor(to, from, kind));
}

rtError_t rtsMemcpy2DAsync(rtMemcpy2DParams_t* params, rtMemcpyConfig_t* config, rtStream_t stm) {
  const auto [to, from, to_pitch, from_pitch, width, height, kind] = Need(params);
  if (width == 0 || height == 0) return RT_ERROR_NONE;
  Require(config == nullptr, "the configuration is reserved and must be null");
  return model::rtMemcpy2dAsync(to, to_pitch, from, from_pitch, width, height, KindFor(to, from, kind), stm);
}

rtError_t rtMemset(void* devPtr, uint64_t destMax, uint32_t val, uint64_t cnt) {
  if (cnt == 0) return RT_ERROR_NONE;
  Require(devPtr != nullptr, "the pointer is null");
  Machine& machine = CurrentDevice().machine;
  RequireNoBarringCapture(CurrentContext());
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
