// Mbufs.
#include <cstring>

#include "stubs/acl/acl.h"

namespace fakenpu::model {
namespace {

// The program's part of the private area.
char* UserData(aclrtMbuf buf, const void* data, size_t size, size_t offset) {
  constexpr size_t kUserDataSize = 96;
  RequireValid(size <= kUserDataSize && offset <= kUserDataSize - size, "an mbuf has 96 bytes of user data");
  RequireGiven(buf, data);
  void* area = nullptr;
  uint64_t area_size = 0;
  Check(model::rtMbufGetPrivInfo(buf, &area, &area_size));
  return static_cast<char*>(area) + offset;
}

}  // namespace

aclError aclrtAllocBuf(aclrtMbuf* buf, size_t size) {
  RequireGiven(buf);
  RequireValid(size != 0, "the size is 0");
  return model::rtMbufAlloc(buf, size);
}

aclError aclrtFreeBuf(aclrtMbuf buf) {
  RequireGiven(buf);
  return model::rtMbufFree(buf);
}

aclError aclrtGetBufData(const aclrtMbuf buf, void** dataPtr, size_t* size) {
  RequireGiven(buf, dataPtr, size);
  Check(model::rtMbufGetBuffAddr(buf, dataPtr));
  return model::rtMbufGetBuffSize(buf, size);
}

aclError aclrtGetBufDataLen(aclrtMbuf buf, size_t* len) {
  RequireGiven(buf, len);
  return model::rtMbufGetDataLen(buf, len);
}

aclError aclrtSetBufDataLen(aclrtMbuf buf, size_t len) {
  RequireGiven(buf);
  return model::rtMbufSetDataLen(buf, len);
}

aclError aclrtGetBufUserData(const aclrtMbuf buf, void* dataPtr, size_t size, size_t offset) {
  const char* from = UserData(buf, dataPtr, size, offset);
  std::memmove(dataPtr, from, size);
  return ACL_SUCCESS;
}

aclError aclrtSetBufUserData(aclrtMbuf buf, const void* dataPtr, size_t size, size_t offset) {
  char* to = UserData(buf, dataPtr, size, offset);
  std::memmove(to, dataPtr, size);
  return ACL_SUCCESS;
}

aclError aclrtCopyBufRef(const aclrtMbuf buf, aclrtMbuf* newBuf) {
  RequireGiven(buf, newBuf);
  return model::rtMbufCopyBufRef(buf, newBuf);
}

aclError aclrtAppendBufChain(aclrtMbuf headBuf, aclrtMbuf buf) {
  RequireGiven(headBuf, buf);
  return model::rtMbufChainAppend(headBuf, buf);
}

aclError aclrtGetBufChainNum(aclrtMbuf headBuf, uint32_t* num) {
  RequireGiven(headBuf, num);
  return model::rtMbufChainGetMbufNum(headBuf, num);
}

aclError aclrtGetBufFromChain(aclrtMbuf headBuf, uint32_t index, aclrtMbuf* buf) {
  RequireGiven(headBuf, buf);
  return model::rtMbufChainGetMbuf(headBuf, index, buf);
}

}  // namespace fakenpu::model
