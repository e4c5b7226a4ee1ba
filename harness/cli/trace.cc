#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "harness/cli/commands.h"
#include "harness/trace/reader.h"
#include "harness/trace/timeline.h"
#include "stubs/core/apis.h"
#include "stubs/core/describe.h"
#include "stubs/core/descriptor.h"

namespace fakenpu::cli {
namespace {

using harness::TracedCall;

// The function, if the call returned a status.
const catalog::Function* StatusGiver(const TracedCall& call) {
  if (!call.number || IsGlob(call.name)) return nullptr;
  static auto& known = *new std::unordered_map<std::string, const catalog::Function*>;
  const auto [entry, added] = known.try_emplace(call.name);
  if (!added) return entry->second;
  const std::vector<uint32_t> ids = FunctionsMatching(call.name);
  return entry->second = ids.empty() || Functions()[ids[0]].convention == nullptr ? nullptr : &Functions()[ids[0]];
}

bool Failed(const TracedCall& call) {
  const catalog::Function* function = StatusGiver(call);
  return !call.finished || (function != nullptr && (call.injected ? IsFailure : HasFailed)(*function, *call.number));
}

bool IsWanted(const TracedCall& call, const TraceOptions& options) {
  const auto matches = [&](const std::string& glob) { return GlobMatches(glob, call.name.c_str()); };
  return (options.calls.empty() || std::any_of(options.calls.begin(), options.calls.end(), matches)) &&
         options.pid.value_or(call.pid) == call.pid && options.tid.value_or(call.tid) == call.tid &&
         (!options.injected || call.injected) && (!options.failed || Failed(call));
}

std::string Describe(const TracedCall& call) {
  std::string text = fmt::format("{}/{}  {}({})", call.pid, call.tid, call.name, call.Inputs());
  if (!call.finished) return text + "  <- never returned";
  const catalog::Function* function = StatusGiver(call);
  text += " = " + (function != nullptr ? DescribeStatus(*function, *call.number) : call.Result());
  if (!call.outputs->items.empty()) text += " -> " + call.Outputs();
  return call.injected ? text + "  [injected]" : text;
}

void Print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) CheckSystem(-1, "cannot write to stdout");
}

}  // namespace

int ShowTrace(const TraceOptions& options) {
  RequireFunctions("--call", options.calls);
  harness::TraceReader reader(options.file);
  std::optional<harness::Timeline> timeline;
  if (options.perfetto) timeline.emplace(Print);
  if (options.json) Print(reader.line() + "\n");
  while (const std::optional<TracedCall> call = reader.Next()) {
    if (!IsWanted(*call, options)) continue;
    timeline ? timeline->Add(*call) : Print((options.json ? reader.line() : Describe(*call)) + "\n");
  }
  if (timeline) timeline->Finish();
  return 0;
}

}  // namespace fakenpu::cli
