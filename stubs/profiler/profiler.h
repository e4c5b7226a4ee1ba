// The profiler's state. It collects nothing: what is reported to it is in the trace, as any call is.
#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>

#include "stubs/acl/record.h"

namespace fakenpu::model {

// What to collect, and where.
struct Collection {
  uint64_t switches = 0;
  std::vector<uint32_t> devices;  // Logic ids.
};

struct Profiler {
  enum class Mode : uint8_t { kOff, kSession, kSubscription };

  // Calls the modules that have registered, with the model unlocked.
  void Tell(MsprofCommandHandleType news, const Collection& collection = {}) const;

  Mode mode = Mode::kOff;
  std::optional<Collection> running;
  bool takes_stamps = false;
  std::vector<std::pair<uint32_t, ProfCommandHandle>> modules;
  std::map<uint32_t, uint32_t> device_of_model;
  std::map<uint32_t, int*> subscriptions;  // A model's pipe.
};

inline Profiler& TheProfiler() { return TheMachine().parts.Get<Profiler>(); }

// The profiler's own failure, which even its ACL calls pass on.
inline constexpr int32_t kProfilingFailed = -1;

inline void RequireProfiler(bool holds, const char* reason, int32_t status = kProfilingFailed) {
  Require(holds, reason, static_cast<Status>(status));
}

}  // namespace fakenpu::model
