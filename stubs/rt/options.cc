// Options that a program sets and reads back: of the process, a context or a stream.
#include <algorithm>

#include "stubs/rt/rt.h"

namespace fakenpu::model {
namespace {

// On the machine, and on a context.
struct SystemOptions : std::array<std::optional<int64_t>, SYS_OPT_RESERVED> {};

struct OperatorTimeout {
  uint64_t microseconds = 0;  // As the program asked; 0 is the longest.
};

struct StreamNotes {
  uint32_t tag = 0;
  uint32_t caches_operators = 0;
};

constexpr uint64_t kThousand = 1000;

void CheckOption(rtSysParamOpt option, rtSysParamOpt end) {
  Require(static_cast<uint32_t>(option) < end, "there is no such option");
}

void CheckValue(rtSysParamOpt option, int64_t value) {
  Require(value >= 0 && value <= (option == SYS_OPT_DETERMINISTIC ? 3 : 1), "the option has no such value");
}

// Hardware counts up to 254 steps.
uint64_t TimeoutInEffect(Machine& machine) {
  constexpr uint64_t kMostSteps = 254;
  const uint64_t step = machine.soc.traits.timeout_step_ns;
  const uint64_t asked = machine.parts.Get<OperatorTimeout>().microseconds;
  const uint64_t longest = kMostSteps * step / kThousand;
  return asked == 0 || asked >= longest ? longest : RoundUp(asked * kThousand, step) / kThousand;
}

rtError_t SetTimeout(uint64_t microseconds) {
  TheMachine().parts.Get<OperatorTimeout>().microseconds = microseconds;
  return RT_ERROR_NONE;
}

Stream& StreamWithPriority(rtStream_t handle) {
  Require(handle != nullptr, "the stream is null");
  return AnyStream(handle);
}

}  // namespace

rtError_t rtSetSysParamOpt(rtSysParamOpt configOpt, int64_t configVal) {
  CheckOption(configOpt, SYS_OPT_RESERVED);
  CheckValue(configOpt, configVal);
  TheMachine().parts.Get<SystemOptions>()[configOpt] = configVal;
  return RT_ERROR_NONE;
}
rtError_t rtsSetSysParamOpt(rtSysParamOpt configOpt, int64_t configVal) {
  return model::rtSetSysParamOpt(configOpt, configVal);
}

rtError_t rtGetSysParamOpt(rtSysParamOpt configOpt, int64_t* configVal) {
  CheckOption(configOpt, SYS_OPT_RESERVED);
  Need(configVal) = TheMachine().parts.Get<SystemOptions>()[configOpt].value_or(0);
  return RT_ERROR_NONE;
}
rtError_t rtsGetSysParamOpt(rtSysParamOpt configOpt, int64_t* configVal) {
  return model::rtGetSysParamOpt(configOpt, configVal);
}

rtError_t rtCtxSetSysParamOpt(rtSysParamOpt configOpt, int64_t configVal) {
  CheckOption(configOpt, SYS_OPT_ENABLE_KERNEL_EARLY_START);
  CheckValue(configOpt, configVal);
  CurrentContext().parts.Get<SystemOptions>()[configOpt] = configVal;
  return RT_ERROR_NONE;
}
rtError_t rtsCtxSetSysParamOpt(rtSysParamOpt configOpt, int64_t configVal) {
  return model::rtCtxSetSysParamOpt(configOpt, configVal);
}

rtError_t rtCtxGetSysParamOpt(rtSysParamOpt configOpt, int64_t* configVal) {
  CheckOption(configOpt, SYS_OPT_ENABLE_KERNEL_EARLY_START);
  Need(configVal);
  const std::optional<int64_t> value = CurrentContext().parts.Get<SystemOptions>()[configOpt];
  if (!value) return ACL_ERROR_RT_SYSPARAMOPT_NOT_SET;
  *configVal = *value;
  return RT_ERROR_NONE;
}
rtError_t rtsCtxGetSysParamOpt(rtSysParamOpt configOpt, int64_t* configVal) {
  return model::rtCtxGetSysParamOpt(configOpt, configVal);
}

rtError_t rtSetOpExecuteTimeOut(uint32_t timeout) { return SetTimeout(timeout * kThousand * kThousand); }
rtError_t rtsSetOpExecuteTimeOut(uint32_t timeout) { return model::rtSetOpExecuteTimeOut(timeout); }

rtError_t rtSetOpExecuteTimeOutWithMs(uint32_t timeout) {
  return SetTimeout(std::min<uint64_t>(timeout, kThousand * kThousand) * kThousand);
}
rtError_t rtsSetOpExecuteTimeOutWithMs(uint32_t timeout) { return model::rtSetOpExecuteTimeOutWithMs(timeout); }

rtError_t rtSetOpExecuteTimeOutV2(uint64_t timeout, uint64_t* actualTimeout) {
  Need(actualTimeout);
  Machine& machine = CurrentDevice().machine;
  SetTimeout(timeout);
  *actualTimeout = TimeoutInEffect(machine);
  return RT_ERROR_NONE;
}

rtError_t rtGetOpTimeOutInterval(uint64_t* interval) {
  Need(interval);
  *interval = CurrentDevice().machine.soc.traits.timeout_step_ns / kThousand;
  return RT_ERROR_NONE;
}

rtError_t rtGetOpExecuteTimeoutV2(uint32_t* timeout) {
  Need(timeout) = RoundUp(TimeoutInEffect(TheMachine()), kThousand) / kThousand;
  return RT_ERROR_NONE;
}

rtError_t rtGetOpExecuteTimeOut(uint32_t* timeout) {
  constexpr uint64_t kSecond = kThousand * kThousand;
  Machine& machine = TheMachine();
  const uint64_t asked = machine.parts.Get<OperatorTimeout>().microseconds;
  Need(timeout) = (asked != 0 ? asked : RoundUp(TimeoutInEffect(machine), kSecond)) / kSecond;
  return RT_ERROR_NONE;
}
rtError_t rtsGetOpExecuteTimeOut(uint32_t* timeout) { return model::rtGetOpExecuteTimeOut(timeout); }

rtError_t rtsStreamSetAttribute(rtStream_t stm, rtStreamAttr stmAttrId, rtStreamAttrValue_t* attrValue) {
  const rtStreamAttrValue_t& value = Need(attrValue);
  switch (stmAttrId) {
    case RT_STREAM_ATTR_FAILURE_MODE:
      return model::rtStreamSetMode(stm, value.failureMode);
    case RT_STREAM_ATTR_FLOAT_OVERFLOW_CHECK:
      return model::rtSetStreamOverflowSwitch(stm, value.overflowSwitch);
    case RT_STREAM_ATTR_USER_CUSTOM_TAG:
      OwnStream(stm).parts.Get<StreamNotes>().tag = value.userCustomTag;
      return RT_ERROR_NONE;
    case RT_STREAM_ATTR_CACHE_OP_INFO:
      Require(value.cacheOpInfoSwitch <= 1, "the switch must be 0 or 1");
      AnyStream(stm).parts.Get<StreamNotes>().caches_operators = value.cacheOpInfoSwitch;
      return RT_ERROR_NONE;
    case RT_STREAM_ATTR_PRIORITY: {
      int32_t least = 0;
      model::rtDeviceGetStreamPriorityRange(&least, nullptr);
      StreamWithPriority(stm).priority = std::clamp(static_cast<int32_t>(value.streamPriority), 0, least);
      return RT_ERROR_NONE;
    }
    default:
      Refuse(Status::kInvalidValue, "there is no such attribute");
  }
}

rtError_t rtsStreamGetAttribute(rtStream_t stm, rtStreamAttr stmAttrId, rtStreamAttrValue_t* attrValue) {
  rtStreamAttrValue_t& value = Need(attrValue);
  switch (stmAttrId) {
    case RT_STREAM_ATTR_FAILURE_MODE:
      return model::rtStreamGetMode(stm, &value.failureMode);
    case RT_STREAM_ATTR_FLOAT_OVERFLOW_CHECK:
      return model::rtGetStreamOverflowSwitch(stm, &value.overflowSwitch);
    case RT_STREAM_ATTR_USER_CUSTOM_TAG:
      value.userCustomTag = OwnStream(stm).parts.Get<StreamNotes>().tag;
      return RT_ERROR_NONE;
    case RT_STREAM_ATTR_CACHE_OP_INFO:
      value.cacheOpInfoSwitch = AnyStream(stm).parts.Get<StreamNotes>().caches_operators;
      return RT_ERROR_NONE;
    case RT_STREAM_ATTR_PRIORITY:
      value.streamPriority = StreamWithPriority(stm).priority;
      return RT_ERROR_NONE;
    default:
      Refuse(Status::kInvalidValue, "there is no such attribute");
  }
}

}  // namespace fakenpu::model
