#include "stubs/core/dispatch.h"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <new>
#include <thread>

#include "stubs/core/apis.h"
#include "stubs/core/describe.h"
#include "stubs/core/layer.h"
#include "stubs/core/process.h"
#include "stubs/core/recorder.h"
#include "stubs/core/services.h"

namespace fakenpu {
namespace {

Word Success(const Call& call) { return call.function.convention != nullptr ? call.function.convention->success : 0; }

void LeaveStatus(const Call& call, Word result, const Refusal* refusal = nullptr) {
  if (call.function.convention != nullptr && result != Success(call) && !IsOfPlugin(call.id)) {
    backend::OnStatus(call, result, refusal);
  }
}

void FailRun(Call& call, uint32_t subject, const std::string& problem) {
  call.thread.layer->AddOnce({NoteKind::kFailure, subject, call.id, problem, {{{"", call.stack()}}}});
}

Word RunModel(Call& call, Handler handler) {
  try {
    if (handler == nullptr) NotModelled("");
    backend::OnModelledCall(call);
    call.modelled = true;
    const Word result = handler(call.arguments);
    LeaveStatus(call, result);
    if (!HasFailed(call.function, result)) call.outputs = UINT32_MAX;
    return result;
  } catch (const Refusal& refusal) {
    if (call.function.convention == nullptr) return 0;
    LeaveStatus(call, refusal.status, &refusal);
    return refusal.status;
  } catch (const std::exception& error) {
    if (BackingOf(call.id) == catalog::Backing::kRealLibrary) throw;  // It is the program's own, from a callback.
    FailCall(call, fmt::format("{} could not be carried out: {}", call.function.name, error.what()));
    return call.function.convention != nullptr ? call.function.convention->unsupported : 0;
  }
}

void FailRule(Call& call, std::string_view problem) {
  const scenario::Place& place = call.firing.watch->rule->place;
  FailRun(call, call.firing.watch->tally, fmt::format("{}: {} {}", place.file, place.path, problem));
}

// The result that the rule gives the call, with the model run first where the rule wants that.
[[gnu::always_inline]] inline Word ScriptedResult(Call& call) {
  const Watch& watch = *call.firing.watch;
  if (watch.replacement) {
    LeaveStatus(call, *watch.replacement);
    return *watch.replacement;
  }
  if (watch.results.empty()) {
    const Handler handler = call.outline().handler;
    return watch.rule->model.value_or(handler != nullptr || watch.stores.empty()) ? RunModel(call, handler)
                                                                                  : Success(call);
  }
  const Word result = watch.results[watch.results.size() == 1 ? 0 : call.firing.ordinal];
  if (RunsModelFirst(*watch.rule, call.id, result)) {
    const Word real = RunModel(call, call.outline().handler);
    if (!IsFailure(call.function, result) && HasFailed(call.function, real)) {
      FailRule(call,
               fmt::format("scripts a success, but the model refused, so nothing was done: {}; add \"model\": false "
                           "if that is meant",
                           DescribeCall(call, &real)));
    }
  }
  LeaveStatus(call, result);
  return result;
}

[[gnu::noinline]] Word ApplyWholeRule(Call& call) {
  const Watch& watch = *call.firing.watch;
  const scenario::Rule& rule = *watch.rule;
  Layer& layer = *call.firing.layer;
  // These may never return, so they count at once.
  const bool counted = rule.delay || rule.signal != 0;
  if (counted) {
    layer.CountFatalFiring(call);
    const Unlocked unlocked;
    if (rule.delay) std::this_thread::sleep_for(*rule.delay);
    if (rule.signal != 0) raise(rule.signal);
  }
  call.effect_pending = rule.task || rule.corrupt;
  const Word result = ScriptedResult(call);
  const bool fails = watch.results.empty() ? HasFailed(call.function, result) : IsFailure(call.function, result);
  for (const Store& store : watch.stores) {
    if (fails && watch.results.empty()) {
      call.effect_pending = true;
    } else if (store.Apply(call.arguments)) {
      call.outputs |= 1U << store.parameter();
    } else {
      FailRule(call, fmt::format("cannot set {}: the program gave no room for it",
                                 call.function.parameters[store.parameter()].name));
    }
  }
  if (rule.sticky && !rule.task && fails && !backend::BreakDevice(call, result, *rule.sticky)) {
    FailRule(call, "is sticky, but the call is about no device");
  }
  if (call.effect_pending) {
    ++layer.ledger().Counter(watch.tally, Count::kWithoutEffect);
    call.firing = {};
  } else if (!counted && !rule.task) {  // TakeTaskFault counts that.
    layer.CountFiring(call, result);
  }
  return result;
}

[[gnu::always_inline]] inline void Match(Call& call) {
  for (Layer* layer = call.thread.layer.get(); layer != nullptr; layer = layer->below()) layer->Consider(call);
}

[[gnu::always_inline]] inline Word Decide(Call& call) {
  if (call.firing.watch == nullptr) return RunModel(call, call.outline().handler);
  Recorder::MarkInjected(call);
  if (!call.firing.watch->result_only) return ApplyWholeRule(call);
  const Word result = ScriptedResult(call);
  call.firing.layer->CountFiring(call, result);
  return result;
}

// Stands for whoever decided a call, since records tell an injected call by its having a watch. It has no guard, which
// a fork could leave taken.
const Watch* Outsider() {
  static std::atomic<const Watch*> outsider{nullptr};
  if (const Watch* known = outsider) return known;
  auto made = std::make_unique<const Watch>();
  const Watch* known = nullptr;
  return outsider.compare_exchange_strong(known, made.get()) ? made.release() : known;
}

// Puts the thread back as the call found it, even if a callback throws or the thread is cancelled.
class CallScope {
 public:
  explicit CallScope(Call& call)
      : thread_(call.thread), outer_(std::exchange(thread_.call, &call)), error_number_(*thread_.error_number) {}
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;
  ~CallScope() {
    if (thread_.holds_model) UnlockModel(thread_);
    thread_.call = outer_;
    *thread_.error_number = error_number_;
  }

