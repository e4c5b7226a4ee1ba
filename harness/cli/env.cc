#include <fmt/core.h>

#include "harness/cli/commands.h"
#include "harness/launch/environment.h"
#include "harness/report/results.h"
#include "scenarios/load.h"
#include "stubs/core/script.h"

namespace fakenpu::cli {
int PrintEnvironment(const std::vector<std::string>& scenarios) {
  const Script script(scenario::Load(scenarios));
  for (const harness::Setting& setting : ToolkitSettings(harness::Toolkit::Own(), script.scenario().machine)) {
    // An empty entry in a search path would stand for the working directory.
    const std::string rest = setting.search_path ? fmt::format(R"("${{{0}:+:${0}}}")", setting.name) : "";
    fmt::print("export {}={}{}\n", setting.name, harness::ShellWord(setting.value), rest);
  }
  return 0;
}

}  // namespace fakenpu::cli
