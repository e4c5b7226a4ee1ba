// The way of a call while a test or a mock is alive.
#pragma once

#include <optional>

#include "stubs/core/call.h"

namespace fakenpu::test {

// Calls are intercepted for as long as any of these exists, and cost nothing more otherwise.
class Interception {
 public:
  Interception();
  Interception(const Interception&) = delete;
  Interception& operator=(const Interception&) = delete;
  ~Interception();
};

// What a call does if no mock answers it: a fixed result, a rule or the model.
Word Unmocked(Call& call);

// Nothing if no mock answers the call.
std::optional<Word> AskMock(Call& call);

}  // namespace fakenpu::test
