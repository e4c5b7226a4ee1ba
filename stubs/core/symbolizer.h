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

  // "transfer.cpp:24", or else the module and offset.
  std::string Where() const;

  // Whether the glob matches the function, with or without its namespaces and parameters.
  bool IsIn(const std::string& glob) const;
};

// Inlined calls get lines of their own. Our frames, and those beneath main, are left out. Any thread may call this,
// in the process that took the stack or in another.
std::vector<SourceLine> Symbolize(const Stack& stack);

}  // namespace fakenpu
