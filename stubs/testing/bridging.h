// What the exported functions of bridge.h share.
#pragma once

#include <exception>
#include <string_view>
#include <vector>

#include "fakenpu/internal/bridge.h"
#include "stubs/core/services.h"

#define FAKENPU_EXPORT extern "C" [[gnu::visibility("default")]]

namespace fakenpu::test {

inline void Put(FakenpuSink sink, std::string_view bytes) {
  if (sink.put != nullptr) sink.put(sink.context, bytes.data(), bytes.size());
}

// Returns whether the job got to its end.
template <typename Job>
bool Guarded(FakenpuSink problem, const Job& job) {
  try {
    const ModelVisit visit;
    job();
    return true;
  } catch (const Refusal& refusal) {
    Put(problem, refusal.reason);
  } catch (const std::exception& error) {
    Put(problem, error.what());
  }
  return false;
}

// The functions that a name or glob means, DumpStub's own name for one included. Empty if there are none.
std::vector<uint32_t> FunctionsNamed(const std::string& name);

// The same, but throws if there are none.
std::vector<uint32_t> KnownFunctions(const std::string& name);

}  // namespace fakenpu::test
