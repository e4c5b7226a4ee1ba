// Plain values that the program makes, passes by a handle and must destroy.
#pragma once

#include "stubs/acl/acl.h"

namespace fakenpu::model {

template <ResourceKind kItsKind, typename Handle, typename Value>
class Record : public Resource {
 public:
  static constexpr ResourceKind kKind = kItsKind;

  explicit Record(Value initial) : Resource(kKind), value(std::move(initial)) {}

  static Handle* Create(Value initial = {}) {
    Machine& machine = TheMachine();
    return static_cast<Handle*>(machine.registry.Make<Record>(machine.holdings, std::move(initial)).handle());
  }

  // These refuse a null or stale handle with ACL's own code.
  static Record& At(const Handle* handle) { return Get<Record>(handle, static_cast<Status>(ACL_ERROR_INVALID_PARAM)); }
  static Value& Of(const Handle* handle) { return At(handle).value; }
  static aclError Destroy(const Handle* handle) {
    Release(At(handle));
    return ACL_SUCCESS;
  }

  Value value;

 private:
  void OnRelease() override { value = {}; }
};

}  // namespace fakenpu::model
