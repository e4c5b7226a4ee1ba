// Receiving from libfakenpu.so, and failing the current test.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "fakenpu/internal/bridge.h"
#include "fakenpu/internal/dump_wire.h"

namespace fakenpu {
inline namespace FAKENPU_ABI {

// As a default argument, the caller's source line.
struct Where : FakenpuPlace {
  explicit Where(const char* caller_file = __builtin_FILE(), int caller_line = __builtin_LINE())
      : FakenpuPlace{caller_file, caller_line} {}
};

namespace internal {

inline FakenpuSink Into(std::string& text) {
  return {&text, [](void* to, const char* data, size_t size) { static_cast<std::string*>(to)->append(data, size); }};
}

inline FakenpuSink Into(std::vector<std::string>& items) {
  return {&items, [](void* to, const char* data, size_t size) {
            static_cast<std::vector<std::string>*>(to)->emplace_back(data, size);
          }};
}

// Returns whether there was no problem.
inline bool Check(const std::string& problem, FakenpuPlace place) {
  if (!problem.empty()) ADD_FAILURE_AT(place.file, place.line) << "fakenpu: " << problem;
  return problem.empty();
}

// Fails the test if no function has this name or matches this glob.
inline bool CheckFunction(const std::string& function, FakenpuPlace place) {
  std::string problem;
  fakenpu_function_matches(function.c_str(), nullptr, Into(problem));
  return Check(problem, place);
}

}  // namespace internal
}  // namespace FAKENPU_ABI
}  // namespace fakenpu
