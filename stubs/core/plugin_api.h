// A plugin's API as data. `fakenpu stub` writes it twice: as a file, for the harness and for processes that never load
// the library, and as a note in the library, for a program that links it with no harness.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "stubs/catalog/api.h"
#include "stubs/catalog/plugin_format.h"

namespace fakenpu {

// Folders that `fakenpu stub` wrote, separated by colons. Their order decides the ids of their functions.
inline constexpr const char* kPluginsVariable = "FAKENPU_PLUGINS";

class PluginApi {
 public:
  // Throws std::runtime_error. `folder` is empty for a library's own note.
  PluginApi(std::string description, std::string folder);
  PluginApi(const PluginApi&) = delete;
  PluginApi& operator=(const PluginApi&) = delete;

  const std::string description;
  const std::string folder;
  std::string library;               // Its file's name, and its SONAME.
  std::vector<std::string> aliases;  // Other names by which programs may seek it.
  std::vector<catalog::Function> functions;
  std::vector<catalog::Backing> backings;  // Of each function.
  catalog::Span<catalog::Constant> constants;

 private:
  class Reader;
  std::vector<std::shared_ptr<void>> tables_;
  std::deque<std::string> texts_;
};

// Those that the variable names and, unless `named_only`, any others that this process has mapped.
std::vector<std::unique_ptr<const PluginApi>> FindPlugins(bool named_only);

}  // namespace fakenpu
