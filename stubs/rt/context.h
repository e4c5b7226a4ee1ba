// How a thread holds its context.
#pragma once

#include "stubs/rt/rt.h"

namespace fakenpu::model {

// A thread that names its context keeps it until that context goes. One that only sets a device loses its context
// whenever it closes a device, even another one.
enum class Hold : uint8_t { kByName, kByDevice };
void MakeCurrent(Context& context, Hold hold);
void DropContextAfterReset();

// Whether any thread has made a context current so far.
bool HasHadContext();

// For the calls that take a null stream for the default one only on some chips, and otherwise for a bad argument. It
// may be any context's.
Stream& NamedOrDefaultStream(rtStream_t handle);

}  // namespace fakenpu::model
