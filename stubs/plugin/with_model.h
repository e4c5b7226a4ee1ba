// What the exported C functions of this folder share.
#pragma once

#include "stubs/core/services.h"
#include "stubs/device/status.h"

namespace fakenpu {

// These functions do not pass through the core, which would otherwise catch and unlock.
template <typename Body>
int32_t WithModel(const Body& body) {
  const bool held = CurrentThread().holds_model;
  int32_t status = 0;
  try {
    LockModel();
    body();
  } catch (const Refusal& refusal) {
    status = static_cast<int32_t>(refusal.status);
  } catch (const std::exception&) {
    status = static_cast<int32_t>(device::Status::kInternal);
  }
  if (!held) UnlockModel(CurrentThread());
  return status;
}

inline void ReportNamed(const char* kind, const char* message, const Origin& where) {
  const std::optional<FindingKind> known = kind != nullptr ? FindingKindNamed(kind) : std::nullopt;
  device::Require(known && message != nullptr, "there is no such kind, or no message");
  Report(*known, message, where);
}

}  // namespace fakenpu
