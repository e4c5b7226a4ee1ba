// Making a stream from a configuration.
#include <cstring>

#include "stubs/acl/acl.h"

namespace fakenpu::model {
namespace {

struct StreamConfig : Resource {
  static constexpr ResourceKind kKind = ResourceKind::kStreamConfig;
  StreamConfig() : Resource(kKind) {}

  uint32_t flags = 0;
  uint32_t priority = 0;
};

StreamConfig& Config(const aclrtStreamConfigHandle* handle) {
  return Get<StreamConfig>(handle, static_cast<Status>(ACL_ERROR_INVALID_PARAM));
}

}  // namespace

aclrtStreamConfigHandle* aclrtCreateStreamConfigHandle() {
  Machine& machine = TheMachine();
  return static_cast<aclrtStreamConfigHandle*>(machine.registry.Make<StreamConfig>(machine.holdings).handle());
}

aclError aclrtDestroyStreamConfigHandle(aclrtStreamConfigHandle* handle) {
  Release(Config(handle));
  return ACL_SUCCESS;
}

aclError aclrtSetStreamConfigOpt(aclrtStreamConfigHandle* handle, aclrtStreamConfigAttr attr, const void* attrValue,
                                 size_t valueSize) {
  RequireGiven(attrValue);
  StreamConfig& config = Config(handle);
  RequireValid(static_cast<uint32_t>(attr) <= ACL_RT_STREAM_PRIORITY, "there is no such attribute");
  if (attr < ACL_RT_STREAM_FLAG) NotModelled("a work space");
  // The vendor's source takes the flags as 8 bytes, and its sample gives them as 4.
  RequireValid(valueSize == sizeof(uint32_t) || (attr == ACL_RT_STREAM_FLAG && valueSize == sizeof(size_t)),
               "the value has the wrong size");
  uint32_t value = 0;
  std::memcpy(&value, attrValue, sizeof value);
  int32_t least = 0;
  model::rtDeviceGetStreamPriorityRange(&least, nullptr);
  RequireValid(attr == ACL_RT_STREAM_FLAG || value <= static_cast<uint32_t>(least), "there is no such priority");
  (attr == ACL_RT_STREAM_FLAG ? config.flags : config.priority) = value;
  return ACL_SUCCESS;
}

aclError aclrtCreateStreamV2(aclrtStream* stream, const aclrtStreamConfigHandle* handle) {
  if (handle == nullptr) return model::aclrtCreateStream(stream);
  const StreamConfig& config = Config(handle);
  return model::aclrtCreateStreamWithConfig(stream, config.priority, config.flags);
}

}  // namespace fakenpu::model
