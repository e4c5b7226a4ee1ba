// Memory, events and notifies between processes.
#include <cstring>

#include "stubs/acl/acl.h"

namespace fakenpu::model {

aclError aclrtIpcMemGetExportKey(void* devPtr, size_t size, char* key, size_t len, uint64_t flags) {
  RequireGiven(devPtr, key);
  return model::rtsIpcMemGetExportKey(devPtr, size, key, len, flags);
}

aclError aclrtIpcMemSetImportPid(const char* key, int32_t* pid, size_t num) {
  RequireGiven(key, pid);
  return model::rtsIpcMemSetImportPid(key, pid, num);
}

aclError aclrtIpcMemImportByKey(void** devPtr, const char* key, uint64_t flags) {
  RequireGiven(devPtr, key);
  return model::rtsIpcMemImportByKey(devPtr, key, flags);
}

aclError aclrtIpcMemClose(const char* key) {
  RequireGiven(key);
  return model::rtsIpcMemClose(key);
}

aclError aclrtIpcGetEventHandle(aclrtEvent event, aclrtIpcEventHandle* handle) {
  RequireGiven(event, handle);
  return model::rtIpcGetEventHandle(event, reinterpret_cast<rtIpcEventHandle_t*>(handle));
}

aclError aclrtIpcOpenEventHandle(aclrtIpcEventHandle handle, aclrtEvent* event) {
  RequireGiven(event);
  rtIpcEventHandle_t same{};
  std::memcpy(&same, &handle, sizeof same);
  return model::rtIpcOpenEventHandle(same, event);
}

aclError aclrtNotifyGetExportKey(aclrtNotify notify, char* key, size_t len, uint64_t flags) {
  RequireGiven(notify, key);
  return model::rtsNotifyGetExportKey(notify, key, len, flags);
}

aclError aclrtNotifySetImportPid(aclrtNotify notify, int32_t* pid, size_t num) {
  RequireGiven(notify, pid);
  return model::rtsNotifySetImportPid(notify, pid, num);
}

aclError aclrtNotifyImportByKey(aclrtNotify* notify, const char* key, uint64_t flags) {
  RequireGiven(notify, key);
  return model::rtsNotifyImportByKey(notify, key, flags);
}

}  // namespace fakenpu::model
