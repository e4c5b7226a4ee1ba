// Short-hand for programs that pass buffers.
#pragma once

#include <cstring>
#include <string>

#include "tests/device/program.h"

namespace fakenpu::test {

inline constexpr int kInvalid = ACL_ERROR_RT_PARAM_INVALID;
inline constexpr int kDriver = ACL_ERROR_RT_DRV_INTERNAL_ERROR;
inline constexpr int kUnsupported = ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
inline constexpr int kRepeated = ACL_ERROR_RT_REPEATED_INIT;
inline constexpr int kFull = ACL_ERROR_RT_QUEUE_FULL;
inline constexpr int kEmpty = ACL_ERROR_RT_QUEUE_EMPTY;
inline constexpr rtMemGrpShareAttr_t kMember{1, 1, 1, 1, 0};

inline char* DataOf(void* mbuf) {
  void* data = nullptr;
  OK(rtMbufGetBuffAddr(mbuf, &data));
  return static_cast<char*>(data);
}

inline void* NewMbuf(const std::string& text = "text", size_t size = 64) {
  void* mbuf = nullptr;
  OK(rtMbufAlloc(&mbuf, size));
  std::memcpy(DataOf(mbuf), text.c_str(), text.size() + 1);
  return mbuf;
}

inline void StartHostQueues() {
  const rtMemQueueSetInputPara none{};
  OK(rtMemQueueSet(0, RT_MQ_QUEUE_ENABLE_LOCAL_QUEUE, &none));
  OK(rtMemQueueInit(0));
}

inline rtMemQueueAttr_t Attributes(uint32_t depth, uint32_t deployment = RT_MQ_LOCAL_QUEUE_DEPLOY) {
  rtMemQueueAttr_t attributes{"input", depth, RT_MQ_MODE_PUSH, 0, false, false, 0, 0};
  attributes.deployType = deployment;
  return attributes;
}

inline uint32_t NewQueue(const rtMemQueueAttr_t& attributes = Attributes(8)) {
  uint32_t queue = 0;
  OK(rtMemQueueCreate(0, &attributes, &queue));
  return queue;
}

// The next entry's text, or the status.
inline std::string Take(uint32_t queue) {
  void* mbuf = nullptr;
  if (const int status = rtMemQueueDeQueue(0, queue, &mbuf); status != 0) return std::to_string(status);
  std::string text = DataOf(mbuf);
  OK(rtMbufFree(mbuf));
  return text;
}

inline void FoundGroup(uint64_t kibibytes = 0) {
  rtMemGrpConfig_t config{};
  config.maxMemSize = kibibytes;
  OK(rtMemGrpCreate("group", &config));
  OK(rtMemGrpAddProc("group", getpid(), &kMember));
  OK(rtMemGrpAttach("group", 1000));
}

inline void Subscribe(uint64_t events) {
  OK(rtEschedAttachDevice(0));
  OK(rtEschedCreateGrp(0, 1, RT_GRP_TYPE_BIND_CP_CPU));
  OK(rtEschedSubscribeEvent(0, 1, 0, events));
}

inline int Submit(pid_t pid, uint32_t subevent, std::string message = "") {
  rtEschedEventSummary_t event{pid,
                               1,
                               RT_EVENT_TEST,
                               subevent,
                               static_cast<uint32_t>(message.size()),
                               message.data(),
                               RT_MQ_DST_ENGINE_CCPU_HOST,
                               0};
  return rtEschedSubmitEvent(0, &event);
}

}  // namespace fakenpu::test
