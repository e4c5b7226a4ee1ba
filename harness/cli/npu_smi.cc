// Builds read the chip's name from the third word of this table's seventh line.
#include <fmt/core.h>

#include <cstdlib>
#include <stdexcept>

#include "harness/cli/commands.h"
#include "scenarios/load.h"
#include "stubs/core/journal.h"
#include "stubs/core/process.h"
#include "stubs/core/script.h"
#include "stubs/device/device_ids.h"
#include "stubs/device/soc.h"

namespace fakenpu::cli {
namespace {

// The one whose machine a program started in our place would get.
scenario::Scenario ScenarioInForce() {
  const char* own = std::getenv(kScenarioVariable);
  if (own != nullptr && *own != '\0') return scenario::Load({own});
  const char* journal = std::getenv(kJournalVariable);
  return journal != nullptr && *journal != '\0' ? scenario::Parse(Journal(journal).Sources()) : scenario::Scenario();
}

void PrintRule(char fill) {
  fmt::print("+{}+{}+{}+\n", std::string(27, fill), std::string(15, fill), std::string(53, fill));
}

void PrintRow(std::string_view first, std::string_view second, std::string_view third) {
  fmt::print("| {:<25} | {:<13} | {:<51} |\n", first, second, third);
}

}  // namespace

int NpuSmi(const std::vector<std::string>& arguments) {
  if (arguments != std::vector<std::string>{"info"}) throw std::runtime_error("only \"npu-smi info\" is simulated");
  const Script script(ScenarioInForce());
  const scenario::Machine& machine = script.scenario().machine;
  const uint64_t mebibytes = machine.memory.value_or(device::FindSoc(machine.soc.text)->memory) >> 20;
  const std::string chip = machine.soc.text.substr(std::string_view("Ascend").size());

  fmt::print("+{:-<97}+\n| {:<95} |\n", "", "npu-smi (simulated by fakenpu; usage is not shown)");
  PrintRule('-');
  PrintRow("NPU   Name", "Health", "Power(W)    Temp(C)           Hugepages-Usage(page)");
  PrintRow("Chip", "Bus-Id", "AICore(%)   Memory-Usage(MB)  HBM-Usage(MB)");
  PrintRule('=');
  const device::DeviceIds ids(machine, nullptr);
  for (uint32_t logic = 0; logic < ids.present(); ++logic) {
    const uint32_t id = *ids.PhysicalOfLogic(logic);
    PrintRow(fmt::format("{:<5} {}", id, chip), "OK", "NA          NA                0 / 0");
    PrintRow("0", "NA", fmt::format("0           0 / 0             0 / {}", mebibytes));
    PrintRule('=');
  }
  return 0;
}

}  // namespace fakenpu::cli
