#include "stubs/rt/error_state.h"

#include <fmt/core.h>

#include <array>

#include "stubs/catalog/function_id.h"
#include "stubs/core/apis.h"
#include "stubs/core/describe.h"
#include "stubs/rt/rt.h"

namespace fakenpu::model {
namespace {

struct ErrorText {
  std::string text;
};

enum class Leaves : uint8_t { kNothing, kText, kTextAndLastError };

constexpr int64_t kAnyStatus = 0;

// Where a function departs from the rule for its status.
struct Exception {
  FunctionId function;
  int64_t status;
  Leaves leaves;
};

constexpr Exception kExceptions[] = {
    // Answers rather than errors.
    {FunctionId::aclrtGetLastError, kAnyStatus, Leaves::kNothing},
    {FunctionId::aclrtPeekAtLastError, kAnyStatus, Leaves::kNothing},
    {FunctionId::rtGetLastError, kAnyStatus, Leaves::kNothing},
    {FunctionId::rtPeekAtLastError, kAnyStatus, Leaves::kNothing},
    {FunctionId::aclrtGetDevice, ACL_ERROR_RT_CONTEXT_NULL, Leaves::kNothing},
    {FunctionId::rtGetDevice, ACL_ERROR_RT_CONTEXT_NULL, Leaves::kNothing},
    {FunctionId::rtsGetDevice, ACL_ERROR_RT_CONTEXT_NULL, Leaves::kNothing},
    {FunctionId::aclrtGetCurrentContext, ACL_ERROR_RT_CONTEXT_NULL, Leaves::kNothing},
    {FunctionId::rtCtxGetCurrent, ACL_ERROR_RT_CONTEXT_NULL, Leaves::kNothing},
    {FunctionId::rtsCtxGetCurrent, ACL_ERROR_RT_CONTEXT_NULL, Leaves::kNothing},
    {FunctionId::rtEschedWaitEvent, ACL_ERROR_RT_REPORT_TIMEOUT, Leaves::kNothing},
    // A forced reset never sets the last error.
    {FunctionId::aclrtResetDeviceForce, ACL_ERROR_RT_CONTEXT_RELEASE_ERROR, Leaves::kNothing},
    {FunctionId::aclrtResetDeviceForce, kAnyStatus, Leaves::kText},
    {FunctionId::rtDeviceResetForce, ACL_ERROR_RT_CONTEXT_RELEASE_ERROR, Leaves::kNothing},
    {FunctionId::rtDeviceResetForce, kAnyStatus, Leaves::kText},
    {FunctionId::rtsDeviceResetForce, ACL_ERROR_RT_CONTEXT_RELEASE_ERROR, Leaves::kNothing},
    {FunctionId::rtsDeviceResetForce, kAnyStatus, Leaves::kText},
    // These pass on what they are told when they ask for the device.
    {FunctionId::aclrtCreateNotify, ACL_ERROR_RT_CONTEXT_NULL, Leaves::kText},
    {FunctionId::rtsNotifyCreate, ACL_ERROR_RT_CONTEXT_NULL, Leaves::kText},
    {FunctionId::aclrtDeviceEnablePeerAccess, ACL_ERROR_RT_CONTEXT_NULL, Leaves::kText},
    {FunctionId::aclrtMemImportFromShareableHandleV2, ACL_ERROR_RT_CONTEXT_NULL, Leaves::kText},
    // For these, what is not supported is an error like any other.
    {FunctionId::aclrtHostRegister, ACL_ERROR_RT_FEATURE_NOT_SUPPORT, Leaves::kTextAndLastError},
    {FunctionId::rtsHostRegister, ACL_ERROR_RT_FEATURE_NOT_SUPPORT, Leaves::kTextAndLastError},
    {FunctionId::aclmdlRIBindStream, ACL_ERROR_RT_FEATURE_NOT_SUPPORT, Leaves::kTextAndLastError},
    {FunctionId::rtModelBindStream, ACL_ERROR_RT_FEATURE_NOT_SUPPORT, Leaves::kTextAndLastError},
    {FunctionId::rtsModelBindStream, ACL_ERROR_RT_FEATURE_NOT_SUPPORT, Leaves::kTextAndLastError},
};

constexpr auto kHasException = [] {
  std::array<bool, kFunctionCount> has{};
  for (const Exception& exception : kExceptions) has[static_cast<size_t>(exception.function)] = true;
  return has;
}();

Leaves LeftBy(const Call& call, int64_t status) {
  for (size_t index = 0; kHasException[call.id] && index < std::size(kExceptions); ++index) {
    const Exception& exception = kExceptions[index];
    if (exception.function == static_cast<FunctionId>(call.id) &&
        (exception.status == status || exception.status == kAnyStatus)) {
      return exception.leaves;
    }
  }
  switch (status) {
    case ACL_ERROR_RT_STREAM_NOT_COMPLETE:
    case ACL_ERROR_RT_EVENT_NOT_COMPLETE:
    case ACL_ERROR_RT_QUEUE_EMPTY:
    case ACL_ERROR_RT_QUEUE_FULL:
    case ACL_ERROR_REPEAT_INITIALIZE:
    case ACL_ERROR_RT_REPEATED_INIT:
      return Leaves::kNothing;
    case ACL_ERROR_RT_FEATURE_NOT_SUPPORT:
      return Leaves::kText;
    default:
      // Only the RT layer sets the last error; ACL's own codes have no 7 in their thousands, and HCCL has its own.
      const bool of_rt = call.function.convention->unsupported != HCCL_E_NOT_SUPPORT &&
                         (status < ACL_ERROR_INVALID_PARAM || static_cast<uint32_t>(status) / 1000 % 10 == 7);
      return of_rt ? Leaves::kTextAndLastError : Leaves::kText;
  }
}

}  // namespace

void LeaveError(const Call& call, int64_t status, const Refusal* refusal) {
  const Leaves leaves = LeftBy(call, status);
  if (leaves == Leaves::kNothing) return;
  ThreadState& thread = ThisThread();
  if (leaves == Leaves::kTextAndLastError && (refusal == nullptr || !refusal->at_the_door)) {
    thread.last_error = static_cast<int32_t>(status);
  }
  UnreadFailure& failure = thread.machine->shares_failures ? TheMachine().unread_failure : thread.unread_failure;
  failure.function = call.id;
  failure.status = status;
  refusal != nullptr ? void(failure.reason = refusal->reason) : failure.reason.clear();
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
