// Short-hand for workloads.
#pragma once

#include <cstddef>

#include "acl/acl.h"

namespace fakenpu::bench {

// For a benchmark's length.
class Device {
 public:
  Device() {
    aclInit(nullptr);
    aclrtSetDevice(0);
  }
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device() { aclrtResetDevice(0); }
};

inline int Allocate(void** memory, size_t size) { return aclrtMalloc(memory, size, ACL_MEM_MALLOC_HUGE_FIRST); }

inline int Upload(void* memory, const void* source, size_t size) {
  return aclrtMemcpy(memory, size, source, size, ACL_MEMCPY_HOST_TO_DEVICE);
}

}  // namespace fakenpu::bench
