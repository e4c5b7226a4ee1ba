// The event scheduler, and the processes that serve a host process on its devices.
#include <unistd.h>

#include "stubs/queues/mailbox.h"
#include "stubs/rt/queues.h"

namespace fakenpu::model {

rtError_t rtEschedAttachDevice(int32_t devId) {
  JoinScheduler(QueueDevice(devId));
  return RT_ERROR_NONE;
}

rtError_t rtEschedDettachDevice(int32_t devId) {
  LeaveScheduler(QueueDevice(devId));
  return RT_ERROR_NONE;
}

rtError_t rtEschedCreateGrp(int32_t devId, uint32_t grpId, rtGroupType_t type) {
  Device& device = QueueDevice(devId);
  Require(type >= RT_GRP_TYPE_BIND_DP_CPU && type <= RT_GRP_TYPE_BIND_DP_CPU_EXCLUSIVE,
          "there is no such type of group", Status::kDriver);
  OpenMailbox(device, grpId);
  return RT_ERROR_NONE;
}

rtError_t rtEschedSubscribeEvent(int32_t devId, uint32_t grpId, uint32_t threadId, uint64_t eventBitmap) {
  SubscribeToLetters(QueueDevice(devId), grpId, threadId, eventBitmap);
  return RT_ERROR_NONE;
}

rtError_t rtEschedSubmitEvent(int32_t devId, rtEschedEventSummary_t* evt) {
  Letter letter{static_cast<uint32_t>(Need(evt).eventId), evt->subeventId, evt->msgLen, {}};
  Device& device = QueueDevice(devId);
  Require(letter.kind < Letter::kKinds, "there is no such event", Status::kDriver);
  Require(letter.size <= Letter::kLongest && (letter.size == 0 || evt->msg != nullptr),
          "the message is null, or longer than 128 bytes", Status::kDriver);
  if (evt->dstEngine != RT_MQ_DST_ENGINE_CCPU_HOST && evt->dstEngine != RT_MQ_DST_ENGINE_ACPU_HOST) {
    NotModelled("an event for a process on the device");
  }
  std::copy_n(evt->msg, letter.size, letter.text.begin());
  const char* problem = Post(device.machine, device.physical_id, evt->pid, evt->grpId, letter);
  Require(problem == nullptr, problem, Status::kDriver);
  return RT_ERROR_NONE;
}

rtError_t rtEschedWaitEvent(int32_t devId, uint32_t grpId, uint32_t threadId, int32_t timeout,
                            rtEschedEventSummary_t* evt) {
  Need(evt);
  Device& device = QueueDevice(devId);
  if (const auto last = FinishLetter(device, grpId, threadId);
      last && last->kind == kEnqueued && last->subject < QueueTable::kMostQueues) {
    Queue(device, last->subject).FinishEvent();
  }
  const std::optional<Letter> letter = AwaitLetter(device, grpId, threadId, timeout);
  if (!letter) Refuse(timeout == 0 ? Status::kDriver : Status::kReportTimeout, "no event has come");
  evt->eventId = static_cast<int32_t>(letter->kind);
  evt->subeventId = letter->subject;
  evt->pid = getpid();  // The addressee, not the sender.
  evt->grpId = grpId;
  if (evt->msg == nullptr || evt->msgLen == 0) return RT_ERROR_NONE;
  Require(letter->size <= evt->msgLen, "the message is longer than its buffer", Status::kInternal);
  std::copy_n(letter->text.begin(), evt->msgLen = letter->size, evt->msg);
  if (const auto corruption = TakeCorruption(letter->size)) {
    reinterpret_cast<uint8_t*>(evt->msg)[corruption->offset] ^= corruption->mask;
  }
  return RT_ERROR_NONE;
}

rtError_t rtQueryDevPid(rtBindHostpidInfo_t* info, int32_t* devPid) {
  // Above any of the host's, so that a signal sent to one reaches nobody.
  constexpr uint32_t kFirstDevicePid = 5000000;
  Need(devPid);
  Device& device = TheMachine().DeviceAt(Need(info).chipId);
  info->chipId = device.logic_id;
  if (info->hostPid != getpid()) NotModelled("another process's id");
  Require(!device.contexts.empty() && (info->cpType == RT_DEVDRV_PROCESS_CP1 ||
                                       (info->cpType == RT_DEVDRV_PROCESS_QS && HasQueueScheduler(device))),
          "the device runs no such process for this one", Status::kDriver);
  *devPid = static_cast<int32_t>(kFirstDevicePid + 10 * device.physical_id + info->cpType);
  return RT_ERROR_NONE;
}

}  // namespace fakenpu::model
