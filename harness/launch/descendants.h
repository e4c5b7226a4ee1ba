// The processes beneath this one.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace fakenpu::harness {

struct Descendant {
  pid_t pid;
  std::string name;
};

// Parents come before their children.
std::vector<Descendant> Descendants();

}  // namespace fakenpu::harness
