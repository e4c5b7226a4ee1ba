#include "stubs/core/apis.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "stubs/catalog/handlers.h"
#include "stubs/core/journal.h"
#include "stubs/core/plugin_call.h"

namespace fakenpu {
namespace {

template <typename T>
const T* FirstNamed(catalog::Span<T> sorted, std::string_view name) {
  return std::lower_bound(sorted.begin(), sorted.end(), name,
                          [](const T& entry, std::string_view wanted) { return entry.name < wanted; });
}

constexpr std::string_view kGlobCharacters = "*?[\\";

struct Known {
  std::vector<std::unique_ptr<const PluginApi>> plugins;
  catalog::Span<catalog::Function> functions = catalog::BuiltInApi().functions;
  std::vector<catalog::Function> joined;  // Ours and the plugins', if there are any.
  std::vector<catalog::Backing> backings;

  // Each library's, sorted by name.
  std::vector<catalog::Span<catalog::Function>> function_tables;
  std::vector<catalog::Span<catalog::Constant>> constant_tables{catalog::BuiltInApi().constants};

  // A run's processes know just what its harness does, so that their ids agree.
  Known() : plugins(FindPlugins(/*named_only=*/std::getenv(kJournalVariable) != nullptr)) {
    const size_t ours = functions.size;
    for (const auto& plugin : plugins) {
      if (joined.empty()) joined.assign(functions.begin(), functions.end());
      joined.insert(joined.end(), plugin->functions.begin(), plugin->functions.end());
      backings.insert(backings.end(), plugin->backings.begin(), plugin->backings.end());
      constant_tables.push_back(plugin->constants);
      functions = {joined.data(), joined.size()};
    }
    if (functions.size > ThreadSlot::kMostFunctions) {
      throw std::runtime_error(
          fmt::format("the plugins have {} functions, and there is room for {}; stub fewer, with --only or --skip",
                      backings.size(), ThreadSlot::kMostFunctions - ours));
    }
    function_tables.push_back({functions.data, ours});
    for (const auto& plugin : plugins)
      function_tables.push_back({function_tables.back().end(), plugin->functions.size()});
  }
};

const Known& TheKnown() {
  static const Known& known = *new Known;
  return known;
}

}  // namespace

catalog::Span<catalog::Function> Functions() { return TheKnown().functions; }

const std::vector<std::unique_ptr<const PluginApi>>& Plugins() { return TheKnown().plugins; }

catalog::Backing BackingOf(uint32_t function) {
  if (IsOfPlugin(function)) return TheKnown().backings[function - kFunctionCount];
  return catalog::BuiltInHandler(function) != nullptr ? catalog::Backing::kHandler : catalog::Backing::kNone;
}

Handler HandlerOf(uint32_t function) {
  if (!IsOfPlugin(function)) return catalog::BuiltInHandler(function);
  const catalog::Backing backing = BackingOf(function);
  if (backing == catalog::Backing::kNone) return nullptr;
  return backing == catalog::Backing::kHandler ? CallPluginHandler : CallRealLibrary;
}

bool IsGlob(std::string_view pattern) { return pattern.find_first_of(kGlobCharacters) != std::string_view::npos; }

std::string_view GlobPrefix(std::string_view pattern) {
  return pattern.substr(0, pattern.find_first_of(kGlobCharacters));
}

bool GlobMatches(const std::string& pattern, const char* text) { return fnmatch(pattern.c_str(), text, 0) == 0; }

std::vector<uint32_t> FunctionsMatching(const std::string& pattern) {
  const std::string_view prefix = GlobPrefix(pattern);
  std::vector<uint32_t> ids;
  for (const auto functions : TheKnown().function_tables) {
    for (const auto* function = FirstNamed(functions, prefix);
         function != functions.end() && std::string_view(function->name).substr(0, prefix.size()) == prefix;
         ++function) {
      if (GlobMatches(pattern, function->name)) ids.push_back(function - Functions().begin());
    }
  }
  return ids;
}

std::vector<std::string_view> FunctionNames() {
  std::vector<std::string_view> names;
  for (const catalog::Function& function : Functions()) names.emplace_back(function.name);
  return names;
}

std::vector<int64_t> ConstantValues(std::string_view name) {
  std::vector<int64_t> values;
  for (const auto constants : TheKnown().constant_tables) {
    const catalog::Constant* found = FirstNamed(constants, name);
    if (found == constants.end() || found->name != name) continue;
    if (std::count(values.begin(), values.end(), found->value) == 0) values.push_back(found->value);
  }
  return values;
}

std::vector<std::string_view> ConstantNames() {
  std::vector<std::string_view> names;
  for (const auto constants : TheKnown().constant_tables) {
    for (const catalog::Constant& constant : constants) names.emplace_back(constant.name);
  }
  return names;
}

const char* NameOfValue(catalog::Span<catalog::Constant> constants, int64_t value) {
  for (const catalog::Constant& constant : constants) {
    if (constant.value == value) return constant.name;
  }
  return nullptr;
}

}  // namespace fakenpu
