// Device memory that other processes open by name.
#pragma once

#include <string>

#include "stubs/device/context.h"

namespace fakenpu::device {

// Returns the name.
std::string ExportMemory(Device& device, const void* pointer, size_t size, bool open_to_all);
void WithdrawMemoryName(Machine& machine, const std::string& name);

// A name that is opened again on the same device gives the same address, and must be closed as often.
void* ImportMemory(Device& device, const std::string& name);
void CloseImportedMemory(Machine& machine, const void* pointer);

// Null if this process does not have it open.
void* ImportedMemoryNamed(Machine& machine, const std::string& name);

}  // namespace fakenpu::device
