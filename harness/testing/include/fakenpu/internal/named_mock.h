// For the mocks that `fakenpu stub` generates. A plugin's functions have no ids until the program runs.
#pragma once

#include "fakenpu/internal/signature.h"
#include "fakenpu/mock.h"

namespace fakenpu::plugin_internal {

template <const char* kName, typename Function>
class NamedMock : public FunctionMock<Fixed<Function>> {
 public:
  NamedMock() : FunctionMock<Fixed<Function>>(kName) {}
};

}  // namespace fakenpu::plugin_internal
