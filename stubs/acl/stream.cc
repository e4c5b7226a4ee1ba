// Streams.

#include "stubs/acl/acl.h"

namespace fakenpu::model {
namespace {

constexpr std::pair<uint32_t, uint32_t> kAclAndRtFlags[] = {
    {ACL_STREAM_FAST_LAUNCH, RT_STREAM_FAST_LAUNCH},   {ACL_STREAM_FAST_SYNC, RT_STREAM_FAST_SYNC},
    {ACL_STREAM_PERSISTENT, RT_STREAM_PERSISTENT},     {ACL_STREAM_HUGE, RT_STREAM_HUGE},
    {ACL_STREAM_CPU_SCHEDULE, RT_STREAM_CPU_SCHEDULE}, {ACL_STREAM_DEVICE_USE_ONLY, RT_STREAM_CP_PROCESS_USE}};

}  // namespace

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t priority, uint32_t flag) {
  RequireGiven(stream);
  uint32_t flags = 0;
  for (const auto& [acl, rt] : kAclAndRtFlags) flags |= (flag & acl) != 0 ? rt : 0;
  return model::rtStreamCreateWithFlags(stream, static_cast<int32_t>(priority), flags);
}
aclError aclrtCreateStream(aclrtStream* stream) { return model::aclrtCreateStreamWithConfig(stream, 0, 0); }

aclError aclrtDestroyStream(aclrtStream stream) {
  RequireGiven(stream);
  return model::rtStreamDestroy(stream);
}

aclError aclrtDestroyStreamForce(aclrtStream stream) {
  RequireGiven(stream);
  return model::rtStreamDestroyForce(stream);
}

aclError aclrtSynchronizeStream(aclrtStream stream) { return model::rtStreamSynchronize(stream); }
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout) {
  RequireAtTheDoor(timeout >= -1, "the time-out is below -1");
  return model::rtStreamSynchronizeWithTimeout(stream, timeout);
}
aclError aclrtStreamAbort(aclrtStream stream) { return model::rtStreamAbort(stream); }
aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t mode) { return model::rtStreamSetMode(stream, mode); }

aclError aclrtStreamStop(aclrtStream stream) {
  RequireGiven(stream);
  return model::rtsStreamStop(stream);
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
  RequireGiven(status);
  *status = model::rtStreamQuery(stream) == RT_ERROR_NONE ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY;
  return ACL_SUCCESS;
}

aclError aclrtStreamGetId(aclrtStream stream, int32_t* streamId) {
  RequireGiven(streamId);
  return model::rtGetStreamId(stream, streamId);
}

aclError aclrtStreamGetPriority(aclrtStream stream, uint32_t* priority) {
  RequireGiven(priority);
  return model::rtStreamGetPriority(stream, priority);
}

aclError aclrtStreamGetFlags(aclrtStream stream, uint32_t* flags) {
  RequireGiven(flags);
  uint32_t own = 0;
  Check(model::rtStreamGetFlags(stream, &own));
  *flags = 0;
  for (const auto& [acl, rt] : kAclAndRtFlags) *flags |= (own & rt) != 0 ? acl : 0;
  return ACL_SUCCESS;
}

aclError aclrtGetStreamAvailableNum(uint32_t* streamCount) {
  RequireGiven(streamCount);
  return model::rtsStreamGetAvailableNum(streamCount);
}

aclError aclrtGetThreadLastTaskId(uint32_t* taskId) {
  RequireGiven(taskId);
  return model::rtsGetThreadLastTaskId(taskId);
}

aclError aclrtValueWrite(void* devAddr, uint64_t value, uint32_t flag, aclrtStream stream) {
  RequireGiven(devAddr);
  return model::rtsValueWrite(devAddr, value, flag, stream);
}

aclError aclrtValueWait(void* devAddr, uint64_t value, uint32_t flag, aclrtStream stream) {
  RequireGiven(devAddr);
  return model::rtsValueWait(devAddr, value, flag, stream);
}

}  // namespace fakenpu::model
