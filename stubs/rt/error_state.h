// What a failed call leaves behind: the thread's last error, and the text that aclGetRecentErrMsg gives.
#pragma once

#include <cstdint>
#include <string>

#include "stubs/core/call.h"

namespace fakenpu::model {

// `reason` may be null.
void LeaveError(const Call& call, int64_t status, const std::string* reason);

// Clears it. Null if nothing has failed; valid until this thread's next such call.
const char* TakeErrorText();

// From now on any thread gets the text of any thread's failure.
void ShareErrorText();

}  // namespace fakenpu::model
