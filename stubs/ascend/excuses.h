// A scripted failure has no effect, so it leaves undone what the program did ask for. The checks must not blame the
// program for that.
#pragma once

#include "stubs/core/call.h"

namespace fakenpu {

void ExcuseScriptedFailure(const Call& call, int64_t status);

}  // namespace fakenpu
