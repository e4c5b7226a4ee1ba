// What a failed call leaves behind: the thread's last error, and the text that aclGetRecentErrMsg gives.
#pragma once

#include <cstdint>

#include "stubs/core/services.h"

namespace fakenpu::model {

// `refusal` is null unless the model threw one.
void LeaveError(const Call& call, int64_t status, const Refusal* refusal);

// Clears it. Null if nothing has failed; valid until this thread's next such call.
const char* TakeErrorText();

// From now on any thread gets the text of any thread's failure.
void ShareErrorText();

}  // namespace fakenpu::model
