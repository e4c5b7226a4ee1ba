// Prints the JSON Schema of scenarios.
#include <cstdio>
#include <nlohmann/json.hpp>

#include "scenarios/language.h"

int main() {
  return std::puts(nlohmann::ordered_json::parse(fakenpu::scenario::JsonSchema()).dump(2).c_str()) < 0 ? 1 : 0;
}
