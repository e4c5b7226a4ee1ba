// Which part of a sweep or a suite this process runs, and where Bazel wants its results.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace fakenpu::harness {

struct Shard {
  uint64_t index = 0;
  uint64_t count = 1;
  std::optional<std::string> bazel_folder;
  std::optional<std::string> bazel_junit_file;
};

// From "I/N" or else from Bazel's variables, which it then hides from the command: a GoogleTest would take them for its
// own. Throws for bad text.
Shard TakeShard(const std::optional<std::string>& option);

}  // namespace fakenpu::harness
