// From a stack to source lines. Slow at first use, so it is asked only for what is shown.
#pragma once

#include <string>
#include <vector>

#include "stubs/core/stack.h"

namespace fakenpu {

struct SourceLine {
  std::string function;  // Empty if unknown.
  std::string file;      // Empty without debug information.
  int line = 0;
  std::string module;
  uintptr_t offset = 0;
  std::string symbol = {};  // Qualified even where `function` is not. Empty for an inlined call.

  // Of the standard library, which is never the one to blame.
  bool IsSystemCode() const {
    return file.rfind("/usr/include/", 0) == 0 || file.rfind("/usr/lib/", 0) == 0 ||
           file.find("/include/fakenpu/") != std::string::npos;
  }

  // "transfer.cpp:24", or else the module and offset.
  std::string Where() const;

  // Whether the glob matches the function, with or without its namespaces and parameters.
  bool IsIn(const std::string& glob) const;
};

inline std::string_view BaseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// A function's name without its result, parameters, template arguments and anonymous namespaces.
std::string PlainName(std::string name);

// Inlined calls get lines of their own. Our frames, and those beneath main, are left out. Any thread may call this,
// in the process that took the stack or in another.
std::vector<SourceLine> Symbolize(const Stack& stack);

}  // namespace fakenpu
