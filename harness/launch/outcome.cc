#include "harness/launch/outcome.h"

#include <cstring>
#include <numeric>

namespace fakenpu::harness {

uint64_t Outcome::TotalCalls() const { return std::accumulate(calls.begin(), calls.end(), uint64_t{0}); }

std::string SignalName(int signal) {
  const char* name = sigabbrev_np(signal);
  return name != nullptr ? std::string("SIG") + name : "signal " + std::to_string(signal);
}

}  // namespace fakenpu::harness
