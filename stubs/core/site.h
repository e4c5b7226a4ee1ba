// A site is the call stack from which a function is called. It has two names: an id, which is exact and quick but
// changes with every build, and its functions' names, which survive edits.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "scenarios/scenario.h"
#include "stubs/core/symbolizer.h"

namespace fakenpu {

// The same wherever the program's files are loaded or installed.
uint64_t SiteId(const Stack& stack);

// Changes when one of the files on the stack is built again.
uint64_t BuildId(const Stack& stack);

// Innermost first, without the standard library's and those that have no name.
std::vector<std::string> SiteNames(const std::vector<SourceLine>& lines);

// Names match whether or not they are qualified, since inlining decides how much the compiler records.
bool SameSiteNames(const std::vector<std::string>& first, const std::vector<std::string>& second);

// Tells, within one process, which calls are at the sites of rules.
class SiteMatcher {
 public:
  bool Matches(const scenario::Site& site, const Stack& stack);

 private:
  std::map<std::pair<const scenario::Site*, const Stack*>, bool> answers_;
  std::map<const scenario::Site*, uint64_t> namesakes_;  // How many stacks with its names have come up.
};

}  // namespace fakenpu
