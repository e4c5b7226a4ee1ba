#include <cstring>

#include "stubs/hccl/hccl.h"

namespace fakenpu::model {

using links::Demand;
using links::Element;
using links::Error;

links::Communicator& CommunicatorOf(void* handle, links::Group group, Error error) {
  auto& communicator = device::Get<links::Communicator>(handle, static_cast<device::Status>(error));
  Demand(communicator.group == group, error, "the communicator is another library's");
  return communicator;
}

links::Communicator& TeamOf(HcclComm comm) {
  Demand(comm != nullptr, Error::kNull, "the communicator is null");
  return CommunicatorOf(comm, links::Group::kTeam, Error::kInvalid);
}

void WriteRootInfo(links::Group group, HcclRootInfo& info) {
  const links::Invitation invitation = links::Invite(device::TheMachine(), group);
  info = {};
  std::memcpy(info.internal, &invitation, sizeof invitation);
}

links::Invitation ReadRootInfo(const HcclRootInfo& info) {
  links::Invitation invitation{};
  std::memcpy(&invitation, info.internal, sizeof invitation);
  return invitation;
}

const DataType* FindDataType(HcclDataType type) {
  static constexpr std::pair<HcclDataType, DataType> kTypes[] = {
      {HCCL_DATA_TYPE_INT8, {"int8", 1, Element::kInt8}},
      {HCCL_DATA_TYPE_INT16, {"int16", 2, Element::kInt16}},
      {HCCL_DATA_TYPE_INT32, {"int32", 4, Element::kInt32}},
      {HCCL_DATA_TYPE_INT64, {"int64", 8, Element::kInt64}},
      {HCCL_DATA_TYPE_UINT8, {"uint8", 1, {}}},
      {HCCL_DATA_TYPE_UINT16, {"uint16", 2, {}}},
      {HCCL_DATA_TYPE_UINT32, {"uint32", 4, {}}},
      {HCCL_DATA_TYPE_UINT64, {"uint64", 8, Element::kUint64}},
      {HCCL_DATA_TYPE_FP16, {"fp16", 2, Element::kFloat16}},
      {HCCL_DATA_TYPE_BFP16, {"bfp16", 2, Element::kBfloat16}},
      {HCCL_DATA_TYPE_FP32, {"fp32", 4, Element::kFloat32}},
      {HCCL_DATA_TYPE_FP64, {"fp64", 8, Element::kFloat64}},
      {HCCL_DATA_TYPE_INT128, {"int128", 16, {}}},
      {HCCL_DATA_TYPE_HIF8, {"hif8", 1, {}}},
      {HCCL_DATA_TYPE_FP8E4M3, {"fp8e4m3", 1, {}}},
      {HCCL_DATA_TYPE_FP8E5M2, {"fp8e5m2", 1, {}}},
      {HCCL_DATA_TYPE_FP8E8M0, {"fp8e8m0", 1, {}}},
  };
  for (const auto& [code, about] : kTypes) {
    if (code == type) return &about;
  }
  return nullptr;
}

device::Range BufferAt(const void* pointer, uint64_t count, const DataType& type, bool write, uint64_t skipped) {
  // More than any device holds, yet too few to overflow.
  constexpr uint64_t kMostElements = uint64_t{1} << 48;
  if (count == 0) return {};
  Demand(pointer != nullptr, Error::kNull, "a buffer is null");
  Demand(count < kMostElements && skipped < kMostElements, Error::kInvalid, "a count or a displacement is too large");
  device::Range range = device::Resolve(device::TheMachine(), static_cast<const char*>(pointer) + skipped * type.size,
                                        count * type.size, write);
  if (range.allocation == nullptr) NotModelled("a buffer in pageable host memory");
  return range;
}

}  // namespace fakenpu::model
