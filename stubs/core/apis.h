// The functions and constants that this process knows.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "stubs/catalog/api.h"
#include "stubs/catalog/function_id.h"
#include "stubs/catalog/word.h"
#include "stubs/core/plugin_api.h"

namespace fakenpu {

// Functions go by their id, an index into this: ours, and then each plugin's. The first call finds the plugins, and
// throws std::runtime_error for a bad one; nothing changes after that.
catalog::Span<catalog::Function> Functions();
const std::vector<std::unique_ptr<const PluginApi>>& Plugins();

inline bool IsOfPlugin(uint32_t function) { return function >= kFunctionCount; }
catalog::Backing BackingOf(uint32_t function);

// Null if the function is not modelled.
Handler HandlerOf(uint32_t function);

bool IsGlob(std::string_view pattern);
std::string_view GlobPrefix(std::string_view pattern);  // What all that it matches begins with.
bool GlobMatches(const std::string& pattern, const char* text);

std::vector<uint32_t> FunctionsMatching(const std::string& pattern);
std::vector<std::string_view> FunctionNames();

// More than one if libraries disagree.
std::vector<int64_t> ConstantValues(std::string_view name);
std::vector<std::string_view> ConstantNames();

// Null if no constant has the value.
const char* NameOfValue(catalog::Span<catalog::Constant> constants, int64_t value);

// Whether a status leaves the caller without what it asked for.
inline bool IsFailure(const catalog::Function& function, Word result) {
  if (function.convention == nullptr || static_cast<int64_t>(result) == function.convention->success) return false;
  for (const int64_t harmless : function.convention->harmless) {
    if (harmless == static_cast<int64_t>(result)) return false;
  }
  return true;
}

// The same for a result that no rule gave, where a positive number that is no code may be a count.
inline bool HasFailed(const catalog::Function& function, Word result) {
  const auto number = static_cast<int64_t>(result);
  return IsFailure(function, result) &&
         (!function.convention->guessed || number <= 0 || NameOfValue(function.convention->codes, number) != nullptr);
}

// How much of a text argument may be read. One that comes with its length need not end in a zero.
inline size_t TextLimit(const catalog::Parameter& parameter, const Word* arguments, size_t most) {
  return parameter.capacity >= 0 && arguments[parameter.capacity] < most ? arguments[parameter.capacity] : most;
}

}  // namespace fakenpu
