// Events and notifies.

#include "stubs/rt/event.h"

#include "stubs/acl/acl.h"

namespace fakenpu::model {

aclError aclrtCreateEvent(aclrtEvent* event) {
  RequireGiven(event);
  return model::rtEventCreate(event);
}

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flag) {
  RequireGiven(event);
  return model::rtEventCreateWithFlag(event, flag);
}

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flag) {
  RequireGiven(event);
  return model::rtEventCreateExWithFlag(event, flag);
}

aclError aclrtDestroyEvent(aclrtEvent event) {
  RequireGiven(event);
  return model::rtEventDestroy(event);
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  RequireGiven(event);
  return model::rtEventRecord(event, stream);
}

aclError aclrtRecordEventWithFlag(aclrtEvent event, aclrtStream stream, uint32_t flag) {
  RequireGiven(event);
  RequireValid(flag == ACL_EVENT_RECORD_DEFAULT || flag == ACL_EVENT_RECORD_EXTERNAL, "there is no such flag");
  return RecordEvent(event, stream, flag == ACL_EVENT_RECORD_EXTERNAL);
}

aclError aclrtStreamWaitEventWithFlag(aclrtStream stream, aclrtEvent event, uint32_t timeout, uint32_t flag) {
  RequireGiven(event);
  RequireValid(flag == ACL_EVENT_WAIT_DEFAULT || flag == ACL_EVENT_WAIT_EXTERNAL, "there is no such flag");
  RequireValid(flag == ACL_EVENT_WAIT_DEFAULT || timeout == 0, "an external wait takes no time-out");
  return WaitForEvent(stream, event, timeout, flag == ACL_EVENT_WAIT_EXTERNAL);
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
  RequireGiven(event);
  return model::rtEventReset(event, stream);
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  RequireGiven(event);
  return model::rtStreamWaitEvent(stream, event);
}

aclError aclrtStreamWaitEventWithTimeout(aclrtStream stream, aclrtEvent event, int32_t timeout) {
  RequireGiven(event);
  RequireValid(timeout >= 0, "the time-out is negative");
  return model::rtStreamWaitEventWithTimeout(stream, event, timeout);
}

aclError aclrtSetOpWaitTimeout(uint32_t timeout) { return model::rtSetOpWaitTimeOut(timeout); }

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  RequireGiven(event);
  return model::rtEventSynchronize(event);
}

aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t timeout) {
  RequireAtTheDoor(timeout >= -1, "the time-out is below -1");
  RequireGiven(event);
  return model::rtEventSynchronizeWithTimeout(event, timeout);
}

aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus* status) {
  RequireGiven(event, status);
  *status = model::rtEventQuery(event) == RT_ERROR_NONE ? ACL_EVENT_STATUS_COMPLETE : ACL_EVENT_STATUS_NOT_READY;
  return ACL_SUCCESS;
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  RequireGiven(event, status);
  rtEventStatus_t own = RT_EVENT_INIT;
  Check(model::rtEventQueryStatus(event, &own));
  *status = own == RT_EVENT_RECORDED ? ACL_EVENT_RECORDED_STATUS_COMPLETE : ACL_EVENT_RECORDED_STATUS_NOT_READY;
  return ACL_SUCCESS;
}

aclError aclrtQueryEventWaitStatus(aclrtEvent event, aclrtEventWaitStatus* status) {
  RequireGiven(event, status);
  rtEventWaitStatus_t own = EVENT_STATUS_NOT_READY;
  Check(model::rtEventQueryWaitStatus(event, &own));
  *status = own == EVENT_STATUS_COMPLETE ? ACL_EVENT_WAIT_STATUS_COMPLETE : ACL_EVENT_WAIT_STATUS_NOT_READY;
  return ACL_SUCCESS;
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent) {
  RequireGiven(ms, startEvent, endEvent);
  return model::rtEventElapsedTime(ms, startEvent, endEvent);
}

aclError aclrtEventGetTimestamp(aclrtEvent event, uint64_t* timestamp) {
  RequireGiven(event, timestamp);
  return model::rtEventGetTimeStamp(timestamp, event);
}

aclError aclrtGetEventId(aclrtEvent event, uint32_t* eventId) {
  RequireGiven(event, eventId);
  return model::rtGetEventID(event, eventId);
}

aclError aclrtGetEventAvailNum(uint32_t* eventCount) {
  RequireGiven(eventCount);
  return model::rtGetAvailEventNum(eventCount);
}

aclError aclrtCreateNotify(aclrtNotify* notify, uint64_t flag) {
  RequireGiven(notify);
  return model::rtsNotifyCreate(notify, flag);
}

aclError aclrtDestroyNotify(aclrtNotify notify) {
  RequireGiven(notify);
  return model::rtNotifyDestroy(notify);
}

aclError aclrtRecordNotify(aclrtNotify notify, aclrtStream stream) {
  RequireGiven(notify);
  return model::rtNotifyRecord(notify, stream);
}

aclError aclrtWaitAndResetNotify(aclrtNotify notify, aclrtStream stream, uint32_t timeout) {
  RequireGiven(notify);
  return model::rtNotifyWaitWithTimeOut(notify, stream, timeout);
}

aclError aclrtGetNotifyId(aclrtNotify notify, uint32_t* notifyId) {
  RequireGiven(notify, notifyId);
  return model::rtGetNotifyID(notify, notifyId);
}

aclError aclrtNotifyBatchReset(aclrtNotify* notifies, size_t num) {
  RequireGiven(notifies);
  return model::rtsNotifyBatchReset(notifies, num);
}

}  // namespace fakenpu::model