 private:
  Thread& thread_;
  Call* outer_;
  int error_number_;
};

// An interceptor runs the program's code, which may throw. The record must not show the call as in progress for ever.
[[gnu::noinline]] Word Intercept(Call& call, Recorder& recorder, Interceptor intercept) {
  struct Finisher {
    Recorder& recorder;
    Word result;
    ~Finisher() { recorder.Finish(result); }
  } finisher{recorder, call.function.convention != nullptr ? Word(call.function.convention->unsupported) : 0};
  Match(call);
  return finisher.result = intercept(call);
}

}  // namespace

Word Proceed(Call& call) { return Decide(call); }

Word Overrule(Call& call, Word result) {
  if (const Firing& due = call.firing; due.layer != nullptr) {
    ++due.layer->ledger().Counter(due.watch->tally, Count::kPassedOver);
  }
  call.firing = {Outsider(), nullptr, 0};
  LeaveStatus(call, result);
  return result;
}

Word RunModelAlone(Call& call) { return RunModel(call, call.outline().handler); }

void FailCall(Call& call, const std::string& problem) { FailRun(call, UINT32_MAX, problem); }

extern "C" [[gnu::visibility("default")]] Word fakenpu_call(uint32_t function, const Word* arguments) {
  Thread& thread = ThreadForCall();
  Call call(function, arguments, thread, __builtin_frame_address(0));
  const CallScope scope(call);
  Recorder recorder(call);
  if (const Interceptor intercept = interceptor.load(std::memory_order_relaxed)) {
    return Intercept(call, recorder, intercept);
  }
  Match(call);
  const Word result = Decide(call);
  recorder.Finish(result);
  return result;
}

}  // namespace fakenpu
