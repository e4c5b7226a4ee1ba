#include "stubs/rt/error_state.h"

#include <fmt/core.h>

#include "stubs/catalog/function_id.h"
#include "stubs/core/apis.h"
#include "stubs/core/describe.h"
#include "stubs/rt/rt.h"

namespace fakenpu::model {
namespace {

struct ErrorText {
  std::string text;
};

// An answer rather than an error: it leaves nothing.
bool IsQuiet(FunctionId function, int64_t status) {
  switch (function) {
    case FunctionId::aclrtGetLastError:
    case FunctionId::aclrtPeekAtLastError:
    case FunctionId::rtGetLastError:
    case FunctionId::rtPeekAtLastError:
      return true;
    case FunctionId::aclrtGetDevice:
    case FunctionId::rtGetDevice:
    case FunctionId::rtsGetDevice:
    case FunctionId::aclrtGetCurrentContext:
    case FunctionId::rtCtxGetCurrent:
    case FunctionId::rtsCtxGetCurrent:
      return status == ACL_ERROR_RT_CONTEXT_NULL;
    case FunctionId::aclrtResetDeviceForce:
    case FunctionId::rtDeviceResetForce:
    case FunctionId::rtsDeviceResetForce:
      return status == ACL_ERROR_RT_CONTEXT_RELEASE_ERROR;
    case FunctionId::rtEschedWaitEvent:
      return status == ACL_ERROR_RT_REPORT_TIMEOUT;
    default:
      return status == ACL_ERROR_RT_STREAM_NOT_COMPLETE || status == ACL_ERROR_RT_EVENT_NOT_COMPLETE ||
             status == ACL_ERROR_RT_QUEUE_EMPTY || status == ACL_ERROR_RT_QUEUE_FULL ||
             status == ACL_ERROR_REPEAT_INITIALIZE || status == ACL_ERROR_RT_REPEATED_INIT;
  }
}

// Only the RT layer sets the last error; ACL's own codes have no 7 in their thousands, and HCCL has its own.
bool SetsLastError(const catalog::Function& function, int64_t status) {
  if (function.convention->unsupported == HCCL_E_NOT_SUPPORT) return false;
  return status != ACL_ERROR_RT_FEATURE_NOT_SUPPORT && (status < ACL_ERROR_INVALID_PARAM || status / 1000 % 10 == 7);
}

}  // namespace

void LeaveError(const Call& call, int64_t status, const std::string* reason) {
  if (IsQuiet(static_cast<FunctionId>(call.id), status)) return;
  ThreadState& thread = ThisThread();
  if (SetsLastError(call.function, status)) thread.last_error = static_cast<int32_t>(status);
  UnreadFailure& failure = thread.machine->shares_failures ? TheMachine().unread_failure : thread.unread_failure;
  failure.function = call.id;
  failure.status = status;
  reason != nullptr ? void(failure.reason = *reason) : failure.reason.clear();
}

const char* TakeErrorText() {
  ThreadState& thread = ThisThread();
  UnreadFailure& failure = thread.machine->shares_failures ? TheMachine().unread_failure : thread.unread_failure;
  if (failure.function == kNoFunction) return nullptr;
  const catalog::Function& function = Functions()[std::exchange(failure.function, kNoFunction)];
  std::string& text = thread.parts.Get<ErrorText>().text;
  text = fmt::format("{} failed with {}{}{}", function.name, DescribeStatus(function, failure.status),
                     failure.reason.empty() ? "" : ": ", failure.reason);
  return text.c_str();
}

void ShareErrorText() { TheMachine().shares_failures = true; }

}  // namespace fakenpu::model
