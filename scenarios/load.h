// From what users name on a command line to a Scenario. Both functions throw scenario::Error.
#pragma once

#include <string>
#include <vector>

#include "scenarios/scenario.h"

namespace fakenpu::scenario {

// Each argument is a file, the name of a shipped scenario, or JSON text. A later one lies over an earlier one.
Scenario Load(const std::vector<std::string>& arguments);

// The same scenario again from its `sources`, without touching a file.
Scenario Parse(std::vector<Source> sources);

}  // namespace fakenpu::scenario
