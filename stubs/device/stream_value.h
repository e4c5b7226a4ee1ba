// Tasks that write a 64-bit value, or hold their stream until it has one.
#pragma once

#include <cstdint>

#include "stubs/device/stream.h"

namespace fakenpu::device {

using Comparison = bool (*)(uint64_t in_memory, uint64_t given);

void WriteValueLater(Stream& stream, const void* address, uint64_t value);
void WaitForValue(Stream& stream, const void* address, uint64_t value, Comparison holds);

}  // namespace fakenpu::device
