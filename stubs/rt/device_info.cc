// What a device is, and how it is.
#include <fmt/core.h>
#include <unistd.h>

#include <cstring>

#include "stubs/rt/context.h"

namespace fakenpu::model {
namespace {

// The driver's numbers.
enum InfoType : int32_t { kCoreCount = 3, kChipId = 18, kDieId = 19, kPodDeviceId = 26, kServerId = 27, kPodId = 29 };

constexpr int64_t kNoServer = 0x3ff;
constexpr int32_t kCompilersDevice = 64;  // A graph compiler asks about this id, since it need not have a device.

uint32_t DiesOnAChip(const Soc& soc) { return soc.traits.family == Family::k910_93 ? 2 : 1; }

// Only the 950 runs threads on its vector cores; the others answer 0.
int64_t ThreadLimit(rtDevAttr attr) {
  switch (attr) {
    case RT_DEV_ATTR_WARP_SIZE:
      return 32;
    case RT_DEV_ATTR_UBUF_PER_VECTOR_CORE:
      return 216 << 10;
    case RT_DEV_ATTR_MAX_GRID_DIM_X:
    case RT_DEV_ATTR_MAX_GRID_DIM_Y:
    case RT_DEV_ATTR_MAX_GRID_DIM_Z:
    case RT_DEV_ATTR_MAX_BLOCK_PER_GRID:
      return 65535;
    default:
      return 2048;
  }
}

int64_t Attribute(const Device& device, rtDevAttr attr) {
  const Soc& soc = device.machine.soc;
  if (attr >= RT_DEV_ATTR_WARP_SIZE && attr <= RT_DEV_ATTR_MAX_BLOCK_DIM_Z)
    return soc.traits.family == Family::k950 ? ThreadLimit(attr) : 0;
  switch (attr) {
    case RT_DEV_ATTR_AICPU_CORE_NUM:
      return soc.ai_cpus;
    case RT_DEV_ATTR_AICORE_CORE_NUM:
    case RT_DEV_ATTR_CUBE_CORE_NUM:
      return soc.ai_cores;
    case RT_DEV_ATTR_VECTOR_CORE_NUM:
      return soc.vector_cores;
    case RT_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE:
      return static_cast<int64_t>(device.memory.total());
    case RT_DEV_ATTR_L2_CACHE_SIZE:
      return int64_t{soc.l2_mebibytes} << 20;
    case RT_DEV_ATTR_NPU_ARCH:
      return soc.traits.architecture;
    case RT_DEV_ATTR_PHY_CHIP_ID:
      return device.physical_id / DiesOnAChip(soc);
    case RT_DEV_ATTR_IS_VIRTUAL:
    case RT_DEV_ATTR_SUPER_POD_ID:
      return 0;
    case RT_DEV_ATTR_SUPER_POD_SERVER_ID:
      return soc.traits.in_super_pod() ? 0 : kNoServer;
    case RT_DEV_ATTR_SUPER_POD_DEVICE_ID:
      // From the top: 10 bits of server, 4 of chip, 2 of die and 16 of device.
      return Attribute(device, RT_DEV_ATTR_SUPER_POD_SERVER_ID) << 22 |
             Attribute(device, RT_DEV_ATTR_PHY_CHIP_ID) << 18 | (device.physical_id % DiesOnAChip(soc)) << 16 |
             device.physical_id;
    case RT_DEV_ATTR_SMP_ID:
    case RT_DEV_ATTR_CUST_OP_PRIVILEGE:
    case RT_DEV_ATTR_MAINBOARD_ID:
    case RT_DEV_ATTR_HD_CONNECT_TYPE:
    case RT_DEV_ATTR_DEVICE_FORM_FACTOR:
      NotModelled("attributes of the board");
    default:
      Refuse(Status::kInvalidValue, "there is no such attribute");
  }
}

// These refuse a bad id as a bad value.
Device& DeviceAsValue(uint32_t id) {
  Machine& machine = TheMachine();
  Require(machine.ids.LogicOfUser(id).has_value(), "there is no such device");
  return machine.DeviceAt(id);
}

std::string Specification(const Machine& machine, std::string_view label, std::string_view key) {
  const Soc& soc = machine.soc;
  if (label == "version" && key == "SoC_version") return soc.name;
  if (label == "version" && key == "Short_SoC_version") return soc.traits.short_name;
  const struct {
    std::string_view label;
    std::string_view key;
    uint64_t value;
  } numbers[] = {
      {"version", "NpuArch", soc.traits.architecture},
      {"SoCInfo", "ai_core_cnt", soc.ai_cores},
      {"SoCInfo", "cube_core_cnt", soc.ai_cores},
      {"SoCInfo", "vector_core_cnt", soc.vector_cores},
      {"SoCInfo", "ai_cpu_cnt", soc.ai_cpus},
      {"SoCInfo", "l2_size", uint64_t{soc.l2_mebibytes} << 20},
      {"SoCInfo", "memory_size", machine.config.memory.value_or(soc.memory)},
      {"AICoreSpec", "ub_size", soc.traits.unified_buffer},
      {"AICoreSpec", "padding_size", soc.traits.malloc_padding},
  };
  for (const auto& number : numbers) {
    if (number.label == label && number.key == key) return std::to_string(number.value);
  }
  NotModelled(fmt::format("{}.{}", label, key));
}

// 0 if it works.
int64_t BreakageOf(const Device& device) {
  try {
    device.RequireWorking();
    return 0;
  } catch (const Refusal& refusal) {
    return refusal.status;
  }
}

}  // namespace

rtError_t rtsDeviceGetInfo(uint32_t deviceId, rtDevAttr attr, int64_t* val) {
  Need(val);
  *val = Attribute(DeviceAsValue(deviceId), attr);
  return RT_ERROR_NONE;
}

rtError_t rtGetDeviceInfo(uint32_t deviceId, int32_t moduleType, int32_t infoType, int64_t* val) {
  constexpr struct {
    int32_t module;
    int32_t info;
    rtDevAttr attr;
  } kAttributes[] = {
      {RT_MODULE_TYPE_AICPU, kCoreCount, RT_DEV_ATTR_AICPU_CORE_NUM},
      {RT_MODULE_TYPE_AICORE, kCoreCount, RT_DEV_ATTR_AICORE_CORE_NUM},
      {RT_MODULE_TYPE_VECTOR_CORE, kCoreCount, RT_DEV_ATTR_VECTOR_CORE_NUM},
      {RT_MODULE_TYPE_SYSTEM, kChipId, RT_DEV_ATTR_PHY_CHIP_ID},
      {RT_MODULE_TYPE_SYSTEM, kPodDeviceId, RT_DEV_ATTR_SUPER_POD_DEVICE_ID},
      {RT_MODULE_TYPE_SYSTEM, kServerId, RT_DEV_ATTR_SUPER_POD_SERVER_ID},
      {RT_MODULE_TYPE_SYSTEM, kPodId, RT_DEV_ATTR_SUPER_POD_ID},
  };
  Require(moduleType != RT_MODULE_TYPE_HOST_AICPU, "the host's AI CPU is not a module of a device");
  const Device& device = DeviceAsValue(deviceId);
  Need(val);
  for (const auto& entry : kAttributes) {
    if (entry.module == moduleType && entry.info == infoType) return model::rtsDeviceGetInfo(deviceId, entry.attr, val);
  }
  if (moduleType != RT_MODULE_TYPE_SYSTEM || infoType != kDieId)
    NotModelled(fmt::format("module {} with information {}", moduleType, infoType));
  *val = device.physical_id % DiesOnAChip(device.machine.soc);
  return RT_ERROR_NONE;
}

rtError_t rtGetAiCoreCount(uint32_t* aiCoreCnt) {
  Need(aiCoreCnt) = TheMachine().soc.ai_cores;
  return RT_ERROR_NONE;
}

rtError_t rtGetSocSpec(const char* label, const char* key, char* val, uint32_t maxLen) {
  Require(label != nullptr && key != nullptr && val != nullptr, "a pointer argument is null");
  const std::string value = Specification(TheMachine(), label, key);
  Require(value.size() < maxLen, "the buffer is too small for the value");
  WriteText(value, val, maxLen);
  return RT_ERROR_NONE;
}

rtError_t rtGetDeviceCapability(int32_t deviceId, int32_t moduleType, int32_t featureType, int32_t* val) {
  Need(val);
  Machine& machine = TheMachine();
  const FamilyTraits& traits = machine.soc.traits;
  const bool task_update = moduleType == RT_MODULE_TYPE_TSCPU && featureType == FEATURE_TYPE_MODEL_TASK_UPDATE;
  const bool offline = task_update && deviceId == kCompilersDevice;
  if (!offline) machine.DeviceAt(deviceId);
  if (task_update) {
    if (!offline) CurrentContext();
    // The runtime learns this from the first device that it opens.
    const bool supported = (traits.modern() || traits.family == Family::k310P) && (!offline || HasHadContext());
    *val = supported ? RT_DEV_CAP_SUPPORT : RT_DEV_CAP_NOT_SUPPORT;
  } else if (moduleType == RT_MODULE_TYPE_SYSTEM && featureType == FEATURE_TYPE_MEMQ_EVENT_CROSS_DEV) {
    *val = 1;
  } else if (moduleType == RT_MODULE_TYPE_SYSTEM && featureType == RT_FEATURE_SYSTEM_TASKID_BIT_WIDTH) {
    *val = traits.family == Family::k950 ? 32 : 16;
  } else {
    NotModelled(fmt::format("module {} with feature {}", moduleType, featureType));
  }
  return RT_ERROR_NONE;
}

rtError_t rtsDeviceGetCapability(int32_t deviceId, int32_t devFeatureType, int32_t* val) {
  Require(devFeatureType >= 0 && devFeatureType < RT_DEV_FEATURE_MAX, "the feature is out of range");
  switch (devFeatureType) {
    case RT_FEATURE_TSCPU_TASK_UPDATE_SUPPORT_AIC_AIV:
      Check(model::rtGetDeviceCapability(deviceId, RT_MODULE_TYPE_TSCPU, FEATURE_TYPE_MODEL_TASK_UPDATE, val));
      *val = *val == RT_DEV_CAP_SUPPORT ? 1 : 0;
      return RT_ERROR_NONE;
    case RT_FEATURE_SYSTEM_MEMQ_EVENT_CROSS_DEV:
      return model::rtGetDeviceCapability(deviceId, RT_MODULE_TYPE_SYSTEM, FEATURE_TYPE_MEMQ_EVENT_CROSS_DEV, val);
    case RT_FEATURE_AICPU_SCHEDULE_TYPE:
      return model::rtGetDeviceCapability(deviceId, RT_MODULE_TYPE_AICPU, FEATURE_TYPE_SCHE, val);
    case RT_FEATURE_SYSTEM_TASKID_BIT_WIDTH:
      return model::rtGetDeviceCapability(deviceId, RT_MODULE_TYPE_SYSTEM, devFeatureType, val);
    default:
      RefuseAtTheDoor("there is no such feature");
  }
}

rtError_t rtGetMaxStreamAndTask(uint32_t streamType, uint32_t* maxStrCount, uint32_t* maxTaskCount) {
  Require(streamType <= RT_HUGE_STREAM, "there is no such type of stream");
  Require(maxStrCount != nullptr && maxTaskCount != nullptr, "a pointer argument is null");
  if (streamType == RT_HUGE_STREAM) NotModelled("RT_HUGE_STREAM");
  const Machine& machine = TheMachine();
  *maxStrCount = machine.config.stream_limit.value_or(machine.soc.traits.physical_streams);
  *maxTaskCount = machine.soc.traits.tasks_per_stream;
  return RT_ERROR_NONE;
}

rtError_t rtCheckArchCompatibility(const char_t* omSocVersion, int32_t* canCompatible) {
  Require(omSocVersion != nullptr && canCompatible != nullptr, "a pointer argument is null");
  const Soc* other = FindSoc(omSocVersion);
  Require(other != nullptr, "there is no such chip");
  *canCompatible = other->traits.architecture == TheMachine().soc.traits.architecture ? 1 : 0;
  return RT_ERROR_NONE;
}

rtError_t rtGetDeviceUuid(int32_t devId, rtUuid_t* uuid) {
  Need(uuid);
  const std::string bytes = fmt::format("fakenpu-{:08x}", TheMachine().DeviceAt(devId).physical_id);
  std::memcpy(uuid->bytes, bytes.data(), sizeof uuid->bytes);
  return RT_ERROR_NONE;
}

rtError_t rtDeviceGetBareTgid(uint32_t* pid) {
  Need(pid) = getpid();
  return RT_ERROR_NONE;
}
rtError_t rtsDeviceGetBareTgid(uint32_t* pid) { return model::rtDeviceGetBareTgid(pid); }

rtError_t rtDeviceGetStreamPriorityRange(int32_t* leastPriority, int32_t* greatestPriority) {
  if (leastPriority != nullptr) *leastPriority = 7;
  if (greatestPriority != nullptr) *greatestPriority = 0;
  return RT_ERROR_NONE;
}
rtError_t rtsDeviceGetStreamPriorityRange(int32_t* leastPriority, int32_t* greatestPriority) {
  return model::rtDeviceGetStreamPriorityRange(leastPriority, greatestPriority);
}

rtError_t rtDeviceStatusQuery(uint32_t devId, rtDeviceStatus* deviceStatus) {
  Need(deviceStatus);
  *deviceStatus = TheMachine().DeviceAt(devId).broken() ? RT_DEVICE_STATUS_ABNORMAL : RT_DEVICE_STATUS_NORMAL;
  return RT_ERROR_NONE;
}
rtError_t rtsDeviceStatusQuery(uint32_t devId, rtDeviceStatus* deviceStatus) {
  return model::rtDeviceStatusQuery(devId, deviceStatus);
}

rtError_t rtsGetDeviceUtilizations(int32_t devId, rtTypeUtil_t kind, uint8_t* util) {
  Need(util);
  Require(kind < RT_UTIL_TYPE_MAX, "there is no such kind of core");
  const Device& device = TheMachine().DeviceAt(devId);
  // A device is fully used for as long as this process has work queued on it.
  *util = 0;
  for (const Stream* stream : device.machine.Streams()) {
    if (&stream->context->device == &device && !stream->tasks.empty()) *util = 100;
  }
  return RT_ERROR_NONE;
}

rtError_t rtsGetErrorVerbose(uint32_t deviceId, rtErrorInfo* errorInfo) {
  Need(errorInfo);
  const Device& device = TheMachine().DeviceAt(deviceId);
  const int64_t breakage = device.default_context != nullptr ? BreakageOf(device) : 0;
  if (breakage != 0 && device.machine.soc.traits.family == Family::k950) NotModelled("a broken 950");
  *errorInfo = {};
  if (breakage == ACL_ERROR_RT_DEVICE_MEM_ERROR || breakage == ACL_ERROR_RT_HBM_MULTI_BIT_ECC_ERROR)
    errorInfo->errorType = RT_ERROR_MEMORY;
  if (breakage == ACL_ERROR_RT_LINK_ERROR) errorInfo->errorType = RT_ERROR_OTHERS;
  return RT_ERROR_NONE;
}

}  // namespace fakenpu::model
