// What the handlers for events need of those for models.
#pragma once

#include "stubs/device/graph.h"
#include "stubs/rt/rt.h"

namespace fakenpu::model {

inline bool IsBound(const Stream& stream) { return !stream.capturing && LaneOf(stream) != nullptr; }

// `for_default` is the refusal for a context's default stream.
void RequireCapturable(const Stream& stream, Status for_default);

}  // namespace fakenpu::model
