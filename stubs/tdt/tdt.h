// What TDT's queues and channels share.
#pragma once

#include "stubs/acl/record.h"
#include "stubs/rt/queues.h"

namespace fakenpu::model {

inline uint32_t CreateTdtQueue(int32_t device, const rtMemQueueAttr_t& attributes) {
  model::rtMemQueueInit(device);
  uint32_t id = 0;
  Check(model::rtMemQueueCreate(device, &attributes, &id));
  return id;
}

inline rtMemQueueAttr_t DefaultQueueAttributes() {
  rtMemQueueAttr_t attributes{};
  attributes.depth = 8;
  attributes.workMode = RT_MQ_MODE_DEFAULT;
  return attributes;
}

inline void SetQueueName(rtMemQueueAttr_t& attributes, const char* name) {
  RequireGiven(name);
  RequireValid(strnlen(name, sizeof(attributes.name)) < sizeof(attributes.name), "the name is too long");
  WriteText(name, attributes.name, sizeof(attributes.name));
}

// Parameters that are passed as bytes and a length.
template <typename T>
void ReadParameter(T& value, const void* bytes, size_t size) {
  RequireGiven(bytes);
  RequireValid(size <= sizeof(T), "the length is more than the parameter's");
  std::memcpy(static_cast<void*>(&value), bytes, size);
}

template <typename T>
aclError WriteParameter(const T& value, void* bytes, size_t room, size_t* size) {
  RequireGiven(bytes, size);
  RequireValid(room >= sizeof(T), "the length is less than the parameter's");
  std::memcpy(bytes, &value, *size = sizeof(T));
  return ACL_SUCCESS;
}

inline int32_t CurrentDeviceId() {
  int32_t device = 0;
  Check(model::rtGetDevice(&device));
  return device;
}

}  // namespace fakenpu::model
