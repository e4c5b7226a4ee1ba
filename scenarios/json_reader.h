#pragma once

#include "scenarios/field.h"
#include "scenarios/scenario.h"

namespace fakenpu::scenario {

// Reads JSON with comments. Throws Error for bad syntax, a repeated key, or a file past the limits.
Node ReadJson(const Source& source);

}  // namespace fakenpu::scenario
