#pragma once

#include <string>

#include "tests/support/process.h"

namespace fakenpu::test {

// The command for one of subject.cc's cases.
inline Words Subject(const std::string& name, const std::string& argument = "0") {
  return {DataPath("tests/harness/subject"), name, argument};
}

}  // namespace fakenpu::test
