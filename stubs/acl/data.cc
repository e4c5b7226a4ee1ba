// Data buffers and data types.
#include <cmath>

#include "stubs/acl/acl.h"

namespace fakenpu::model {
namespace {

struct DataBuffer : Resource {
  static constexpr ResourceKind kKind = ResourceKind::kDataBuffer;
  DataBuffer(void* data, size_t size) : Resource(kKind), data(data), size(size) {}

  void* data;
  size_t size;
};

DataBuffer& Buffer(const aclDataBuffer* handle) {
  return Get<DataBuffer>(handle, static_cast<Status>(ACL_ERROR_INVALID_PARAM));
}

constexpr aclFloat16 kSign = 0x8000;
constexpr aclFloat16 kLargest = 0x7bff;
constexpr int kFractionBits = 10;
constexpr int kLeastExponent = -14;

}  // namespace

aclDataBuffer* aclCreateDataBuffer(void* data, size_t size) {
  Machine& machine = TheMachine();
  return static_cast<aclDataBuffer*>(machine.registry.Make<DataBuffer>(machine.holdings, data, size).handle());
}

aclError aclDestroyDataBuffer(const aclDataBuffer* dataBuffer) {
  Release(Buffer(dataBuffer));
  return ACL_SUCCESS;
}

aclError aclUpdateDataBuffer(aclDataBuffer* dataBuffer, void* data, size_t size) {
  DataBuffer& buffer = Buffer(dataBuffer);
  buffer.data = data;
  buffer.size = size;
  return ACL_SUCCESS;
}

void* aclGetDataBufferAddr(const aclDataBuffer* dataBuffer) { return Buffer(dataBuffer).data; }
size_t aclGetDataBufferSizeV2(const aclDataBuffer* dataBuffer) { return Buffer(dataBuffer).size; }
uint32_t aclGetDataBufferSize(const aclDataBuffer* dataBuffer) { return Buffer(dataBuffer).size; }

size_t aclDataTypeSize(aclDataType dataType) {
  switch (dataType) {
    case ACL_DT_UNDEFINED:
    case ACL_STRING:
      return 0;
    case ACL_BOOL:
    case ACL_UINT1:
    case ACL_INT4:
    case ACL_INT8:
    case ACL_UINT8:
    case ACL_HIFLOAT8:
    case ACL_FLOAT8_E5M2:
    case ACL_FLOAT8_E4M3FN:
    case ACL_FLOAT8_E8M0:
      return 1;
    case ACL_INT16:
    case ACL_UINT16:
    case ACL_FLOAT16:
    case ACL_BF16:
      return 2;
    case ACL_INT32:
    case ACL_UINT32:
    case ACL_FLOAT:
    case ACL_COMPLEX32:
      return 4;
    case ACL_COMPLEX128:
      return 16;
    default:  // Even the 4- and 6-bit floats.
      return 8;
  }
}

// The vendor's half has no infinity and no NaN: the top exponent is read as any other, and what is too large saturates.
float aclFloat16ToFloat(aclFloat16 value) {
  const int exponent = (value & ~kSign) >> kFractionBits;
  const int steps = value % (1 << kFractionBits) + (exponent != 0 ? 1 << kFractionBits : 0);
  const float magnitude =
      std::ldexp(static_cast<float>(steps), std::max(exponent - 1, 0) + kLeastExponent - kFractionBits);
  return (value & kSign) != 0 ? -magnitude : magnitude;
}

aclFloat16 aclFloatToFloat16(float value) {
  const aclFloat16 sign = std::signbit(value) ? kSign : 0;
  if (!std::isfinite(value)) return sign | kLargest;
  const int exponent = value != 0 ? std::max(std::ilogb(value), kLeastExponent) : kLeastExponent;
  const auto steps = static_cast<int>(std::nearbyint(std::ldexp(std::fabs(value), kFractionBits - exponent)));
  return sign | std::min<int>(((exponent - kLeastExponent) << kFractionBits) + steps, kLargest);
}

}  // namespace fakenpu::model
