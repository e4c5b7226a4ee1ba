// Notifies.
#include "stubs/device/notify.h"

#include "stubs/device/event.h"
#include "stubs/rt/rt.h"

namespace fakenpu::model {

rtError_t rtNotifyCreateWithFlag(int32_t deviceId, rtNotify_t* notify, uint32_t /*flag*/) {
  Need(notify);
  TheMachine().DeviceAt(deviceId);
  *notify = Notify::Create(CurrentDevice()).handle();
  return RT_ERROR_NONE;
}
rtError_t rtNotifyCreate(int32_t deviceId, rtNotify_t* notify) {
  return model::rtNotifyCreateWithFlag(deviceId, notify, 0);
}
rtError_t rtsNotifyCreate(rtNotify_t* notify, uint64_t flag) {
  Need(notify);
  Require(flag <= ACL_NOTIFY_DEVICE_USE_ONLY, "there is no such flag");
  return model::rtNotifyCreateWithFlag(static_cast<int32_t>(CurrentDevice().user_id), notify, flag);
}

rtError_t rtNotifyDestroy(rtNotify_t notify) {
  auto& flag = Get<Notify>(notify);
  if (PeekAtContext() == nullptr) CurrentContext();  // It needs a context, but not a working device.
  Release(flag);
  return RT_ERROR_NONE;
}
rtError_t rtsNotifyDestroy(rtNotify_t notify) { return model::rtNotifyDestroy(notify); }

rtError_t rtNotifyRecord(rtNotify_t notify, rtStream_t stm) {
  auto& flag = Get<Notify>(notify);
  flag.Record(OwnStream(stm));
  return RT_ERROR_NONE;
}
rtError_t rtsNotifyRecord(rtNotify_t notify, rtStream_t stm) { return model::rtNotifyRecord(notify, stm); }

rtError_t rtNotifyWaitWithTimeOut(rtNotify_t notify, rtStream_t stm, uint32_t timeOut) {
  auto& flag = Get<Notify>(notify);
  flag.WaitAndReset(OwnStream(stm), SecondsOrNone(timeOut));
  return RT_ERROR_NONE;
}
rtError_t rtsNotifyWaitAndReset(rtNotify_t notify, rtStream_t stm, uint32_t timeout) {
  return model::rtNotifyWaitWithTimeOut(notify, stm, timeout);
}
rtError_t rtNotifyWait(rtNotify_t notify, rtStream_t stm) {
  auto& flag = Get<Notify>(notify);
  flag.WaitAndReset(OwnStream(stm), TheMachine().parts.Get<WaitLimit>().time);
  return RT_ERROR_NONE;
}

rtError_t rtNotifyReset(rtNotify_t notify) {
  Get<Notify>(notify).Reset();
  return RT_ERROR_NONE;
}

rtError_t rtsNotifyBatchReset(rtNotify_t* notifies, uint32_t num) {
  Require(notifies != nullptr && num != 0, "there are no notifies");
  for (uint32_t index = 0; index < num; ++index) Check(model::rtNotifyReset(notifies[index]));
  return RT_ERROR_NONE;
}

rtError_t rtGetNotifyID(rtNotify_t notify, uint32_t* notifyId) {
  const uint32_t id = Get<Notify>(notify).id;
  Need(notifyId) = id;
  return RT_ERROR_NONE;
}
rtError_t rtsNotifyGetId(rtNotify_t notify, uint32_t* notifyId) { return model::rtGetNotifyID(notify, notifyId); }

}  // namespace fakenpu::model
