// The keys of a rule and of an expected call.
#pragma once

#include <string>

#include "scenarios/field.h"
#include "scenarios/scenario.h"

namespace fakenpu::scenario::shape {

struct RuleObject {
  static void Read(const Field& field, Rule& rule);
  static std::string Schema();
};

struct ExpectedCall {
  static void Read(const Field& field, CallExpectation& expectation);
  static std::string Schema();
};

}  // namespace fakenpu::scenario::shape
