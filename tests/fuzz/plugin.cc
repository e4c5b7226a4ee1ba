// A plugin's description, and what the core does by it to a call's arguments.
#include <memory>
#include <stdexcept>

#include "stubs/core/describe.h"
#include "stubs/core/operand.h"
#include "stubs/core/plugin_api.h"
#include "tests/fuzz/fuzz.h"

namespace fakenpu::fuzz {
namespace {

constexpr size_t kLargestArgument = 1 << 16;

template <typename Step>
void UnlessRefused(const Step& step) {
  try {
    step();
  } catch (const scenario::Error&) {
    return;
  }
}

// Each pointer leads to as many bytes as the description says, so the sanitizer sees any access beyond them.
void Use(const catalog::Function& function) {
  std::vector<std::vector<char>> pointees;
  std::vector<Word> words;
  for (const catalog::Parameter& parameter : function.parameters) {
    if (parameter.type->size > kLargestArgument) return;
    const bool is_text = parameter.type->kind == catalog::Kind::kCharacters;
    pointees.emplace_back(parameter.type->size + (is_text ? 2 : 0));
    words.push_back(parameter.passing == catalog::Passing::kValue ? 0 : ToWord<char*>(pointees.back().data()));
  }
  Thread thread;
  thread.functions = &function;
  Call call(0, words.data(), thread, nullptr);
  call.outputs = ~0U;
  std::string text;
  AppendInputsAsJson(text, call);
  AppendOutputsAsJson(text, call);
  AppendResultAsJson(text, call, 1);
  for (const scenario::Value& value : {scenario::Value{{}, scenario::Integer{0}}, {{}, std::string("x")}}) {
    UnlessRefused([&] { ResultWord(function, value); });
    for (const catalog::Parameter& parameter : function.parameters) {
      std::vector<std::string> names{parameter.name};
      for (const catalog::Field& field : parameter.type->fields) names.push_back(names[0] + "." + field.name);
      for (const std::string& name : names) {
        UnlessRefused([&] { Test(function, {{{}, name}, value, {}, {}}).Holds(words.data()); });
        UnlessRefused([&] { Test(function, {{{}, name}, {}, value, {}}).Holds(words.data()); });
        UnlessRefused([&] { Store(function, {{{}, name}, value}).Apply(words.data()); });
      }
    }
  }
}

}  // namespace

bool Read(const std::string& bytes) {
  std::unique_ptr<const PluginApi> plugin;
  try {
    plugin = std::make_unique<PluginApi>(bytes, "plugin");
  } catch (const std::runtime_error&) {
    return false;
  }
  for (const catalog::Function& function : plugin->functions) Use(function);
  return true;
}

}  // namespace fakenpu::fuzz
