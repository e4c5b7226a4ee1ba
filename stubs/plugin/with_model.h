// What the exported C functions of this folder share.
#pragma once

#include "stubs/core/services.h"
#include "stubs/device/status.h"

namespace fakenpu {

// These functions do not pass through the core, which would otherwise catch and unlock.
template <typename Body>
int32_t WithModel(const Body& body) {
  const ModelVisit visit;
  try {
    LockModel();
    body();
    return 0;
  } catch (const Refusal& refusal) {
    return static_cast<int32_t>(refusal.status);
  } catch (const std::exception&) {
    return static_cast<int32_t>(device::Status::kInternal);
  }
}

inline void ReportNamed(const char* kind, const char* message, const Origin& where) {
  const std::optional<FindingKind> known = kind != nullptr ? FindingKindNamed(kind) : std::nullopt;
  device::Require(known && message != nullptr, "there is no such kind, or no message");
  Report(*known, message, where);
}

}  // namespace fakenpu
