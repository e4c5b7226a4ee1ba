#include "stubs/core/apis.h"

#include <fnmatch.h>

#include <algorithm>

#include "stubs/catalog/handlers.h"

namespace fakenpu {
namespace {

template <typename T>
const T* FirstNamed(catalog::Span<T> sorted, std::string_view name) {
  return std::lower_bound(sorted.begin(), sorted.end(), name,
                          [](const T& entry, std::string_view wanted) { return entry.name < wanted; });
}

constexpr std::string_view kGlobCharacters = "*?[\\";

}  // namespace

catalog::Span<catalog::Function> Functions() { return catalog::BuiltInApi().functions; }

Handler HandlerOf(uint32_t function) { return catalog::BuiltInHandler(function); }

bool IsGlob(std::string_view pattern) { return pattern.find_first_of(kGlobCharacters) != std::string_view::npos; }

bool GlobMatches(const std::string& pattern, const char* text) { return fnmatch(pattern.c_str(), text, 0) == 0; }

std::vector<uint32_t> FunctionsMatching(const std::string& pattern) {
  const auto functions = Functions();
  const std::string_view prefix = std::string_view(pattern).substr(0, pattern.find_first_of(kGlobCharacters));
  std::vector<uint32_t> ids;
  for (const auto* function = FirstNamed(functions, prefix);
       function != functions.end() && std::string_view(function->name).substr(0, prefix.size()) == prefix; ++function) {
    if (GlobMatches(pattern, function->name)) ids.push_back(function - functions.begin());
  }
  return ids;
}

std::vector<std::string_view> FunctionNames() {
  std::vector<std::string_view> names;
  for (const catalog::Function& function : Functions()) names.emplace_back(function.name);
  return names;
}

std::optional<int64_t> ConstantValue(std::string_view name) {
  const auto constants = catalog::BuiltInApi().constants;
  const catalog::Constant* found = FirstNamed(constants, name);
  if (found == constants.end() || found->name != name) return std::nullopt;
  return found->value;
}

const char* NameOfValue(catalog::Span<catalog::Constant> constants, int64_t value) {
  for (const catalog::Constant& constant : constants) {
    if (constant.value == value) return constant.name;
  }
  return nullptr;
}

}  // namespace fakenpu
