// What the backend asks about a function on every call or failure, worked out at the first need.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "stubs/catalog/api.h"

namespace fakenpu {

enum Trait : uint8_t {
  kKnown = 1,
  kReleases = 2,
  kWaits = 4,
  kAlwaysInOrder = 8,     // Before init, after finalize and after a fork.
  kBypassesRuntime = 16,  // It has codes of its own, and knows devices by logic id.
  kLeavesError = 32,      // The runtime hears of its failures.
};

uint8_t WorkOutTraits(uint32_t function);

// A sum of Trait.
inline uint8_t TraitsOf(uint32_t function) {
  static std::array<std::atomic<uint8_t>, catalog::kMostFunctions> known;
  const uint8_t traits = known[function].load(std::memory_order_relaxed);
  return traits != 0 ? traits : known[function] = WorkOutTraits(function);
}

inline bool Has(uint32_t function, Trait trait) { return (TraitsOf(function) & trait) != 0; }

}  // namespace fakenpu
