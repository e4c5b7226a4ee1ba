// The environment that points builds and programs at a toolkit.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "scenarios/scenario.h"

namespace fakenpu::harness {

// Needs the libraries that every process gets, whether it asks for them or not.
inline constexpr const char* kPreload = "libfakenpu_preload.so";

// Two lists that are separated by colons, as one.
std::string Joined(const std::string& first, const std::string& second);

class Toolkit {
 public:
  // Throws if `root` holds no toolkit, or cannot be named in a search path.
  explicit Toolkit(std::string root);

  // The one that this program is in.
  static Toolkit Own();

  const std::string& root() const { return root_; }
  std::string libraries() const { return root_ + "/lib64"; }

 private:
  std::string root_;
};

struct Setting {
  std::string name;
  std::string value;
  bool search_path = false;  // The value goes before what the variable holds already.
};

// What a build or a program expects of a toolkit. It preloads nothing.
std::vector<Setting> ToolkitSettings(const Toolkit& toolkit, const scenario::Machine& machine);

// Variables to set on top of this process's own.
using Environment = std::map<std::string, std::string>;

// Puts our libraries beneath a command and all that it starts.
Environment RunEnvironment(const Toolkit& toolkit, const scenario::Machine& machine);

}  // namespace fakenpu::harness
