// Queues. Those on the host pass mbufs; those on a device take copies of the caller's bytes.
#include <set>

#include "stubs/device/transfer.h"
#include "stubs/rt/queues.h"

namespace fakenpu::model {
namespace {

struct QueueSetup {
  bool host_queues = false;
  std::set<uint32_t> initialised;  // Devices.
};

struct QueueScheduler {};

QueueSetup& Setup() { return ProcessPart<QueueSetup>(TheMachine()); }

void RequireHostQueues() {
  Require(Setup().host_queues, "this needs rtMemQueueSet with RT_MQ_QUEUE_ENABLE_LOCAL_QUEUE first",
          Status::kNotSupported);
}

Queue HostQueue(int32_t devId, uint32_t qid) {
  Device& device = QueueDevice(devId);
  RequireHostQueues();
  const Queue queue(device, qid);
  Require(queue.on_host(), "only a local queue passes mbufs", Status::kNotSupported);
  return queue;
}

Queue DeviceQueue(int32_t devId, uint32_t qid) {
  Device& device = QueueDevice(devId);
  const Queue queue(device, qid);
  Require(!queue.on_host(), "a local queue passes only mbufs", Status::kNotSupported);
  device.RequireWorking();
  return queue;
}

// Checks the caller's memory, and returns its size.
uint64_t CheckedSize(const rtMemQueueBuff_t* pieces, bool write) {
  Require(Need(pieces).buffCount != 0 && pieces->buffInfo != nullptr, "no memory is given");
  Require(pieces->contextLen <= Reference::kNoteSize, "the context is longer than 256 bytes");
  Require(pieces->contextLen == 0 || pieces->contextAddr != nullptr, "the context is null");
  if (pieces->contextLen != 0) Resolve(TheMachine(), pieces->contextAddr, pieces->contextLen, write);
  uint64_t total = 0;
  for (uint32_t index = 0; index < pieces->buffCount; ++index) {
    const rtMemQueueBuffInfo& piece = pieces->buffInfo[index];
    Require(piece.addr != nullptr && piece.len != 0, "a piece is null or empty");
    total += Resolve(TheMachine(), piece.addr, piece.len, write).size;
  }
  return total;
}

// An entry that is ours while we copy to or from it.
class Staged {
 public:
  explicit Staged(Buffer& buffer) : buffer_(buffer.Shared<Buffer>()) { buffer.runtime_owned = true; }
  Staged(const Staged&) = delete;
  Staged& operator=(const Staged&) = delete;
  ~Staged() { Release(*buffer_); }

  Buffer& buffer() const { return *buffer_; }

  // A rule's offset counts through the data, and then the context.
  void Transfer(const rtMemQueueBuff_t& pieces, bool inward) const {
    std::vector<Copy> copies;
    const auto add = [&](void* ours, void* theirs, size_t size) {
      if (size != 0) copies.push_back(inward ? Copy{ours, theirs, size} : Copy{theirs, ours, size});
    };
    for (size_t index = 0, done = 0; index < pieces.buffCount; ++index) {
      const size_t size = std::min(pieces.buffInfo[index].len, buffer_->size - done);
      add(static_cast<char*>(buffer_->pointer()) + done, pieces.buffInfo[index].addr, size);
      done += size;
    }
    add(buffer_->reference().note.data(), pieces.contextAddr, pieces.contextLen);
    CopyNow(TheMachine(), copies);
  }

