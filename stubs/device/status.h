// How the device refuses. Each status has the runtime's number for it, so that a scripted code is one too.
#pragma once

#include <cstdint>
#include <string>

#include "stubs/core/services.h"

namespace fakenpu::device {

enum class Status : int32_t {
  kOk = 0,
  kInvalidValue = 107000,
  kInvalidDevice = 107001,
  kNoContext = 107002,
  kOtherContext = 107003,
  kModelContext = 107004,
  kStreamModel = 107005,
  kNoTimestamp = 107006,
  kUnaligned = 107008,
  kStreamSubscription = 107011,
  kThreadSubscription = 107012,
  kNotSubscribed = 107015,
  kInvalidHandle = 107017,
  kTaskTimeout = 107020,
  kStreamAborted = 107023,
  kCaptureDependency = 107024,
  kStreamUnjoined = 107025,
  kModelCapturing = 107026,
  kCapturing = 107027,
  kEventCaptured = 107028,
  kNotCapturing = 107029,
  kCaptureMode = 107030,
  kCaptureImplicit = 107031,
  kCaptureConflict = 107032,
  kTaskGroupStatus = 107033,
  kTaskGroupInterrupted = 107034,
  kCaptureUnmatched = 107036,
  kModelRunning = 107037,
  kCaptureWrongThread = 107038,
  kNotSupported = 207000,
  kOutOfMemory = 207001,
  kNoDevice = 207004,
  kOutOfEvents = 207007,
  kOutOfStreams = 207008,
  kOutOfNotifies = 207009,
  kInternal = 507000,
  kNothingToRelease = 507007,
  kModelFailed = 507011,
  kReportTimeout = 507012,
  kCoreException = 507015,
  kCpuException = 507018,
  kLabelContext = 507031,
  kStreamTimeout = 507046,
  kEventTimeout = 507047,
  kPeerTimeout = 507048,
  kDriver = 507899,
  kCaptureInvalidated = 507903,
};

// Ends the call. The reason becomes the runtime's error text.
[[noreturn]] inline void Refuse(Status status, std::string reason) {
  throw Refusal{static_cast<int32_t>(status), std::move(reason)};
}

inline void Require(bool holds, const char* reason, Status status = Status::kInvalidValue) {
  if (!holds) Refuse(status, reason);
}

// What an argument points to.
template <typename T>
T& Need(T* pointer) {
  Require(pointer != nullptr, "a pointer argument is null");
  return *pointer;
}

}  // namespace fakenpu::device
