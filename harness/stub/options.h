// What the user asks of `fakenpu stub`. main.cc has the help for each.
#pragma once

#include <string>
#include <vector>

namespace fakenpu::stub {

using Strings = std::vector<std::string>;

struct Options {
  Strings headers;
  std::string soname;
  std::string out;
  std::string forward;
  Strings handlers;
  Strings include_folders;
  Strings defines;
  Strings only;
  Strings skip;

  std::string success;
  Strings failures;
  Strings harmless;
  Strings codes;
  Strings statuses;
  Strings values;
  Strings parameters;

  std::string toolkit;
};

// Builds the plugin, and tells on stderr what it has made of the headers. Throws std::runtime_error.
void BuildPlugin(const Options& options);

}  // namespace fakenpu::stub
