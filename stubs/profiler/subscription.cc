// Subscriptions to a model's operators. None ever runs here, so a subscriber's pipe stays empty until it is closed.
#include <unistd.h>

#include <algorithm>

#include "stubs/profiler/profiler.h"

namespace fakenpu::model {
namespace {

constexpr size_t kOperatorRecordSize = 80;

struct Wish {
  bool wants_anything;
  int* pipe;
};
using Subscription = Record<ResourceKind::kProfilerSubscription, aclprofSubscribeConfig, Wish>;

Collection CollectionFor(const Profiler& profiler, uint32_t model) {
  const auto found = profiler.device_of_model.find(model);
  RequireProfiler(found != profiler.device_of_model.end(), "no such model is loaded", ACL_ERROR_INVALID_MODEL_ID);
  return {ACL_PROF_TASK_TIME | ACL_PROF_TASK_TIME_L0, {found->second}};
}

// No bytes can be a record that the profiler has signed.
[[noreturn]] void RefuseRecord() {
  Refuse(static_cast<Status>(ACL_ERROR_INVALID_PARAM), "there is no such record; fakenpu runs no operators");
}

}  // namespace

aclprofSubscribeConfig* aclprofCreateSubscribeConfig(int8_t timeInfoSwitch, aclprofAicoreMetrics aicoreMetrics,
                                                     void* fd) {
  RequireValid(fd != nullptr && (timeInfoSwitch == 0 || timeInfoSwitch == 1), "fd is null, or the switch not 0 or 1");
  return Subscription::Create({timeInfoSwitch == 1 || aicoreMetrics != ACL_AICORE_NONE, static_cast<int*>(fd)});
}

aclError aclprofDestroySubscribeConfig(const aclprofSubscribeConfig* profSubscribeConfig) {
  return Subscription::Destroy(profSubscribeConfig);
}

aclError aclprofModelSubscribe(uint32_t modelId, const aclprofSubscribeConfig* profSubscribeConfig) {
  Profiler& profiler = TheProfiler();
  const Collection collection = CollectionFor(profiler, modelId);
  const Wish& wish = Subscription::Of(profSubscribeConfig);
  RequireProfiler(profiler.mode != Profiler::Mode::kSession, "a session is open", ACL_ERROR_PROF_API_CONFLICT);
  RequireValid(wish.wants_anything, "the configuration asks for neither times nor metrics");
  RequireProfiler(profiler.subscriptions.emplace(modelId, wish.pipe).second, "the model is already subscribed to",
                  ACL_ERROR_PROF_REPEAT_SUBSCRIBE);
  profiler.mode = Profiler::Mode::kSubscription;
  profiler.Tell(PROF_COMMANDHANDLE_TYPE_START, collection);
  return ACL_SUCCESS;
}

aclError aclprofModelUnSubscribe(uint32_t modelId) {
  Profiler& profiler = TheProfiler();
  const Collection collection = CollectionFor(profiler, modelId);
  RequireProfiler(profiler.mode != Profiler::Mode::kSession, "a session is open", ACL_ERROR_PROF_API_CONFLICT);
  const auto ended = profiler.subscriptions.extract(modelId);
  RequireProfiler(!ended.empty(), "the model is not subscribed to", ACL_ERROR_INVALID_MODEL_ID);
  int& pipe = *ended.mapped();
  const auto shares_pipe = [&](const auto& other) { return *other.second == pipe; };
  if (std::none_of(profiler.subscriptions.begin(), profiler.subscriptions.end(), shares_pipe)) {
    close(std::exchange(pipe, -1));
  }
  if (!profiler.subscriptions.empty()) return ACL_SUCCESS;
  profiler.mode = Profiler::Mode::kOff;
  profiler.Tell(PROF_COMMANDHANDLE_TYPE_STOP, collection);
  return ACL_SUCCESS;
}

aclError aclprofGetOpDescSize(size_t* opDescSize) {
  RequireGiven(opDescSize);
  *opDescSize = kOperatorRecordSize;
  return ACL_SUCCESS;
}

aclError aclprofGetOpNum(const void* opInfo, size_t opInfoLen, uint32_t* opNumber) {
  RequireGiven(opInfo, opNumber);
  if (opInfoLen != 0) RefuseRecord();
  *opNumber = 0;
  return ACL_SUCCESS;
}

aclError aclprofGetOpTypeLen(const void*, size_t, uint32_t, size_t*) { RefuseRecord(); }
aclError aclprofGetOpType(const void*, size_t, uint32_t, char*, size_t) { RefuseRecord(); }
aclError aclprofGetOpNameLen(const void*, size_t, uint32_t, size_t*) { RefuseRecord(); }
aclError aclprofGetOpName(const void*, size_t, uint32_t, char*, size_t) { RefuseRecord(); }
uint64_t aclprofGetOpStart(const void*, size_t, uint32_t) { RefuseRecord(); }
uint64_t aclprofGetOpEnd(const void*, size_t, uint32_t) { RefuseRecord(); }
uint64_t aclprofGetOpDuration(const void*, size_t, uint32_t) { RefuseRecord(); }

// It returns its error in place of the id.
size_t aclprofGetModelId(const void*, size_t, uint32_t) { return ACL_ERROR_INVALID_PARAM; }

}  // namespace fakenpu::model
