#include "harness/stub/compiler.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <stdexcept>

namespace fakenpu::stub {

// The shell splits a $CC such as "ccache gcc", and passes the arguments as they are.
void Compile(const std::string& language, const Strings& arguments, const std::string& job) {
  Strings words =
      Strings{"sh", "-c", language == "c" ? R"(exec ${CC:-cc} "$@")" : R"(exec ${CXX:-c++} -std=gnu++17 "$@")",
              "fakenpu"} +
      arguments;
  std::vector<char*> pointers(words.size() + 1);
  for (size_t index = 0; index < words.size(); ++index) pointers[index] = words[index].data();
  pid_t child = 0;
  int status = 0;
  if (posix_spawn(&child, "/bin/sh", nullptr, nullptr, pointers.data(), environ) != 0 ||
      waitpid(child, &status, 0) != child || status != 0) {
    throw std::runtime_error(fmt::format("the {} compiler could not {}", language == "c" ? "C" : "C++", job));
  }
}

}  // namespace fakenpu::stub
