// The scenarios in scenarios/shipped/, built into the library so that their names work with no file installed.
#pragma once

#include <string_view>
#include <vector>

namespace fakenpu::scenario {

struct Shipped {
  std::string_view name;
  std::string_view description;
  std::string_view text;
};

// Sorted by name.
std::vector<Shipped> ShippedScenarios();

}  // namespace fakenpu::scenario
