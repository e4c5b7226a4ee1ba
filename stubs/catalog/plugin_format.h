// What `fakenpu stub` and the core agree on.
#pragma once

#include <cstdint>

namespace fakenpu::catalog {

// Covers the description, and the way in which the library calls the core.
inline constexpr int kPluginVersion = 1;

// Beneath a plugin's folder; holds LIBRARY.json for each library in its lib64/.
inline constexpr const char* kPluginDescriptions = "share/fakenpu/plugins";

// The owner of the ELF note that holds the description.
inline constexpr char kPluginNote[] = "fakenpu";

// What carries out a call that no rule takes.
enum class Backing : uint8_t { kNone, kHandler, kRealLibrary };

}  // namespace fakenpu::catalog
