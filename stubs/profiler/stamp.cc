// The program's own marks, ranges and steps.
#include <algorithm>
#include <cstring>

#include "stubs/profiler/profiler.h"

namespace fakenpu::model {
namespace {

constexpr size_t kMessageRoom = 128;

struct Stamps {
  IdPool ids{100};
  std::set<uint32_t> ranges;  // An id stays good for aclprofRangeStop once it has started one.
  size_t pushed = 0;
};

class Stamp : public Resource {
 public:
  static constexpr ResourceKind kKind = ResourceKind::kStamp;

  explicit Stamp(IdPool& ids) : Resource(kKind), id(ids.Take(Status::kOutOfMemory)), ids_(ids) {}

  static Stamp& Of(const void* handle) { return Get<Stamp>(handle, static_cast<Status>(kProfilingFailed)); }

  const uint32_t id;

 private:
  void OnRelease() override { ids_.GiveBack(id); }

  IdPool& ids_;
};

using Step = Record<ResourceKind::kStepInfo, aclprofStepInfo, std::array<bool, 2>>;

Stamps& ActiveStamps() {
  RequireProfiler(TheProfiler().takes_stamps, "profiling has not been started with ACL_PROF_MSPROFTX");
  return TheMachine().parts.Get<Stamps>();
}

}  // namespace

void* aclprofCreateStamp() {
  Machine& machine = TheMachine();
  return machine.registry.Make<Stamp>(machine.holdings, ActiveStamps().ids).handle();
}

void aclprofDestroyStamp(void* stamp) { Release(Stamp::Of(stamp)); }

aclError aclprofSetStampTraceMessage(void* stamp, const char* msg, uint32_t msgLen) {
  Stamp::Of(stamp);
  RequireProfiler(msg != nullptr && msgLen < kMessageRoom, "the message is null, or has 128 bytes or more");
  return ACL_SUCCESS;
}

aclError aclprofMark(void* stamp) {
  ActiveStamps();
  Stamp::Of(stamp);
  return ACL_SUCCESS;
}

aclError aclprofMarkEx(const char* msg, size_t msgLen, aclrtStream stream) {
  ActiveStamps();
  RequireProfiler(msg != nullptr && msgLen != 0 && msgLen < MAX_MESSAGE_LEN && strnlen(msg, msgLen + 1) == msgLen,
                  "the length is not the message's, or not from 1 to 155");
  Get<Stream>(stream, static_cast<Status>(kProfilingFailed));
  return ACL_SUCCESS;
}

aclError aclprofPush(void* stamp) {
  Stamps& stamps = ActiveStamps();
  Stamp::Of(stamp);
  ++stamps.pushed;
  return ACL_SUCCESS;
}

aclError aclprofPop() {
  Stamps& stamps = ActiveStamps();
  RequireProfiler(stamps.pushed != 0, "no stamp has been pushed");
  --stamps.pushed;
  return ACL_SUCCESS;
}

aclError aclprofRangeStart(void* stamp, uint32_t* rangeId) {
  Stamps& stamps = ActiveStamps();
  RequireProfiler(rangeId != nullptr, "the pointer for the id is null");
  stamps.ranges.insert(*rangeId = Stamp::Of(stamp).id);
  return ACL_SUCCESS;
}

aclError aclprofRangeStop(uint32_t rangeId) {
  RequireProfiler(ActiveStamps().ranges.count(rangeId) != 0, "no such range has been started");
  return ACL_SUCCESS;
}

aclprofStepInfo* aclprofCreateStepInfo() { return Step::Create(); }
void aclprofDestroyStepInfo(aclprofStepInfo* stepinfo) { Step::Destroy(stepinfo); }

aclError aclprofGetStepTimestamp(aclprofStepInfo* stepInfo, aclprofStepTag tag, aclrtStream stream) {
  RequireValid(!std::exchange(Step::Of(stepInfo)[tag != ACL_STEP_START], true), "the step already has that time stamp");
  if (stream != nullptr) Get<Stream>(stream, static_cast<Status>(ACL_ERROR_GE_FAILURE));
  return ACL_SUCCESS;
}

}  // namespace fakenpu::model
