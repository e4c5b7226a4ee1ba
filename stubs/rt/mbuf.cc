// Mbufs, and the bare buffers from which they can be built.
#include "stubs/queues/buffer.h"
#include "stubs/rt/rt.h"

namespace fakenpu::model {

// The zones that it configures only make allocation faster.
rtError_t rtMbufInit(rtMemBuffCfg_t* cfg) {
  Need(cfg);
  return RT_ERROR_NONE;
}

rtError_t rtMbufAlloc(rtMbufPtr_t* memBuf, uint64_t size) {
  Need(memBuf);
  *memBuf = Buffer::Allocate(TheMachine(), size).handle();
  return RT_ERROR_NONE;
}
// The driver too allocates from the process's own group, whichever is named.
rtError_t rtMbufAllocEx(rtMbufPtr_t* memBuf, uint64_t size, uint64_t /*flag*/, int32_t /*grpId*/) {
  return model::rtMbufAlloc(memBuf, size);
}

rtError_t rtMbufFree(rtMbufPtr_t memBuf) {
  Release(Buffer::ToFree(memBuf));
  return RT_ERROR_NONE;
}

rtError_t rtMbufSetDataLen(rtMbufPtr_t memBuf, uint64_t len) {
  const Buffer& buffer = Buffer::Of(memBuf);
  Require(len != 0 && len <= buffer.size, "the length is 0, or more than the mbuf holds");
  buffer.reference().length = len;
  return RT_ERROR_NONE;
}

rtError_t rtMbufGetDataLen(rtMbufPtr_t memBuf, uint64_t* len) {
  Need(len) = Buffer::Of(memBuf).reference().length;
  return RT_ERROR_NONE;
}

rtError_t rtMbufGetBuffAddr(rtMbufPtr_t memBuf, void** buf) {
  Need(buf) = Buffer::Of(memBuf).pointer();
  return RT_ERROR_NONE;
}

rtError_t rtMbufGetBuffSize(rtMbufPtr_t memBuf, uint64_t* totalSize) {
  Need(totalSize) = Buffer::Of(memBuf).size;
  return RT_ERROR_NONE;
}

rtError_t rtMbufGetPrivInfo(rtMbufPtr_t memBuf, void** priv, uint64_t* size) {
  Need(size);
  Need(priv) = Buffer::Of(memBuf).reference().note.data();
  *size = Reference::kNoteSize;
  return RT_ERROR_NONE;
}

rtError_t rtMbufCopyBufRef(rtMbufPtr_t memBuf, rtMbufPtr_t* newMemBuf) {
  Need(newMemBuf);
  *newMemBuf = Buffer::Of(memBuf).CopyReference().handle();
  return RT_ERROR_NONE;
}

rtError_t rtMbufChainAppend(rtMbufPtr_t memBufChainHead, rtMbufPtr_t memBuf) {
  Buffer::Of(memBufChainHead).Append(Buffer::Of(memBuf));
  return RT_ERROR_NONE;
}

rtError_t rtMbufChainGetMbufNum(rtMbufPtr_t memBufChainHead, uint32_t* num) {
  Need(num) = Buffer::Of(memBufChainHead).AsHead().chain_size();
  return RT_ERROR_NONE;
}

rtError_t rtMbufChainGetMbuf(rtMbufPtr_t memBufChainHead, uint32_t index, rtMbufPtr_t* memBuf) {
  Need(memBuf);
  Buffer& head = Buffer::Of(memBufChainHead).AsHead();
  Require(index < head.chain_size(), "the chain is not that long",
          index < Buffer::kLongestChain ? Status::kDriver : Status::kInvalidValue);
  *memBuf = head.ChainAt(index).handle();
  return RT_ERROR_NONE;
}

rtError_t rtBuffAlloc(const uint64_t size, void** buff) {
  Need(buff);
  Buffer& buffer = Buffer::Allocate(TheMachine(), size);
  buffer.bare = true;
  *buff = buffer.pointer();
  return RT_ERROR_NONE;
}

rtError_t rtBuffFree(void* buff) {
  Release(Buffer::BareAt(buff));
  return RT_ERROR_NONE;
}

rtError_t rtMbufBuild(void* buff, const uint64_t size, rtMbufPtr_t* mbufPtr) {
  Need(mbufPtr);
  Buffer& buffer = Buffer::BareAt(buff);
  Require(size != 0 && size <= buffer.size, "the size is 0, or more than the buffer holds");
  *mbufPtr = buffer.Remake(size, size).handle();
  return RT_ERROR_NONE;
}

rtError_t rtMbufUnBuild(const rtMbufPtr_t mbufPtr, void** buff, uint64_t* size) {
  Need(buff);
  Need(size);
  Buffer& whole = Buffer::Of(mbufPtr).AsHead();
  Require(whole.IsAlone(), "the mbuf is in a chain, or shares its data with another");
  Buffer& buffer = whole.Remake(whole.size, 0);
  buffer.bare = true;
  *buff = buffer.pointer();
  *size = buffer.size;
  return RT_ERROR_NONE;
}

}  // namespace fakenpu::model
