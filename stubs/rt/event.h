// The forms of record and wait that take ACL's flag, which have no public RT function.
#pragma once

#include "stubs/rt/rt.h"

namespace fakenpu::model {

// With `external`, a capture takes the call to be about the world outside its graph.
rtError_t RecordEvent(rtEvent_t event, rtStream_t stream, bool external);
rtError_t WaitForEvent(rtStream_t stream, rtEvent_t event, uint32_t timeout, bool external);

}  // namespace fakenpu::model
