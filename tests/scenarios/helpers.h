#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "scenarios/load.h"

namespace fakenpu::scenario {

inline Scenario FromText(const std::string& text) { return Parse({{"s.json", text}}); }

// A scenario whose one rule is about "f" and has these further keys.
inline std::string WithRule(const std::string& keys) { return R"({"rules": [{"call": "f", )" + keys + "}]}"; }

// Passes if `load` throws an Error whose message has `part`.
template <typename Function>
testing::AssertionResult Refuses(Function load, const std::string& part) {
  try {
    load();
  } catch (const Error& error) {
    if (std::string(error.what()).find(part) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "\n  wanted: " << part << "\n     got: " << error.what();
  }
  return testing::AssertionFailure() << "accepted; wanted: " << part;
}

inline testing::AssertionResult RefusesText(const std::string& text, const std::string& part) {
  return Refuses([&] { FromText(text); }, part);
}

inline testing::AssertionResult RefusesArgument(const std::string& argument, const std::string& part) {
  return Refuses([&] { Load({argument}); }, part);
}

// Each rule's first function, by precedence, joined by spaces.
inline std::string RuleOrder(const Scenario& scenario) {
  std::string order;
  for (const Rule& rule : scenario.rules) order += (order.empty() ? "" : " ") + rule.selector.calls.at(0).text;
  return order;
}

}  // namespace fakenpu::scenario
