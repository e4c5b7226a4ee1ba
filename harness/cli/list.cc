#include <fmt/core.h>

#include <array>
#include <map>
#include <set>
#include <stdexcept>

#include "harness/cli/commands.h"
#include "scenarios/shipped.h"
#include "scenarios/text.h"
#include "stubs/core/apis.h"

namespace fakenpu::cli {
namespace {

constexpr std::array kBackings{"unmodelled", "modelled", "forwarded"};

std::string Signature(const catalog::Function& function) {
  std::string parameters;
  for (const catalog::Parameter& parameter : function.parameters) {
    const std::string_view type = parameter.spelling;
    parameters +=
        fmt::format("{}{}{}{}", parameters.empty() ? "" : ", ", type, type.back() == '*' ? "" : " ", parameter.name);
  }
  return fmt::format("{}({}) -> {}", function.name, parameters, function.result_spelling);
}

void PrintMarkdown(const std::vector<uint32_t>& ids) {
  std::map<std::string_view, std::string> rows;
  size_t modelled = 0;
  for (const uint32_t id : ids) {
    const catalog::Function& function = Functions()[id];
    const bool has_model = HandlerOf(id) != nullptr;
    modelled += has_model ? 1 : 0;
    rows[function.header] +=
        fmt::format("| `{}` | {} | {} |\n", Signature(function), function.library, has_model ? "yes" : "no");
  }
  fmt::print(
      "# Functions\n\nAll {} can be scripted and recorded, and {} are modelled. A call that has neither a model nor a "
      "rule is an\n`unmodelled` finding.\n",
      ids.size(), modelled);
  for (const auto& [header, text] : rows) {
    fmt::print("\n## {}\n\n| Function | Library | Modelled |\n|---|---|---|\n{}", header, text);
  }
}

}  // namespace

int ListFunctions(const std::string& glob, bool markdown) {
  const std::vector<uint32_t> ids = FunctionsMatching(glob);
  if (ids.empty()) throw std::runtime_error(scenario::UnknownName("function", glob, FunctionNames()));
  if (markdown) {
    PrintMarkdown(ids);
    return 0;
  }
  for (const uint32_t id : ids) {
    fmt::print("{:<12}{}\n", kBackings[static_cast<size_t>(BackingOf(id))], Signature(Functions()[id]));
  }
  return 0;
}

int ListCodes(const std::string& glob) {
  std::set<const catalog::Convention*> conventions;
  std::set<std::pair<int64_t, std::string_view>> codes;
  for (const catalog::Function& function : Functions()) {
    if (function.convention == nullptr || !conventions.insert(function.convention).second) continue;
    for (const catalog::Constant& code : function.convention->codes) {
      if (GlobMatches(glob, code.name) || GlobMatches(glob, std::to_string(code.value).c_str())) {
        codes.emplace(code.value, code.name);
      }
    }
  }
  if (codes.empty()) throw std::runtime_error("no code matches " + scenario::Quote(glob));
  for (const auto& [value, name] : codes) fmt::print("{:<8} {}\n", value, name);
  return 0;
}

int ListScenarios() {
  for (const scenario::Shipped& shipped : scenario::ShippedScenarios()) {
    fmt::print("{:<21} {}\n", shipped.name, shipped.description);
  }
  return 0;
}

}  // namespace fakenpu::cli
