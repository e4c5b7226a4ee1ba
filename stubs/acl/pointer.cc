// What a pointer points to, and registering host memory.
#include "stubs/acl/acl.h"
#include "stubs/rt/memory.h"

namespace fakenpu::model {

aclError aclrtPointerGetAttributes(const void* ptr, aclrtPtrAttributes* attributes) {
  RequireGiven(ptr, attributes);
  return model::rtsPointerGetAttributes(ptr, reinterpret_cast<rtPtrAttributes_t*>(attributes));
}

aclError aclrtMemGetAddressRange(void* ptr, void** pbase, size_t* psize) {
  RequireGiven(ptr);
  Require(pbase != nullptr || psize != nullptr, "both outputs are null");
  const Allocation::Piece piece = PieceAround(ptr);
  if (pbase != nullptr) *pbase = reinterpret_cast<void*>(piece.base);
  if (psize != nullptr) *psize = piece.size;
  return ACL_SUCCESS;
}

aclError aclrtHostRegister(void* ptr, uint64_t size, aclrtHostRegisterType type, void** devPtr) {
  RequireGiven(ptr, devPtr);
  RequireValid(size != 0, "the size is 0");
  return model::rtsHostRegister(ptr, size, static_cast<rtHostRegisterType>(type), devPtr);
}

aclError aclrtHostRegisterV2(void* ptr, uint64_t size, uint32_t flag) {
  RequireGiven(ptr);
  RequireValid(size != 0, "the size is 0");
  return model::rtHostRegisterV2(ptr, size, flag);
}

aclError aclrtHostGetDevicePointer(void* pHost, void** pDevice, uint32_t flag) {
  RequireGiven(pHost, pDevice);
  RequireValid(flag == 0, "the flag is reserved and must be 0");
  return model::rtHostGetDevicePointer(pHost, pDevice, flag);
}

aclError aclrtHostUnregister(void* ptr) {
  RequireGiven(ptr);
  return model::rtsHostUnregister(ptr);
}

}  // namespace fakenpu::model
