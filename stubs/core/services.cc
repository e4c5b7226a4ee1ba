#include "stubs/core/services.h"

#include <fmt/core.h>

#include "stubs/core/apis.h"
#include "stubs/core/layer.h"
#include "stubs/core/process.h"

namespace fakenpu {
namespace {

LabelledStack StackOf(const Remark& remark) {
  return remark.origin.stack != nullptr ? LabelledStack{remark.label, *remark.origin.stack} : LabelledStack{};
}

// The rule of this thread's call, if the model has yet to take up its effect.
const Watch* PendingEffect() {
  const Call* call = CurrentThread().call;
  return call != nullptr && call->effect_pending ? call->firing.watch : nullptr;
}

}  // namespace

std::string_view Origin::name() const { return function == kNoFunction ? "the program" : Functions()[function].name; }

Origin Here() {
  Call* call = CurrentThread().call;
  return call != nullptr ? Origin{call->id, &call->stack()} : Origin{};
}

Severity SeverityOf(FindingKind kind) { return CurrentLayer().script().scenario().checks[static_cast<size_t>(kind)]; }

void Report(FindingKind kind, std::string_view message, const Origin& where, const Remark& second,
            const Remark& third) {
  if (!IsChecked(kind)) return;
  CurrentLayer().AddOnce({NoteKind::kFinding,
                          static_cast<uint32_t>(kind),
                          where.function,
                          message,
                          {StackOf({"", where}), StackOf(second), StackOf(third)}});
}

void NotModelled(std::string_view what) {
  const catalog::Function& function = CurrentThread().call->function;
  const catalog::Convention* convention = function.convention;
  const bool number = function.result->kind != catalog::Kind::kVoid && function.result->kind != catalog::Kind::kText &&
                      function.result->kind != catalog::Kind::kPointer;
  std::string rule = fmt::format(R"({{"call": "{}", "return": {})", function.name,
                                 number ? std::to_string(convention != nullptr ? convention->success : 0) : "null");
  std::string outputs;
  for (const catalog::Parameter& parameter : function.parameters) {
    const catalog::Kind kind = parameter.type->kind;
    if (parameter.passing != catalog::Passing::kOut || kind == catalog::Kind::kStruct || kind == catalog::Kind::kOpaque)
      continue;
    outputs += fmt::format(R"({}"{}": {})", outputs.empty() ? "" : ", ", parameter.name,
                           kind == catalog::Kind::kCharacters ? R"("text")" : "0");
  }
  if (!outputs.empty()) rule += fmt::format(R"(, "set": {{{}}})", outputs);
  if (!what.empty()) rule += R"(, "model": false)";
  const std::string subject = what.empty() ? function.name : fmt::format("{} with {}", function.name, what);
  Report(FindingKind::kUnmodelled, fmt::format("{} is not modelled; this rule would script it: {}}}", subject, rule),
         Here());
  throw Refusal{convention != nullptr ? convention->unsupported : 0, subject + " is not modelled by fakenpu"};
}

std::optional<scenario::Corruption> TakeCorruption(size_t size) {
  const Watch* watch = PendingEffect();
  if (watch == nullptr || !watch->rule->corrupt || watch->rule->corrupt->offset >= size) return std::nullopt;
  CurrentThread().call->effect_pending = watch->rule->task.has_value();
  return watch->rule->corrupt;
}

void NoteQueued(const void* stream) {
  Call* call = CurrentThread().call;
  if (call == nullptr) return;
  call->queued_on = ToWord<const void*>(stream);
  for (Layer* layer = &CurrentLayer(); layer != nullptr; layer = layer->below()) {
    if (layer->script().census() == Script::Census::kTaken)
      layer->AddOnce({NoteKind::kSite, static_cast<uint32_t>(SiteNote::kTask), call->id, "", {{{"", call->stack()}}}});
  }
}

bool HasTaskFault() { return PendingEffect() != nullptr && PendingEffect()->rule->task; }

std::optional<TaskFault> TakeTaskFault() {
  if (!HasTaskFault()) return std::nullopt;
  const Watch* watch = PendingEffect();
  Call& call = *CurrentThread().call;
  call.effect_pending = false;
  const scenario::TaskFault& task = *watch->rule->task;
  // The call may never return, if the task hangs or ends the process.
  if (!watch->rule->delay && watch->rule->signal == 0) call.firing.layer->CountFatalFiring(call);
  return TaskFault{watch->task_code, task.hang, task.delay.value_or(scenario::Duration{}), task.signal,
                   watch->rule->sticky};
}

}  // namespace fakenpu
