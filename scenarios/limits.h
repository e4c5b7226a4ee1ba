// Past any of these, a scenario is refused.
#pragma once

#include <cstddef>
#include <cstdint>

namespace fakenpu::scenario {

inline constexpr size_t kMaxBytes = 16 << 20;    // Of all files together.
inline constexpr size_t kMaxValues = 1'000'000;  // JSON values in one file.
inline constexpr size_t kMaxNesting = 32;
inline constexpr size_t kMaxExtendsDepth = 32;
inline constexpr uint32_t kMaxDevices = 64;  // The size of the real runtime's tables.

}  // namespace fakenpu::scenario
