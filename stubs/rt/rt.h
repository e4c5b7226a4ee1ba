// What every RT handler needs, and the few pieces of this face that the ACL face builds on.
//
// A handler is the function of the API's name in fakenpu::model. Calls from one handler to another are written
// `model::rtFree(...)`, since argument-dependent lookup would also find the exported function.
#pragma once

#include "stubs/catalog/model.h"
#include "stubs/device/machine.h"

namespace fakenpu::model {

using namespace device;  // NOLINT(google-build-using-namespace): handlers are written in its terms.

// For the checks of arguments that set no last error.
[[noreturn]] inline void RefuseAtTheDoor(const char* reason) {
  throw Refusal{static_cast<int32_t>(Status::kInvalidValue), reason, /*at_the_door=*/true};
}

inline void RequireAtTheDoor(bool holds, const char* reason) {
  if (!holds) RefuseAtTheDoor(reason);
}

// A time-out in milliseconds, which must be positive or -1.
inline Milliseconds CheckedTimeout(int32_t timeout) {
  Require(timeout > 0 || timeout == -1, "the time-out must be positive, or -1 to wait for ever");
  return timeout;
}

// A time-out in seconds, where 0 is none.
inline std::optional<scenario::Duration> SecondsOrNone(uint32_t seconds) {
  return seconds != 0 ? std::optional<scenario::Duration>(std::chrono::seconds(seconds)) : std::nullopt;
}

// Cuts the text to the buffer. Returns whether all of it, and its terminator, fitted.
inline bool WriteText(std::string_view text, char* buffer, size_t capacity) {
  if (capacity != 0) buffer[text.copy(buffer, capacity - 1)] = '\0';
  return text.size() < capacity;
}

// A status that a handler passes on.
inline void Check(int32_t status) { Require(status == 0, "", static_cast<Status>(status)); }

// `padded` is what the runtime takes for `size`.
rtError_t AllocateDeviceMemory(void** pointer, size_t size, size_t padded);

Direction DirectionNamed(rtMemcpyKind_t kind);

// For the kinds of copy that ACL and the rts* functions share; RT_MEMCPY_RESERVED for any other number.
rtMemcpyKind_t LegacyCopyKind(int kind);

}  // namespace fakenpu::model
