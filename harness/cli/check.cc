#include "harness/cli/commands.h"
#include "scenarios/load.h"
#include "stubs/core/process.h"
#include "stubs/core/script.h"
#include "stubs/core/wording.h"

namespace fakenpu::cli {

int CheckScenarios(const std::vector<std::string>& scenarios) {
  int status = 0;
  for (const std::string& argument : scenarios) {
    try {
      const Script script(scenario::Load({argument}));
      Say(script.scenario().sources.back().name + ": valid, " + Counted(script.scenario().rules.size(), "rule"));
    } catch (const scenario::Error& error) {
      Say(error.what());
      status = kBadUsage;
    }
  }
  return status;
}

}  // namespace fakenpu::cli
