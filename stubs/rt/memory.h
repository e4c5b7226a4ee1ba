// Pieces of the memory handlers that others build on. Some stand for RT functions that no public header declares.
#pragma once

#include "stubs/device/virtual_memory.h"
#include "stubs/rt/rt.h"

namespace fakenpu::model {

// The current device, unless an attribute names another.
Device& DeviceNamedIn(const rtMallocConfig_t* config);

rtError_t MapMemory(void* pointer, size_t size, size_t offset, rtDrvMemHandle handle, uint64_t flags, bool accessible);
rtError_t FreePhysicalMemory(rtDrvMemHandle handle);

// Refuses the call for pageable memory.
Allocation::Piece PieceAround(const void* pointer);

}  // namespace fakenpu::model
