// A command whose program has been found.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace fakenpu::harness {

inline constexpr int kCannotRun = 126;
inline constexpr int kNotFound = 127;

class StartError : public std::runtime_error {
 public:
  StartError(int status, const std::string& message) : std::runtime_error(message), status_(status) {}

  // For the errno of a failed exec.
  static StartError From(int error, const std::string& program);

  int status() const { return status_; }

 private:
  int status_;
};

struct Command {
  std::string program;  // Has a slash.
  std::vector<std::string> arguments;
};

// Looks the first word up as a shell would. Throws StartError, also for a program that the loader would keep us out of.
Command FindCommand(std::vector<std::string> words, const std::string& search_path);

}  // namespace fakenpu::harness
