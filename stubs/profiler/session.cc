// A session: init, start, stop, finalize.
#include <algorithm>
#include <charconv>
#include <cstring>

#include "stubs/profiler/profiler.h"

namespace fakenpu::model {
namespace {

using Config = Record<ResourceKind::kProfilerConfig, aclprofConfig, Collection>;
using Mode = Profiler::Mode;

constexpr uint64_t kKnownSwitches =
    ACL_PROF_ACL_API | ACL_PROF_TASK_TIME | ACL_PROF_AICORE_METRICS | ACL_PROF_AICPU | ACL_PROF_L2CACHE |
    ACL_PROF_HCCL_TRACE | ACL_PROF_TRAINING_TRACE | ACL_PROF_MSPROFTX | ACL_PROF_RUNTIME_API | ACL_PROF_GE_API_L0 |
    ACL_PROF_GE_API_L1 | ACL_PROF_TASK_MEMORY | ACL_PROF_TASK_TIME_L0 | ACL_PROF_TASK_TIME_L2 | ACL_PROF_TASK_TIME_L3 |
    ACL_PROF_OP_ATTR | ACL_PROF_API_STATS | ACL_PROF_AICORE_SHAPE | PROF_AICPU_MODEL_MASK;

// Each level of detail brings in those below it.
uint64_t WithImplied(uint64_t switches) {
  if ((switches & ACL_PROF_API_STATS) != 0) return ACL_PROF_ACL_API | ACL_PROF_API_STATS;
  if ((switches & ACL_PROF_TASK_TIME_L3) != 0) switches |= ACL_PROF_TASK_TIME_L2;
  if ((switches & (ACL_PROF_TASK_TIME_L2 | ACL_PROF_OP_ATTR)) != 0) switches |= ACL_PROF_TASK_TIME;
  if ((switches & ACL_PROF_TASK_TIME) != 0) switches |= ACL_PROF_TASK_TIME_L0;
  if ((switches & ACL_PROF_TASK_TIME_L0) != 0) switches |= ACL_PROF_TRAINING_TRACE;
  return switches | PROF_AICPU_MODEL_MASK;
}

Collection CheckedConfig(const aclprofConfig* config) {
  const Collection& collection = Config::Of(config);
  RequireProfiler((collection.switches & ~kKnownSwitches) == 0, "the configuration has an unknown switch",
                  ACL_ERROR_PROF_MODULES_UNSUPPORTED);
  return collection;
}

void RequireNoSubscription(const Profiler& profiler) {
  RequireProfiler(profiler.mode != Mode::kSubscription, "a model is subscribed to", ACL_ERROR_PROF_API_CONFLICT);
}

void RequireAsStarted(const Profiler& profiler, const Collection& collection) {
  RequireProfiler(!profiler.running || profiler.running->switches == collection.switches,
                  "the switches are not those with which profiling was started", ACL_ERROR_INVALID_PROFILING_CONFIG);
}

// The highest frequency of each setting that is one; 0 for the others.
uint32_t HighestFrequency(aclprofConfigType type) {
  switch (type) {
    case ACL_PROF_SYS_HARDWARE_MEM_FREQ:
    case ACL_PROF_SYS_IO_FREQ:
    case ACL_PROF_DVPP_FREQ:
    case ACL_PROF_LOW_POWER_FREQ:
      return 100;
    case ACL_PROF_SYS_INTERCONNECTION_FREQ:
    case ACL_PROF_HOST_SYS_USAGE_FREQ:
    case ACL_PROF_SYS_CPU_FREQ:
      return 50;
    default:
      return 0;
  }
}

bool IsValidSetting(aclprofConfigType type, std::string_view text) {
  uint32_t number = 0;
  const std::string_view unit = std::from_chars(text.begin(), text.end(), number).ptr;
  if (type == ACL_PROF_STORAGE_LIMIT) return number >= 200 && unit == "MB";
  if (type == ACL_PROF_LLC_MODE) return text == "read" || text == "write";
  return HighestFrequency(type) == 0 || (unit.empty() && number >= 1 && number <= HighestFrequency(type));
}

}  // namespace

aclError aclprofInit(const char* profilerResultPath, size_t length) {
  RequireGiven(profilerResultPath);
  RequireValid(length != 0 && length < 4096 && strnlen(profilerResultPath, length + 1) == length,
               "the length is not the path's, or not from 1 to 4095");
  Profiler& profiler = TheProfiler();
  RequireNoSubscription(profiler);
  RequireProfiler(profiler.mode == Mode::kOff, "the profiler is initialised", ACL_ERROR_REPEAT_INITIALIZE);
  profiler.mode = Mode::kSession;
  return ACL_SUCCESS;
}

aclError aclprofFinalize() {
  Profiler& profiler = TheProfiler();
  if (profiler.mode == Mode::kOff) return ACL_SUCCESS;
  RequireNoSubscription(profiler);
  profiler.mode = Mode::kOff;
  profiler.running.reset();
  profiler.takes_stamps = false;
  profiler.Tell(PROF_COMMANDHANDLE_TYPE_FINALIZE);
  return ACL_SUCCESS;
}

aclprofConfig* aclprofCreateConfig(uint32_t* deviceIdList, uint32_t deviceNums, aclprofAicoreMetrics /*aicoreMetrics*/,
                                   const aclprofAicoreEvents* aicoreEvents, uint64_t dataTypeConfig) {
  const DeviceIds& ids = TheMachine().ids;
  RequireValid(aicoreEvents == nullptr, "aicoreEvents is reserved");
  RequireValid(deviceNums != 0 ? deviceIdList != nullptr : (dataTypeConfig & ACL_PROF_MSPROFTX) != 0,
               "no device is named");
  RequireValid(deviceNums <= std::min<size_t>(ids.present(), std::size(MsprofCommandHandle().devIdList)),
               "there are not that many devices");
  std::set<uint32_t> devices;
  for (uint32_t index = 0; index < deviceNums; ++index) {
    const std::optional<uint32_t> device = ids.LogicOfUser(deviceIdList[index]);
    RequireValid(device && devices.insert(*device).second, "a device does not exist, or is named twice");
  }
  return Config::Create({WithImplied(dataTypeConfig), {devices.begin(), devices.end()}});
}

aclError aclprofDestroyConfig(const aclprofConfig* profilerConfig) { return Config::Destroy(profilerConfig); }

aclError aclprofSetConfig(aclprofConfigType configType, const char* config, size_t configLength) {
  RequireValid(configType > ACL_PROF_ARGS_MIN && configType < ACL_PROF_ARGS_MAX, "there is no such setting");
  RequireValid(config != nullptr && configLength <= 256 && strnlen(config, configLength + 1) == configLength,
               "the length is not the value's, or is more than 256");
  RequireProfiler(IsValidSetting(configType, config), "the setting cannot have that value",
                  ACL_ERROR_INVALID_PROFILING_CONFIG);
  return ACL_SUCCESS;
}

// It initialises the profiler if need be.
aclError aclprofStart(const aclprofConfig* profilerConfig) {
  if (profilerConfig == nullptr) NotModelled("the chip's default configuration");
  const Collection collection = CheckedConfig(profilerConfig);
  Profiler& profiler = TheProfiler();
  RequireNoSubscription(profiler);
  RequireAsStarted(profiler, collection);
  if (profiler.running) return ACL_SUCCESS;
  profiler.mode = Mode::kSession;
  profiler.running = collection;
  profiler.takes_stamps |= (collection.switches & ACL_PROF_MSPROFTX) != 0;
  profiler.Tell(PROF_COMMANDHANDLE_TYPE_INIT);
  profiler.Tell(PROF_COMMANDHANDLE_TYPE_START, collection);
  return ACL_SUCCESS;
}

aclError aclprofStop(const aclprofConfig* profilerConfig) {
  Profiler& profiler = TheProfiler();
  if (profiler.mode == Mode::kOff) return ACL_SUCCESS;
  if (profilerConfig != nullptr) RequireAsStarted(profiler, CheckedConfig(profilerConfig));
  RequireNoSubscription(profiler);
  if (const auto stopped = std::exchange(profiler.running, std::nullopt)) {
    profiler.Tell(PROF_COMMANDHANDLE_TYPE_STOP, *stopped);
  }
  return ACL_SUCCESS;
}

}  // namespace fakenpu::model
