// A scenario bound to the API: every name resolved, and for each function the few things to try on a call of it.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "scenarios/scenario.h"
#include "stubs/core/route.h"

namespace fakenpu {

// Whether the function's model runs before the rule gives this result.
bool RunsModelFirst(const scenario::Rule& rule, uint32_t function, Word result);

class Script {
 public:
  // A census counts every call by its stack, for a sweep to plan from.
  enum class Census : uint8_t { kNone, kTaken };

  // Throws scenario::Error for a name that the API does not have, or a value that does not fit.
  explicit Script(scenario::Scenario scenario, Census census = Census::kNone);
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;

  const scenario::Scenario& scenario() const { return scenario_; }

  Census census() const { return census_; }

  // Null if nothing watches the function.
  const Route* RouteOf(uint32_t function) const { return function < route_of_.size() ? route_of_[function] : nullptr; }

  // Rules are tallied under their own index; expected calls and orders follow.
  uint32_t ExpectedCallTally(size_t index) const { return scenario_.rules.size() + index; }
  uint32_t OrderTally(size_t index) const { return ExpectedCallTally(scenario_.expect.calls.size()) + index; }
  uint32_t tallies() const { return OrderTally(scenario_.expect.orders.size()); }

  // The functions that a rule or an expected call is about.
  const std::vector<uint32_t>& FunctionsOf(uint32_t tally) const { return functions_of_[tally]; }

  // How often a rule must fire to deliver its first failure; 1 unless it is a sequence.
  uint64_t FiringsNeeded(uint32_t rule) const { return firings_needed_[rule]; }

  // Whether a rule does no more than return success.
  bool OnlySucceeds(uint32_t rule) const { return only_succeeds_[rule]; }

 private:
  // Counts against the limit on how much the globs may multiply a scenario.
  void Spend(size_t items, const scenario::Place& place);

  std::vector<uint32_t> Resolve(const scenario::Name& name);
  void CheckNames(const scenario::Missing& missing);
  void AddSelector(const Watch& model);
  void AddOrder(const std::vector<scenario::Name>& order, uint32_t tally);
  void Add(uint32_t function, Watch watch, const scenario::Place& place);
  void BuildRoutes();

  scenario::Scenario scenario_;
  Census census_;
  size_t spent_ = 0;
  std::vector<Watch> watches_;
  std::vector<uint32_t> watched_;  // The function of each watch.
  std::vector<std::vector<uint32_t>> functions_of_;
  std::vector<bool> only_succeeds_;
  std::vector<uint64_t> firings_needed_;
  std::deque<Route> routes_;
  std::vector<const Route*> route_of_;
};

}  // namespace fakenpu
