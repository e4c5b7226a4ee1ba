// The allocators that a program gives its streams. The runtime only keeps them, for the libraries above it.
#include "stubs/acl/acl.h"

namespace fakenpu::model {
namespace {

struct Allocator {
  aclrtAllocatorDesc description = nullptr;
  aclrtAllocator object = nullptr;
  aclrtAllocatorAllocFunc allocate = nullptr;
  aclrtAllocatorFreeFunc free = nullptr;
  aclrtAllocatorAllocAdviseFunc advise = nullptr;
  aclrtAllocatorGetAddrFromBlockFunc address_of = nullptr;
};

struct Description : Resource {
  static constexpr ResourceKind kKind = ResourceKind::kAllocator;
  Description() : Resource(kKind) {}

  Allocator allocator;
};

// The stream is only a key, which the runtime never looks into.
struct Allocators : std::map<aclrtStream, Allocator> {};

Description& Described(aclrtAllocatorDesc handle) {
  return Get<Description>(handle, static_cast<Status>(ACL_ERROR_INVALID_PARAM));
}

template <typename T>
aclError Set(aclrtAllocatorDesc handle, T Allocator::*field, T value) {
  RequireGiven(value);
  Described(handle).allocator.*field = value;
  return ACL_SUCCESS;
}

template <typename T>
void GiveIfWanted(T* output, T value) {
  if (output != nullptr) *output = value;
}

}  // namespace

aclrtAllocatorDesc aclrtAllocatorCreateDesc() {
  Machine& machine = TheMachine();
  auto& description = machine.registry.Make<Description>(machine.holdings);
  return description.allocator.description = description.handle();
}

aclError aclrtAllocatorDestroyDesc(aclrtAllocatorDesc allocatorDesc) {
  Release(Described(allocatorDesc));
  return ACL_SUCCESS;
}

aclError aclrtAllocatorSetObjToDesc(aclrtAllocatorDesc allocatorDesc, aclrtAllocator allocator) {
  return Set(allocatorDesc, &Allocator::object, allocator);
}
aclError aclrtAllocatorSetAllocFuncToDesc(aclrtAllocatorDesc allocatorDesc, aclrtAllocatorAllocFunc func) {
  return Set(allocatorDesc, &Allocator::allocate, func);
}
aclError aclrtAllocatorSetFreeFuncToDesc(aclrtAllocatorDesc allocatorDesc, aclrtAllocatorFreeFunc func) {
  return Set(allocatorDesc, &Allocator::free, func);
}
aclError aclrtAllocatorSetAllocAdviseFuncToDesc(aclrtAllocatorDesc allocatorDesc, aclrtAllocatorAllocAdviseFunc func) {
  return Set(allocatorDesc, &Allocator::advise, func);
}
aclError aclrtAllocatorSetGetAddrFromBlockFuncToDesc(aclrtAllocatorDesc allocatorDesc,
                                                     aclrtAllocatorGetAddrFromBlockFunc func) {
  return Set(allocatorDesc, &Allocator::address_of, func);
}

aclError aclrtAllocatorRegister(aclrtStream stream, aclrtAllocatorDesc allocatorDesc) {
  RequireGiven(stream);
  const Allocator& allocator = Described(allocatorDesc).allocator;
  RequireGiven(allocator.object, allocator.allocate, allocator.free, allocator.address_of);
  TheMachine().parts.Get<Allocators>()[stream] = allocator;
  return ACL_SUCCESS;
}

aclError aclrtAllocatorGetByStream(aclrtStream stream, aclrtAllocatorDesc* allocatorDesc, aclrtAllocator* allocator,
                                   aclrtAllocatorAllocFunc* allocFunc, aclrtAllocatorFreeFunc* freeFunc,
                                   aclrtAllocatorAllocAdviseFunc* allocAdviseFunc,
                                   aclrtAllocatorGetAddrFromBlockFunc* getAddrFromBlockFunc) {
  RequireGiven(stream, allocatorDesc);
  const auto& all = TheMachine().parts.Get<Allocators>();
  RequireValid(all.count(stream) != 0, "the stream has no allocator");
  const Allocator& found = all.at(stream);
  *allocatorDesc = found.description;
  GiveIfWanted(allocator, found.object);
  GiveIfWanted(allocFunc, found.allocate);
  GiveIfWanted(freeFunc, found.free);
  GiveIfWanted(allocAdviseFunc, found.advise);
  GiveIfWanted(getAddrFromBlockFunc, found.address_of);
  return ACL_SUCCESS;
}

aclError aclrtAllocatorUnregister(aclrtStream stream) {
  RequireGiven(stream);
  TheMachine().parts.Get<Allocators>().erase(stream);
  return ACL_SUCCESS;
}

}  // namespace fakenpu::model
