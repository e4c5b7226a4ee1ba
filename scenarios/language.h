// The scenario language: its keys, and how one file lies over another.
#pragma once

#include <string>
#include <vector>

#include "scenarios/field.h"
#include "scenarios/scenario.h"

namespace fakenpu::scenario {

// What a file's "extends" names.
std::vector<Name> ExtendsOf(const Field& file);

// The files, earliest first, as one scenario, but for its `sources`. Follows no "extends".
Scenario Interpret(const std::vector<Field>& files);

// JSON text.
std::string JsonSchema();

}  // namespace fakenpu::scenario
