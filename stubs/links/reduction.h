// The arithmetic of collectives.
#pragma once

#include <cstddef>
#include <cstdint>

namespace fakenpu::links {

enum class Element : uint8_t { kInt8, kInt16, kInt32, kInt64, kUint64, kFloat16, kBfloat16, kFloat32, kFloat64 };
enum class Reduction : uint8_t { kSum, kProduct, kMax, kMin };

// Combines each element in `size` bytes of `from` into `to`. Integers wrap around; others round to the nearest.
using Combine = void (*)(char* to, const char* from, size_t size);

Combine CombineFor(Element element, Reduction reduction);

}  // namespace fakenpu::links
