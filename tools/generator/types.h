// Decides how the core sees a C type: what it is, and whether a pointer to it is followed.
#pragma once

#include <clang-c/Index.h>

#include <vector>

#include "tools/generator/annotations.h"
#include "tools/generator/interface.h"

namespace fakenpu::generator {

Type ResultOf(CXCursor function, Annotations& annotations);
std::vector<Parameter> ParametersOf(CXCursor function, Annotations& annotations);

}  // namespace fakenpu::generator