 private:
  std::shared_ptr<Buffer> buffer_;
};

}  // namespace

bool HasQueueScheduler(Device& device) { return device.parts.Find<QueueScheduler>() != nullptr; }

rtError_t rtMemQueueInitQS(int32_t devId, const char_t* /*grpName*/) {
  QueueDevice(devId).parts.Get<QueueScheduler>();
  return RT_ERROR_NONE;
}

rtError_t rtMemQueueInit(int32_t devId) {
  const bool first = Setup().initialised.insert(QueueDevice(devId).user_id).second;
  return first || Setup().host_queues ? RT_ERROR_NONE : ACL_ERROR_RT_REPEATED_INIT;
}

rtError_t rtMemQueueSet(int32_t devId, rtMemQueueSetCmdType cmd, const rtMemQueueSetInputPara* input) {
  Device& device = QueueDevice(devId);
  Need(input);
  if (cmd == RT_MQ_QUEUE_ENABLE_LOCAL_QUEUE) {
    Setup().host_queues = true;
    return RT_ERROR_NONE;
  }
  RequireHostQueues();
  struct WorkMode {
    uint32_t qid;
    uint32_t mode;
  };
  Require(cmd == RT_MQ_QUEUE_SET_WORK_MODE && input->inLen >= sizeof(WorkMode), "there is no such setting");
  const WorkMode& wanted = Need(static_cast<const WorkMode*>(input->inBuff));
  Require(wanted.mode == RT_MQ_MODE_PUSH || wanted.mode == RT_MQ_MODE_PULL, "there is no such work mode");
  Queue(device, wanted.qid).SetPull(wanted.mode == RT_MQ_MODE_PULL);
  return RT_ERROR_NONE;
}

rtError_t rtMemQueueCreate(int32_t devId, const rtMemQueueAttr_t* queAttr, uint32_t* qid) {
  Need(qid);
  Need(queAttr);
  const std::string_view name(queAttr->name, strnlen(queAttr->name, RT_MQ_MAX_NAME_LEN));
  Require(queAttr->depth >= RT_MQ_DEPTH_MIN, "a queue's depth is at least 2");
  Require(name.size() < RT_MQ_MAX_NAME_LEN, "the name is too long");
  Require(queAttr->workMode <= RT_MQ_MODE_PULL, "there is no such work mode");
  Device& device = QueueDevice(devId);
  Require(Setup().initialised.count(device.user_id) != 0, "call rtMemQueueInit first", Status::kDriver);
  *qid = Queue::Create(device,
                       {name, queAttr->depth, Setup().host_queues && queAttr->deployType == RT_MQ_LOCAL_QUEUE_DEPLOY,
                        queAttr->workMode == RT_MQ_MODE_PULL, queAttr->overWriteFlag,
                        queAttr->flowCtrlFlag ? int64_t{queAttr->flowCtrlDropTime} : -1});
  return RT_ERROR_NONE;
}

rtError_t rtMemQueueDestroy(int32_t devId, uint32_t qid) {
  Queue(QueueDevice(devId), qid).Destroy();
  return RT_ERROR_NONE;
}

rtError_t rtMemQueueReset(int32_t devId, uint32_t qid) {
  Queue(QueueDevice(devId), qid).Clear();
  return RT_ERROR_NONE;
}

rtError_t rtMemQueueGetQidByName(int32_t devId, const char_t* name, uint32_t* qId) {
  Need(name);
  Need(qId);
  Device& device = QueueDevice(devId);
  RequireHostQueues();
  *qId = Queue::Named(device, CheckedName(name, RT_MQ_MAX_NAME_LEN));
  return RT_ERROR_NONE;
}

rtError_t rtMemQueueGrant(int32_t devId, uint32_t qid, int32_t pid, rtMemQueueShareAttr_t* attr) {
  Need(attr);
  Queue(QueueDevice(devId), qid).Grant(pid, {attr->manage != 0, attr->read != 0, attr->write != 0});
  return RT_ERROR_NONE;
}

rtError_t rtMemQueueAttach(int32_t devId, uint32_t qid, int32_t timeOut) {
  Queue(QueueDevice(devId), qid).AwaitAccess(timeOut);
  return RT_ERROR_NONE;
}

rtError_t rtMemQueueQueryInfo(int32_t devId, uint32_t qid, rtMemQueueInfo_t* queInfo) {
  enum : int32_t { kNormal, kEmpty, kFull };
  Need(queInfo);
  const Queue::State state = Queue(QueueDevice(devId), qid).Look();
  *queInfo = {static_cast<int32_t>(qid), static_cast<int32_t>(state.size), state.depth,
              state.full ? kFull : (state.size == 0 ? kEmpty : kNormal)};
  return RT_ERROR_NONE;
}

rtError_t rtMemQueueQuery(int32_t devId, rtMemQueueQueryCmd_t cmd, const void* inBuff, uint32_t inLen, void* outBuff,
                          uint32_t* outLen) {
  Require(cmd == RT_MQ_QUERY_QUE_ATTR_OF_CUR_PROC, "the runtime answers only RT_MQ_QUERY_QUE_ATTR_OF_CUR_PROC");
  Require(inLen >= sizeof(uint32_t) && Need(outLen) >= sizeof(rtMemQueueShareAttr_t), "a buffer is too small");
  const QueueRights rights = Queue(QueueDevice(devId), Need(static_cast<const uint32_t*>(inBuff))).Look().rights;
  Need(static_cast<rtMemQueueShareAttr_t*>(outBuff)) = {rights.manage, rights.read, rights.write, 0};
  return RT_ERROR_NONE;
}

rtError_t rtMemQueueEnQueue(int32_t devId, uint32_t qid, void* memBuf) {
  Require(memBuf != nullptr, "the mbuf is null");
  const Queue queue = HostQueue(devId, qid);
  queue.Push(Buffer::Of(memBuf), 0);
  return RT_ERROR_NONE;
}

rtError_t rtMemQueueDeQueue(int32_t devId, uint32_t qid, void** memBuf) {
  Need(memBuf);
  const Buffer& buffer = HostQueue(devId, qid).Pop(0);
  if (const auto corruption = TakeCorruption(buffer.size)) {
    static_cast<uint8_t*>(buffer.pointer())[corruption->offset] ^= corruption->mask;
  }
  *memBuf = buffer.handle();
  return RT_ERROR_NONE;
}

rtError_t rtMemQueuePeek(int32_t devId, uint32_t qid, size_t* bufLen, int32_t timeout) {
  Need(bufLen);
  *bufLen = DeviceQueue(devId, qid).NextSize(timeout);
  return RT_ERROR_NONE;
}

rtError_t rtMemQueueEnQueueBuff(int32_t devId, uint32_t qid, rtMemQueueBuff_t* inBuf, int32_t timeout) {
  const uint64_t size = CheckedSize(inBuf, false);
  const Queue queue = DeviceQueue(devId, qid);
  queue.AwaitRoom(timeout);
  const Staged entry(Buffer::Allocate(TheMachine(), size));
  entry.Transfer(*inBuf, true);
  queue.Push(entry.buffer(), timeout);
  return RT_ERROR_NONE;
}

rtError_t rtMemQueueDeQueueBuff(int32_t devId, uint32_t qid, rtMemQueueBuff_t* outBuf, int32_t timeout) {
  const uint64_t room = CheckedSize(outBuf, true);
  Staged(DeviceQueue(devId, qid).Pop(timeout, room)).Transfer(*outBuf, false);
  return RT_ERROR_NONE;
}

rtError_t rtQueueSubscribe(int32_t devId, uint32_t qId, uint32_t groupId, int32_t type) {
  enum : int32_t { kAsOneOfAGroup = 1, kSingly = 2 };
  const Queue queue(QueueDevice(devId), qId);
  Require(type <= kSingly, "there is no such type of subscription", Status::kDriver);
  if (type == kAsOneOfAGroup) NotModelled("one event for a group of queues");
  queue.ListenForEntries(groupId);
  return RT_ERROR_NONE;
}

rtError_t rtQueueSubF2NFEvent(int32_t devId, uint32_t qId, uint32_t groupId) {
  Queue(QueueDevice(devId), qId).ListenForRoom(groupId);
  return RT_ERROR_NONE;
}

}  // namespace fakenpu::model
