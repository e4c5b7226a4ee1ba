// The copy engine's reductions: each number of the destination is combined with the source's.
#pragma once

#include "stubs/device/number.h"
#include "stubs/device/stream.h"

namespace fakenpu::device {

enum class Reduction : uint8_t { kSum, kMaximum, kMinimum };

void ReduceLater(Stream& stream, void* to, const void* from, size_t size, Reduction reduction, NumberType type);

}  // namespace fakenpu::device
