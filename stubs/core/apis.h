// The functions and constants that this process knows.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stubs/catalog/api.h"
#include "stubs/catalog/word.h"

namespace fakenpu {

// Functions go by their id, an index into this.
catalog::Span<catalog::Function> Functions();

// Null if the function is not modelled.
Handler HandlerOf(uint32_t function);

bool IsGlob(std::string_view pattern);
bool GlobMatches(const std::string& pattern, const char* text);

std::vector<uint32_t> FunctionsMatching(const std::string& pattern);
std::vector<std::string_view> FunctionNames();

std::optional<int64_t> ConstantValue(std::string_view name);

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

}  // namespace fakenpu
