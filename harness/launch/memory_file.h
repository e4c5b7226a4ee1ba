// Files with no name, which go with the last process that has them open, however it ends.
#pragma once

#include <sys/mman.h>

#include "stubs/core/descriptor.h"

namespace fakenpu::harness {

inline Descriptor MemoryFile(const char* label) {
  return Descriptor(CheckSystem(memfd_create(label, MFD_CLOEXEC), "cannot make the run's shared memory"));
}

}  // namespace fakenpu::harness
