#include "stubs/testing/interception.h"

#include <fmt/core.h>

#include "stubs/adx/arguments.h"
#include "stubs/adx/operators.h"
#include "stubs/catalog/function_id.h"
#include "stubs/core/apis.h"
#include "stubs/core/describe.h"
#include "stubs/core/dispatch.h"
#include "stubs/core/layer.h"
#include "stubs/core/process.h"
#include "stubs/testing/notebook.h"
#include "stubs/testing/record.h"

namespace fakenpu::test {
namespace {

size_t interceptions = 0;  // Guarded by tests_mutex.

Notebook* NotebookOf(const Layer& layer) { return layer.retired() ? nullptr : layer.notebook.get(); }

// As an entry of "returns": a success runs the model first, so that outputs are real.
Word ReturnFixed(Call& call, Notebook& notebook) {
  const Word result = notebook.FixedResultOf(call.id).result.load(std::memory_order_relaxed);
  notebook.NoteUse(call.id);
  if (call.function.convention != nullptr && !IsFailure(call.function, result) && call.outline().handler != nullptr) {
    if (const Word real = RunModelAlone(call); HasFailed(call.function, real)) {
      FailCall(call, fmt::format("SetFuncRet scripts a success, but the model refused, so nothing was done: {}; use a "
                                 "rule with \"model\": false if that is meant",
                                 DescribeCall(call, &real)));
    }
  }
  return Overrule(call, result);
}

// A test may ask what the program said of an operator, whatever the program was answered.
void KeepOperator(const Call& call) {
  if (const auto bytes = adx::Capture(call.function, call.arguments, 0)) {
    adx::KeepUndeliveredOperator(wire::Decode<Adx::OperatorInfoV2>(bytes->data()));
  }
}

Word Intercept(Call& call) {
  RecordWriter writer(call);
  const std::optional<Word> answer = AskMock(call);
  const Word result = answer ? *answer : Unmocked(call);
  if (const auto id = static_cast<FunctionId>(call.id);
      !call.modelled &&
      (id == FunctionId::AdumpAddExceptionOperatorInfo || id == FunctionId::AdumpAddExceptionOperatorInfoV2)) {
    KeepOperator(call);
  }
  if (call.thread.slot == nullptr) return result;  // A callback has forked, and the call is the parent's.
  const catalog::Span<Word> record = writer.Finish(call, result);
  const std::lock_guard lock(tests_mutex);
  for (const Layer* layer = call.thread.layer.get(); layer != nullptr; layer = layer->below()) {
    if (Notebook* notebook = NotebookOf(*layer)) notebook->Keep(call.id, record);
  }
  return result;
}

}  // namespace

Interception::Interception() {
  const std::lock_guard lock(tests_mutex);
  if (interceptions++ == 0) interceptor = Intercept;
}

Interception::~Interception() {
  const std::lock_guard lock(tests_mutex);
  if (--interceptions == 0) interceptor = nullptr;
}

Word Unmocked(Call& call) {
  for (const Layer* layer = call.thread.layer.get(); layer != nullptr; layer = layer->below()) {
    Notebook* notebook = NotebookOf(*layer);
    if (notebook == nullptr) continue;
    if (notebook->FixedResultOf(call.id).set.load(std::memory_order_acquire)) return ReturnFixed(call, *notebook);
  }
  return Proceed(call);
}

}  // namespace fakenpu::test
