// Host memory that the program has pinned, and perhaps mapped into a device.
#pragma once

#include <cstddef>

namespace fakenpu::device {

class Device;

struct HostRegistration {
  bool mapped = false;  // It gets an address on the device.
  bool read_only = false;
  bool exclusive = false;  // Not even another device may have registered it.
};

// Returns its address on the device, if it is mapped.
void* RegisterHostMemory(Device& device, void* pointer, size_t size, HostRegistration how);
void UnregisterHostMemory(Device& device, void* pointer);

// For any address in mapped memory. Refuses the call for others.
void* DeviceAddressOf(Device& device, void* pointer);

}  // namespace fakenpu::device
