// TDT's queues, which are the runtime's queues on the current device.
#include "stubs/tdt/tdt.h"

namespace fakenpu::model {
namespace {

using Attributes = Record<ResourceKind::kQueueAttributes, acltdtQueueAttr, rtMemQueueAttr_t>;

[[noreturn]] void RefuseOnHost() {
  Refuse(static_cast<Status>(ACL_ERROR_FEATURE_UNSUPPORTED), "only a program that runs on the device can call this");
}

}  // namespace

acltdtQueueAttr* acltdtCreateQueueAttr() { return Attributes::Create(DefaultQueueAttributes()); }
aclError acltdtDestroyQueueAttr(const acltdtQueueAttr* attr) { return Attributes::Destroy(attr); }

aclError acltdtSetQueueAttr(acltdtQueueAttr* attr, acltdtQueueAttrType type, size_t len, const void* param) {
  rtMemQueueAttr_t& attributes = Attributes::Of(attr);
  if (type == ACL_TDT_QUEUE_DEPTH_UINT32) {
    ReadParameter(attributes.depth, param, len);
    return ACL_SUCCESS;
  }
  RequireValid(type == ACL_TDT_QUEUE_NAME_PTR, "there is no such attribute");
  const char* name = nullptr;
  RequireValid(len == sizeof(name), "the length is not that of a pointer");
  ReadParameter(name, param, len);
  SetQueueName(attributes, name);
  return ACL_SUCCESS;
}

aclError acltdtGetQueueAttr(const acltdtQueueAttr* attr, acltdtQueueAttrType type, size_t len, size_t* paramRetSize,
                            void* param) {
  const rtMemQueueAttr_t& attributes = Attributes::Of(attr);
  if (type == ACL_TDT_QUEUE_DEPTH_UINT32) return WriteParameter(attributes.depth, param, len, paramRetSize);
  RequireValid(type == ACL_TDT_QUEUE_NAME_PTR, "there is no such attribute");
  return WriteParameter(&attributes.name[0], param, len, paramRetSize);
}

aclError acltdtCreateQueue(const acltdtQueueAttr* attr, uint32_t* qid) {
  RequireGiven(qid);
  // Programs also fill in the runtime's struct themselves, since it is the same type.
  const bool ours = attr != nullptr && IsHandle(ToWord<const void*>(attr));
  *qid = CreateTdtQueue(CurrentDeviceId(),
                        ours ? Attributes::Of(attr) : (attr != nullptr ? *attr : DefaultQueueAttributes()));
  return ACL_SUCCESS;
}

aclError acltdtDestroyQueue(uint32_t qid) {
  const int32_t device = CurrentDeviceId();
  for (const auto& [from, to] : Queue::Routes(QueueDevice(device))) {
    Require(from != qid && to != qid, "the queue is still part of a route", static_cast<Status>(ACL_ERROR_FAILURE));
  }
  return model::rtMemQueueDestroy(device, qid);
}

aclError acltdtEnqueueData(uint32_t qid, const void* data, size_t dataSize, const void* userData, size_t userDataSize,
                           int32_t timeout, uint32_t /*rsv*/) {
  RequireValid(data != nullptr && dataSize != 0, "there is no data");
  rtMemQueueBuffInfo piece{const_cast<void*>(data), dataSize};
  rtMemQueueBuff_t entry{const_cast<void*>(userData), userDataSize, &piece, 1};
  return model::rtMemQueueEnQueueBuff(CurrentDeviceId(), qid, &entry, timeout);
}

aclError acltdtDequeueData(uint32_t qid, void* data, size_t dataSize, size_t* retDataSize, void* userData,
                           size_t userDataSize, int32_t timeout) {
  RequireGiven(data, retDataSize);
  RequireValid(dataSize != 0, "there is no room for the data");
  const int32_t device = CurrentDeviceId();
  Check(model::rtMemQueuePeek(device, qid, retDataSize, timeout));
  rtMemQueueBuffInfo piece{data, dataSize};
  rtMemQueueBuff_t entry{userData, userDataSize, &piece, 1};
  return model::rtMemQueueDeQueueBuff(device, qid, &entry, timeout);
}

aclError acltdtAllocBuf(size_t /*size*/, uint32_t type, acltdtBuf* buf) {
  RequireValid(type <= ACL_TDT_DVPP_MEM, "there is no such type of buffer");
  RequireGiven(buf);
  RefuseOnHost();
}

aclError acltdtEnqueue(uint32_t, acltdtBuf, int32_t) { RefuseOnHost(); }
aclError acltdtDequeue(uint32_t, acltdtBuf*, int32_t) { RefuseOnHost(); }
aclError acltdtGrantQueue(uint32_t, int32_t, uint32_t, int32_t) { RefuseOnHost(); }
aclError acltdtAttachQueue(uint32_t, int32_t, uint32_t*) { RefuseOnHost(); }
aclError acltdtFreeBuf(acltdtBuf) { RefuseOnHost(); }
aclError acltdtGetBufData(acltdtBuf, void**, size_t*) { RefuseOnHost(); }
aclError acltdtSetBufDataLen(acltdtBuf, size_t) { RefuseOnHost(); }
aclError acltdtGetBufDataLen(acltdtBuf, size_t*) { RefuseOnHost(); }
aclError acltdtAppendBufChain(acltdtBuf, acltdtBuf) { RefuseOnHost(); }
aclError acltdtGetBufChainNum(acltdtBuf, uint32_t*) { RefuseOnHost(); }
aclError acltdtGetBufFromChain(acltdtBuf, uint32_t, acltdtBuf*) { RefuseOnHost(); }
aclError acltdtGetBufUserData(acltdtBuf, void*, size_t, size_t) { RefuseOnHost(); }
aclError acltdtSetBufUserData(acltdtBuf, const void*, size_t, size_t) { RefuseOnHost(); }
aclError acltdtCopyBufRef(acltdtBuf, acltdtBuf*) { RefuseOnHost(); }

}  // namespace fakenpu::model
