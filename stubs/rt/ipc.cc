// Memory, events and notifies between processes.
#include <cstring>

#include "stubs/device/ipc_event.h"
#include "stubs/device/ipc_memory.h"
#include "stubs/device/notify.h"
#include "stubs/rt/rt.h"

namespace fakenpu::model {
namespace {

std::string NameGiven(const char* name) {
  Require(name != nullptr, "the name is null");
  const size_t size = strnlen(name, kExportNameSize);
  Require(size != 0 && size < kExportNameSize, "the name is empty or too long");
  return {name, size};
}

void WriteName(const std::string& name, char* buffer) {
  std::memset(buffer, 0, kExportNameSize);
  name.copy(buffer, kExportNameSize - 1);
}

rtError_t Allow(const char* name, const int32_t* pids, int32_t count) {
  Require(pids != nullptr && count > 0, "there are no processes");
  const std::string given = NameGiven(name);
  AllowImporters(CurrentDevice().machine, given, pids, count);
  return RT_ERROR_NONE;
}

}  // namespace

rtError_t rtsIpcMemGetExportKey(const void* ptr, size_t size, char_t* key, uint32_t len, uint64_t flags) {
  Require(ptr != nullptr && key != nullptr && size != 0 && len != 0, "an argument is null or 0");
  Require(flags <= ACL_RT_IPC_MEM_EXPORT_FLAG_DISABLE_PID_VALIDATION, "there are no such flags");
  Device& device = CurrentDevice();
  Require(len >= kExportNameSize, "the buffer for the name needs 65 bytes");
  WriteName(ExportMemory(device, ptr, size, flags != 0), key);
  return RT_ERROR_NONE;
}
rtError_t rtIpcSetMemoryName(const void* ptr, uint64_t byteCount, char_t* name, uint32_t len) {
  return model::rtsIpcMemGetExportKey(ptr, byteCount, name, len, 0);
}

rtError_t rtIpcDestroyMemoryName(const char_t* name) {
  const std::string given = NameGiven(name);
  WithdrawMemoryName(CurrentDevice().machine, given);
  return RT_ERROR_NONE;
}

rtError_t rtSetIpcMemPid(const char_t* name, int32_t* pid, int32_t num) { return Allow(name, pid, num); }
rtError_t rtsIpcMemSetImportPid(const char_t* key, int32_t* pid, int num) { return Allow(key, pid, num); }

// The machine is the only server of its pod.
rtError_t rtSetIpcMemorySuperPodPid(const char* name, uint32_t /*sdid*/, int32_t* pid, int32_t num) {
  return Allow(name, pid, num);
}
rtError_t rtSetIpcNotifySuperPodPid(const char* name, uint32_t /*sdid*/, int32_t pid) { return Allow(name, &pid, 1); }

rtError_t rtsIpcMemImportByKey(void** ptr, const char_t* key, uint64_t flags) {
  Need(ptr);
  Require(flags <= ACL_RT_IPC_MEM_IMPORT_FLAG_ENABLE_PEER_ACCESS, "there are no such flags");
  const std::string name = NameGiven(key);
  *ptr = ImportMemory(CurrentDevice(), name);
  return RT_ERROR_NONE;
}
rtError_t rtIpcOpenMemory(void** ptr, const char_t* name) { return model::rtsIpcMemImportByKey(ptr, name, 0); }

rtError_t rtIpcCloseMemory(const void* ptr) {
  Require(ptr != nullptr, "the pointer is null");
  CloseImportedMemory(CurrentDevice().machine, ptr);
  return RT_ERROR_NONE;
}

rtError_t rtsIpcMemClose(const char_t* key) {
  const std::string name = NameGiven(key);
  const void* imported = ImportedMemoryNamed(CurrentDevice().machine, name);
  return imported != nullptr ? model::rtIpcCloseMemory(imported) : model::rtIpcDestroyMemoryName(key);
}

rtError_t rtIpcGetEventHandle(rtEvent_t event, rtIpcEventHandle_t* handle) {
  auto* shared = dynamic_cast<IpcEvent*>(&Get<Event>(event));
  Need(handle);
  Require(shared != nullptr, "the event was not made for other processes");
  *handle = {};
  WriteText(shared->ExportedName(), handle->reserved, sizeof handle->reserved);
  return RT_ERROR_NONE;
}

rtError_t rtIpcOpenEventHandle(rtIpcEventHandle_t handle, rtEvent_t* event) {
  Need(event);
  *event =
      IpcEvent::Open(CurrentDevice(), RT_EVENT_IPC, {handle.reserved, strnlen(handle.reserved, sizeof handle.reserved)})
          .handle();
  return RT_ERROR_NONE;
}

rtError_t rtsNotifyGetExportKey(rtNotify_t notify, char_t* key, uint32_t len, uint64_t flag) {
  auto& exported = Get<Notify>(notify);
  Require(key != nullptr && len >= kExportNameSize, "the buffer for the name needs 65 bytes");
  Require(flag == 0 || flag == ACL_RT_NOTIFY_EXPORT_FLAG_DISABLE_PID_VALIDATION, "there is no such flag");
  CurrentContext();
  WriteName(exported.ExportedName(flag != 0), key);
  return RT_ERROR_NONE;
}
rtError_t rtIpcSetNotifyName(rtNotify_t notify, char_t* name, uint32_t len) {
  return model::rtsNotifyGetExportKey(notify, name, len, 0);
}

rtError_t rtSetIpcNotifyPid(const char_t* name, int32_t* pid, int32_t num) { return Allow(name, pid, num); }
rtError_t rtsNotifySetImportPid(rtNotify_t notify, int32_t* pid, int num) {
  return Allow(Get<Notify>(notify).ExportedName(false).c_str(), pid, num);
}

rtError_t rtsNotifyImportByKey(rtNotify_t* notify, const char_t* key, uint64_t flag) {
  Need(notify);
  Require(flag <= (RT_NOTIFY_FLAG_DOWNLOAD_TO_DEV | ACL_RT_NOTIFY_IMPORT_FLAG_ENABLE_PEER_ACCESS),
          "there is no such flag");
  const std::string name = NameGiven(key);
  *notify = Notify::Open(CurrentDevice(), name).handle();
  return RT_ERROR_NONE;
}
rtError_t rtIpcOpenNotify(rtNotify_t* notify, const char_t* name) {
  return model::rtsNotifyImportByKey(notify, name, 0);
}
rtError_t rtIpcOpenNotifyWithFlag(rtNotify_t* notify, const char_t* name, uint32_t flag) {
  return model::rtsNotifyImportByKey(notify, name, flag);
}

}  // namespace fakenpu::model
