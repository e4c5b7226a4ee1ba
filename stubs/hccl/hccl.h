// What the handlers of HCCL, and of the P2P library that shares its types, need.
#pragma once

#include <optional>

#include "stubs/catalog/model.h"
#include "stubs/links/operation.h"

namespace fakenpu::model {

// Runs a handler's body. To these libraries' callers, all that the runtime refuses has one code.
template <typename Body>
HcclResult WithRuntimeErrorsAs(HcclResult code, const Body& body) {
  try {
    body();
  } catch (Refusal& refusal) {
    if (refusal.status > HCCL_E_RESERVED) refusal.status = code;
    throw;
  }
  return HCCL_SUCCESS;
}

template <typename T>
T& NotNull(T* pointer, links::Error error = links::Error::kNull) {
  links::Demand(pointer != nullptr, error, "a pointer argument is null");
  return *pointer;
}

// Reports a handle that is not a live communicator, and refuses the call with `error`.
links::Communicator& CommunicatorOf(void* handle, links::Group group, links::Error error);

// HCCL's own.
links::Communicator& TeamOf(HcclComm comm);

void WriteRootInfo(links::Group group, HcclRootInfo& info);
links::Invitation ReadRootInfo(const HcclRootInfo& info);

struct DataType {
  const char* name;
  size_t size;
  std::optional<links::Element> element;  // If HCCL can reduce it.
};

// Null if there is no such type.
const DataType* FindDataType(HcclDataType type);

// `count` elements, after `skipped` of them. Reports a bad range, and refuses the call.
device::Range BufferAt(const void* pointer, uint64_t count, const DataType& type, bool write, uint64_t skipped = 0);

}  // namespace fakenpu::model
