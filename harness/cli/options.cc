// What several commands do with their options.
#include <fmt/core.h>

#include <cctype>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "harness/cli/commands.h"
#include "harness/launch/environment.h"
#include "scenarios/text.h"
#include "stubs/core/apis.h"
#include "stubs/core/descriptor.h"

namespace fakenpu::cli {

scenario::Duration ParseTimeout(const std::string& text) {
  const bool has_unit = !text.empty() && std::isalpha(static_cast<unsigned char>(text.back())) != 0;
  const std::optional<scenario::Duration> time = scenario::ParseDuration(has_unit ? text : text + "s");
  if (!time || time->count() <= 0) {
    throw std::runtime_error("--timeout wants a time above zero, such as 30 or 500ms, not " + scenario::Quote(text));
  }
  return *time;
}

void UsePlugin(const std::string& folder) {
  const std::unique_ptr<char, decltype(&std::free)> path(realpath(folder.c_str(), nullptr), std::free);
  CheckSystem(path != nullptr ? 0 : -1, "--plugin " + scenario::Quote(folder));
  if (std::strpbrk(path.get(), ":;") != nullptr) {
    throw std::runtime_error(fmt::format("--plugin: the loader would split {} at its ':' or ';'; move it", path.get()));
  }
  const char* earlier = std::getenv(kPluginsVariable);
  setenv(kPluginsVariable, fmt::format("{}:{}", earlier != nullptr ? earlier : "", path.get()).c_str(), 1);
}

int Stub(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), harness::Toolkit::Own().root() + "/libexec/fakenpu-stub");
  std::vector<char*> pointers(arguments.size() + 1);
  for (size_t index = 0; index < arguments.size(); ++index) pointers[index] = arguments[index].data();
  std::signal(SIGXFSZ, SIG_IGN);  // So that a write past "ulimit -f" fails with a message, in the compiler too.
  return CheckSystem(execv(pointers[0], pointers.data()), "cannot run " + arguments[0]);
}

void RequireFunctions(const std::string& option, const std::vector<std::string>& globs) {
  for (const std::string& glob : globs) {
    if (FunctionsMatching(glob).empty())
      throw std::runtime_error(option + ": " + scenario::UnknownName("function", glob, FunctionNames()));
  }
}

std::string ReplayCommand(const std::string& scenario, std::optional<scenario::Duration> timeout,
                          const BatchOptions& options) {
  std::vector<std::string> words{"fakenpu", "run", "-s", scenario};
  std::vector<std::string> folders;
  for (const auto& plugin : Plugins()) {
    if (folders.empty() || folders.back() != plugin->folder) folders.push_back(plugin->folder);
  }
  for (const std::string& folder : folders) words.insert(words.end(), {"--plugin", folder});
  if (timeout)
    words.insert(words.end(), {"--timeout", fmt::format("{}", std::chrono::duration<double>(*timeout).count())});
  words.emplace_back("--");
  words.insert(words.end(), options.command.begin(), options.command.end());
  return harness::ShellLine(words);
}

}  // namespace fakenpu::cli
