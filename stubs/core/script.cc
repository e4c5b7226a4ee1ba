#include "stubs/core/script.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "scenarios/text.h"
#include "stubs/core/apis.h"
#include "stubs/core/backend.h"

namespace fakenpu {
namespace {

using scenario::Error;

constexpr size_t kMostWatches = 1'000'000;
constexpr size_t kMostExpanded = 20'000'000;

bool NeedsModel(const scenario::Rule& rule) { return rule.task || rule.corrupt || rule.model == true; }

// Tells most misfits without the cost of a message, which a glob would pay for each of a thousand functions.
bool MayFit(const catalog::Function& function, const Watch& model) {
  const auto is_parameter = [&](const auto& entry) {
    const std::string_view path = entry.parameter.text;
    return std::any_of(function.parameters.begin(), function.parameters.end(),
                       [&](const catalog::Parameter& one) { return one.name == path.substr(0, path.find('.')); });
  };
  const auto is_known = [&](const scenario::Value& value) {
    const auto* text = std::get_if<std::string>(&value.data);
    return text == nullptr || function.result->kind == catalog::Kind::kText || scenario::ParseInteger(*text) ||
           !ConstantValues(*text).empty();
  };
  const auto all = [](const auto& list, const auto& holds) { return std::all_of(list.begin(), list.end(), holds); };
  const scenario::Rule* rule = model.rule;
  return all(model.selector->when, is_parameter) &&
         (rule == nullptr || (all(rule->set, is_parameter) && all(rule->results, is_known) &&
                              (!rule->task || !rule->task->code || is_known(*rule->task->code))));
}

void BindAction(uint32_t id, Watch& watch) {
  const catalog::Function& function = Functions()[id];
  const scenario::Rule& rule = *watch.rule;
  for (const scenario::Value& result : rule.results) watch.results.push_back(ResultWord(function, result));
  if (watch.results.size() == 1 && !RunsModelFirst(rule, id, watch.results[0])) watch.replacement = watch.results[0];
  for (const scenario::Assignment& assignment : rule.set) watch.stores.emplace_back(function, assignment);
  if (rule.task && rule.task->code) {
    watch.task_code = static_cast<int64_t>(ResultWord(function, *rule.task->code));
    if (!IsFailure(function, watch.task_code)) throw Error(rule.task->code->place, "a task cannot fail with this");
  }
  if (NeedsModel(rule) && HandlerOf(id) == nullptr) {
    throw Error(rule.place, fmt::format("this rule needs the model to run, and {} is not modelled", function.name));
  }
  const auto fails = [&](Word result) { return IsFailure(function, result); };
  if ((rule.task || rule.corrupt) &&
      !rule.model.value_or(watch.results.empty() || !std::all_of(watch.results.begin(), watch.results.end(), fails))) {
    throw Error(rule.place, "the call is replaced, so there is no task or data for this rule to act on");
  }
  if (rule.sticky && !rule.task && std::none_of(watch.results.begin(), watch.results.end(), fails)) {
    throw Error(rule.place, "\"sticky\" needs a failure to stick");
  }
}

}  // namespace

bool RunsModelFirst(const scenario::Rule& rule, uint32_t function, Word result) {
  const catalog::Function& about = Functions()[function];
  return rule.model.value_or(about.convention != nullptr && !IsFailure(about, result)) &&
         HandlerOf(function) != nullptr;
}

Script::Script(scenario::Scenario scenario, Census census) : scenario_(std::move(scenario)), census_(census) {
  backend::CheckMachine(scenario_);
  CheckNames(scenario_.missing);
  functions_of_.resize(tallies());
  only_succeeds_.resize(scenario_.rules.size(), true);
  firings_needed_.resize(scenario_.rules.size(), 1);
  for (const scenario::Rule& rule : scenario_.rules) {
    const scenario::Cadence& cadence = rule.cadence;
    Watch watch;
    watch.tally = &rule - scenario_.rules.data();
    watch.selector = &rule.selector;
    watch.rule = &rule;
    watch.every_time =
        cadence.nth.empty() && cadence.from == 1 && !cadence.every && !cadence.limit && !cadence.probability;
    watch.result_only =
        rule.set.empty() && !rule.delay && !rule.corrupt && !rule.task && !rule.sticky && rule.signal == 0;
    AddSelector(watch);
  }
  for (size_t index = 0; index < scenario_.expect.calls.size(); ++index) {
    Watch watch;
    watch.role = Watch::Role::kExpectedCall;
    watch.tally = ExpectedCallTally(index);
    watch.selector = &scenario_.expect.calls[index].selector;
    AddSelector(watch);
  }
  for (size_t index = 0; index < scenario_.expect.orders.size(); ++index) {
    AddOrder(scenario_.expect.orders[index], OrderTally(index));
  }
  for (uint32_t id = 0; census == Census::kTaken && id < Functions().size; ++id) {
    Watch watch;
    watch.role = Watch::Role::kCensus;
    Add(id, std::move(watch), {});
  }
  BuildRoutes();
}

void Script::Spend(size_t items, const scenario::Place& place) {
  if ((spent_ += items) <= kMostExpanded) return;
  throw Error(
      place, fmt::format("with its globs written out, the scenario has more than {} names and values; narrow the globs",
                         kMostExpanded));
}

std::vector<uint32_t> Script::Resolve(const scenario::Name& name) {
  std::vector<uint32_t> ids = FunctionsMatching(name.text);
  Spend(ids.size(), name.place);
  if (!ids.empty()) return ids;
  throw Error(name.place, scenario::UnknownName("function", name.text, FunctionNames()));
}

void Script::CheckNames(const scenario::Missing& missing) {
  for (const scenario::Absence& symbol : missing.symbols) {
    if (IsOfPlugin(Resolve(symbol.name).front()))
      throw Error(symbol.name.place, "a plugin's function cannot be missing");
  }
  const auto libraries = catalog::BuiltInApi().libraries;
  for (const scenario::Absence& library : missing.libraries) {
    const auto& [place, name] = library.name;
    if (std::find(libraries.begin(), libraries.end(), name) != libraries.end()) continue;
    throw Error(place, scenario::UnknownName("library", name, {libraries.begin(), libraries.end()}));
  }
}

void Script::AddSelector(const Watch& model) {
  const scenario::Selector& selector = *model.selector;
  std::vector<uint32_t>& functions = functions_of_[model.tally];
  const auto bind = [&](uint32_t id, const scenario::Place& place) {
    Spend(selector.when.size() + (model.rule != nullptr ? model.rule->results.size() + model.rule->set.size() : 0),
          place);
    Watch watch = model;
    watch.by_arguments_alone =
        !selector.device && !selector.process && !selector.caller && !selector.site && selector.after.empty();
    for (const scenario::Condition& condition : selector.when) watch.tests.emplace_back(Functions()[id], condition);
    if (watch.rule != nullptr) {
      BindAction(id, watch);
      const catalog::Convention* convention = Functions()[id].convention;
      const Word success = convention != nullptr ? convention->success : 0;
      const bool can_fail = convention != nullptr || Functions()[id].result->kind != catalog::Kind::kVoid;
      const bool succeeds = !can_fail || (convention != nullptr && watch.results == std::vector<Word>{success});
      if (!succeeds) only_succeeds_[watch.tally] = false;
      const auto failure = std::find_if(watch.results.begin(), watch.results.end(),
                                        [&](Word result) { return IsFailure(Functions()[id], result); });
      if (failure != watch.results.end()) firings_needed_[watch.tally] = failure - watch.results.begin() + 1;
    }
    Add(id, std::move(watch), place);
    functions.push_back(id);
  };
  std::vector<bool> bound(Functions().size);
  std::optional<Error> unmodelled;
  for (const scenario::Name& name : selector.calls) {
    const std::vector<uint32_t> ids = Resolve(name);
    // Of a glob's functions, or a name's overloads, a rule takes those that it fits; a code fits only a status.
    const auto has_status = [](uint32_t id) { return Functions()[id].convention != nullptr; };
    const bool wants_status = model.rule != nullptr && !model.rule->results.empty() &&
                              !std::holds_alternative<std::nullptr_t>(model.rule->results[0].data) &&
                              std::any_of(ids.begin(), ids.end(), has_status);
    std::optional<Error> misfit;
    bool fitted = false;
    for (const uint32_t id : ids) {
      if (wants_status && !has_status(id)) continue;
      if ((fitted || misfit) && !MayFit(Functions()[id], model)) continue;
      try {
        if (!bound[id]) bind(id, name.place);
        bound[id] = fitted = true;
      } catch (const Error& error) {
        if (watches_.size() >= kMostWatches || spent_ > kMostExpanded) throw;
        if (!misfit) misfit = error;
      }
    }
    if (fitted || !misfit) continue;
    // Beside other names, a glob may find nothing that is modelled: a call of such a function is a finding anyway.
    const bool lacks_models = IsGlob(name.text) && model.rule != nullptr && NeedsModel(*model.rule) &&
                              std::none_of(ids.begin(), ids.end(), HandlerOf);
    if (!lacks_models) throw Error(*misfit);
    unmodelled = misfit;
  }
  if (functions.empty() && unmodelled) throw Error(*unmodelled);
  for (const scenario::Name& name : selector.after) {
    Watch watch;
    watch.role = Watch::Role::kAfter;
    watch.tally = model.tally;
    for (const uint32_t id : Resolve(name)) Add(id, watch, name.place);
  }
}

void Script::AddOrder(const std::vector<scenario::Name>& order, uint32_t tally) {
  std::map<uint32_t, std::vector<uint32_t>> steps;
  for (uint32_t step = 0; step < order.size(); ++step) {
    for (const uint32_t id : Resolve(order[step])) steps[id].push_back(step);
  }
  for (auto& [id, places] : steps) {
    Watch watch;
    watch.role = Watch::Role::kOrder;
    watch.tally = tally;
    watch.steps = std::move(places);
    Add(id, std::move(watch), order.front().place);
  }
}

void Script::Add(uint32_t function, Watch watch, const scenario::Place& place) {
  if (watches_.size() >= kMostWatches) {
    throw Error(place, fmt::format("the rules name more than {} functions in all; narrow the globs", kMostWatches));
  }
  watches_.push_back(std::move(watch));
  watched_.push_back(function);
}

void Script::BuildRoutes() {
  std::map<uint32_t, std::vector<const Watch*>> by_function;
  for (size_t index = 0; index < watches_.size(); ++index) by_function[watched_[index]].push_back(&watches_[index]);
  for (auto& [function, watches] : by_function) {
    route_of_.resize(function + 1);
    route_of_[function] = &routes_.emplace_back(Functions()[function], std::move(watches));
  }
}

}  // namespace fakenpu
