// An option that gives globs, with or without a value for each.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "harness/stub/options.h"
#include "tools/generator/annotations.h"

namespace fakenpu::stub {

class Choices {
 public:
  // Each entry is "GLOB" or "GLOB=VALUE".
  Choices(std::string option, const Strings& entries) : option_(std::move(option)) {
    for (const std::string& entry : entries) {
      const std::string glob = entry.substr(0, entry.find('='));
      choices_.push_back({glob, entry.substr(std::min(entry.size(), glob.size() + 1)), generator::Patterns({glob})});
    }
  }

  bool empty() const { return choices_.empty(); }

  // The value of the last entry that matches.
  std::optional<std::string> For(const std::string& name) {
    std::optional<std::string> value;
    for (Choice& choice : choices_) {
      if (!choice.pattern.Match(name)) continue;
      choice.used = true;
      value = choice.value;
    }
    return value;
  }

  // A glob that has never matched is a mistake.
  void RequireUsed(const std::string& what) const {
    for (const Choice& choice : choices_) {
      if (!choice.used) throw std::runtime_error(option_ + ": \"" + choice.glob + "\" matches no " + what);
    }
  }

 private:
  struct Choice {
    std::string glob;
    std::string value;
    generator::Patterns pattern;
    bool used = false;
  };

  std::string option_;
  std::vector<Choice> choices_;
};

}  // namespace fakenpu::stub
