// The user's own compiler.
#pragma once

#include <string>

#include "harness/stub/options.h"

namespace fakenpu::stub {

inline Strings operator+(Strings first, const Strings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// `language` is "c" or "c++". Throws if the compiler cannot do the `job`, such as "link the plugin".
void Compile(const std::string& language, const Strings& arguments, const std::string& job);

}  // namespace fakenpu::stub
