// What the handlers for binaries, arguments and launches share.
#pragma once

#include "stubs/device/kernel_arguments.h"
#include "stubs/rt/rt.h"

namespace fakenpu::model {

// The kernel that rtFunctionRegister tied to the address.
Kernel& KernelOfStub(const void* stub);

// The handle may also be memory of the program's.
KernelArguments& ArgumentsOf(const void* handle);

}  // namespace fakenpu::model
