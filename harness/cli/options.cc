// What several commands do with their options.
#include <fmt/core.h>

#include <cctype>

#include "harness/cli/commands.h"
#include "scenarios/text.h"
#include "stubs/core/apis.h"

namespace fakenpu::cli {

scenario::Duration ParseTimeout(const std::string& text) {
  const bool has_unit = !text.empty() && std::isalpha(static_cast<unsigned char>(text.back())) != 0;
  const std::optional<scenario::Duration> time = scenario::ParseDuration(has_unit ? text : text + "s");
  if (!time || time->count() <= 0) {
    throw std::runtime_error("--timeout wants a time above zero, such as 30 or 500ms, not " + scenario::Quote(text));
  }
  return *time;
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
  if (timeout)
    words.insert(words.end(), {"--timeout", fmt::format("{}", std::chrono::duration<double>(*timeout).count())});
  words.emplace_back("--");
  words.insert(words.end(), options.command.begin(), options.command.end());
  return harness::ShellLine(words);
}

}  // namespace fakenpu::cli
