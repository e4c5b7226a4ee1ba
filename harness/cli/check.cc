#include <fmt/core.h>

#include "harness/cli/commands.h"
#include "scenarios/load.h"
#include "stubs/core/apis.h"
#include "stubs/core/operand.h"
#include "stubs/core/process.h"
#include "stubs/core/script.h"
#include "stubs/core/wording.h"

namespace fakenpu::cli {
namespace {

// What the language allows, but is seldom meant.
class Doubts {
 public:
  explicit Doubts(const Script& script) : script_(script) {}

  void SayAll() const {
    const scenario::Scenario& scenario = script_.scenario();
    for (uint32_t index = 0; index < scenario.rules.size(); ++index) CheckRule(scenario.rules[index], index);
    for (size_t index = 0; index < scenario.expect.calls.size(); ++index) {
      CheckSelector(scenario.expect.calls[index].selector, script_.ExpectedCallTally(index));
    }
  }

 private:
  static void Warn(const scenario::Place& place, const std::string& doubt) {
    Say(std::string("warning: ") + scenario::Error(place, doubt).what());
  }

  void CheckRule(const scenario::Rule& rule, uint32_t tally) const {
    if (rule.cadence.probability == 0.0) Warn(rule.place, R"(with a "probability" of 0, the rule never fires)");
    CheckSelector(rule.selector, tally);
    for (const scenario::Assignment& entry : rule.set) CheckArgument(entry.parameter, entry.value, tally);
    const auto codes = [](const catalog::Function& function) {
      return function.convention != nullptr ? function.convention->codes : function.result->enumerators;
    };
    for (const scenario::Value& result : rule.results) CheckConstant(result, "the result", tally, codes);
    if (rule.task && rule.task->code) CheckConstant(*rule.task->code, "the result", tally, codes);
  }

  void CheckSelector(const scenario::Selector& selector, uint32_t tally) const {
    for (const scenario::Condition& condition : selector.when) {
      if (condition.equals) CheckArgument(condition.parameter, *condition.equals, tally);
    }
  }

  void CheckArgument(const scenario::Name& parameter, const scenario::Value& value, uint32_t tally) const {
    CheckConstant(value, parameter.text, tally, [&](const catalog::Function& function) {
      return FindOperand(function, parameter).type->enumerators;
    });
  }

  // One function that has the name is enough, since a rule may cover the ACL and the RT spelling of one call.
  template <typename ChoicesOf>
  void CheckConstant(const scenario::Value& value, const std::string& what, uint32_t tally,
                     const ChoicesOf& choices_of) const {
    const auto* name = std::get_if<std::string>(&value.data);
    if (name == nullptr || ConstantValues(*name).empty()) return;
    const char* example = nullptr;
    for (const uint32_t id : script_.FunctionsOf(tally)) {
      for (const catalog::Constant& choice : choices_of(Functions()[id])) {
        if (*name == choice.name) return;
        if (example == nullptr) example = choice.name;
      }
    }
    if (example == nullptr) return;
    Warn(value.place, fmt::format("{} is not a constant of {}, as {} is; here it stands only for the number {}", *name,
                                  what, example, ConstantValues(*name).front()));
  }

  const Script& script_;
};

}  // namespace

int CheckScenarios(const std::vector<std::string>& scenarios) {
  Plugins();  // A run would refuse a bad one, whatever the scenario names.
  int status = 0;
  for (const std::string& argument : scenarios) {
    try {
      const Script script(scenario::Load({argument}));
      Doubts(script).SayAll();
      Say(script.scenario().sources.back().name + ": valid, " + Counted(script.scenario().rules.size(), "rule"));
    } catch (const scenario::Error& error) {
      Say(error.what());
      status = kBadUsage;
    }
  }
  return status;
}

}  // namespace fakenpu::cli
