// How other libraries register with the profiler, and report to it.
#include <algorithm>

#include "stubs/profiler/profiler.h"

namespace fakenpu::model {
namespace {

struct Texts : std::unordered_map<uint64_t, std::string> {};

void Call(ProfCommandHandle module, MsprofCommandHandleType news, const Collection& collection) {
  MsprofCommandHandle command{};
  command.type = news;
  command.profSwitch = collection.switches;
  command.devNums = collection.devices.size();
  std::copy(collection.devices.begin(), collection.devices.end(), command.devIdList);
  const Unlocked unlocked;
  module(PROF_CTRL_SWITCH, &command, sizeof(command));
}

int32_t Accept(const void* report) {
  RequireProfiler(report != nullptr, "the report is null");
  return TheProfiler().mode != Profiler::Mode::kOff ? MSPROF_ERROR_NONE : MSPROF_ERROR_UNINITIALIZE;
}

}  // namespace

void Profiler::Tell(MsprofCommandHandleType news, const Collection& collection) const {
  // A copy, since a module may register another.
  for (const auto& [id, module] : std::vector(modules)) Call(module, news, collection);
}

int32_t MsprofRegisterCallback(uint32_t moduleId, ProfCommandHandle handle) {
  RequireProfiler(handle != nullptr, "the callback is null");
  Profiler& profiler = TheProfiler();
  const std::pair module(moduleId, handle);
  if (std::count(profiler.modules.begin(), profiler.modules.end(), module) != 0) return MSPROF_ERROR_NONE;
  profiler.modules.push_back(module);
  if (const std::optional<Collection> running = profiler.running) {
    Call(handle, PROF_COMMANDHANDLE_TYPE_INIT, *running);
    Call(handle, PROF_COMMANDHANDLE_TYPE_START, *running);
  }
  return MSPROF_ERROR_NONE;
}

// Every process makes this call, which does something only under the vendor's msprof.
int32_t MsprofInit(uint32_t dataType, void* /*data*/, uint32_t /*dataLen*/) {
  if (dataType != MSPROF_CTRL_INIT_DYNA) NotModelled("profiling that options switch on");
  return MSPROF_ERROR_NONE;
}

int32_t MsprofFinalize() {
  return TheProfiler().mode == Profiler::Mode::kSession ? model::aclprofFinalize() : MSPROF_ERROR_NONE;
}

int32_t MsprofRegTypeInfo(uint16_t /*level*/, uint32_t /*typeId*/, const char* typeName) {
  RequireProfiler(typeName != nullptr, "the name is null");
  return MSPROF_ERROR_NONE;
}

int32_t MsprofReportApi(uint32_t /*nonPersistantFlag*/, const MsprofApi* api) { return Accept(api); }
int32_t MsprofReportEvent(uint32_t /*nonPersistantFlag*/, const MsprofEvent* event) { return Accept(event); }
int32_t MsprofReportCompactInfo(uint32_t /*nonPersistantFlag*/, void* data, uint32_t /*length*/) {
  return Accept(data);
}
int32_t MsprofReportAdditionalInfo(uint32_t /*nonPersistantFlag*/, void* data, uint32_t /*length*/) {
  return Accept(data);
}

uint64_t MsprofGetHashId(const char* hashInfo, size_t length) {
  if (hashInfo == nullptr || length == 0 || length > INT32_MAX) return UINT64_MAX;
  const std::string_view text(hashInfo, length);
  return TheMachine().parts.Get<Texts>().try_emplace(std::hash<std::string_view>()(text), text).first->first;
}
uint64_t MsprofStr2Id(const char* hashInfo, size_t length) { return model::MsprofGetHashId(hashInfo, length); }
uint64_t aclprofStr2Id(const char* message) {
  return model::MsprofGetHashId(message, message != nullptr ? std::string_view(message).size() : 0);
}

char* MsprofId2Str(const uint64_t Id) {
  auto& texts = TheMachine().parts.Get<Texts>();
  const auto found = texts.find(Id);
  return found != texts.end() ? found->second.data() : nullptr;
}

int32_t MsprofSetDeviceIdByGeModelIdx(const uint32_t geModelIdx, const uint32_t deviceId) {
  TheProfiler().device_of_model[geModelIdx] = deviceId;
  return MSPROF_ERROR_NONE;
}

int32_t MsprofUnsetDeviceIdByGeModelIdx(const uint32_t geModelIdx, const uint32_t /*deviceId*/) {
  TheProfiler().device_of_model.erase(geModelIdx);
  return MSPROF_ERROR_NONE;
}

uint64_t MsprofSysCycleTime() { return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count(); }

}  // namespace fakenpu::model
