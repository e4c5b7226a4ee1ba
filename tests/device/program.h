// Short-hand for tests whose body is the program under test.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <string>

#include "acl/acl.h"
#include "runtime/rt.h"
#include "tests/support/toolkit.h"

// Expressions, unlike EXPECT_EQ, so that they may follow a bare `if`.
#define OK(call) IS(call, 0)
#define IS(actual, expected) fakenpu::test::Expect(actual, expected, #actual, __FILE__, __LINE__)

namespace fakenpu::test {

void Expect(int64_t actual, int64_t expected, const char* text, const char* file, int line);

// Starts this test again under `fakenpu run`, where it runs `program` and exits with 1 if an expectation failed. So a
// test calls this once.
RunResult RunProgram(const std::string& scenario, const std::function<void()>& program);

// The program's own expectations held, and the checks found just these kinds.
testing::AssertionResult Finds(const RunResult& run, const Words& kinds);

// A scenario with the schedule, and more keys after a comma if `more` has any.
std::string OnSchedule(const std::string& schedule, const std::string& more = "");

inline constexpr size_t kSize = 4096;
inline constexpr auto kUp = ACL_MEMCPY_HOST_TO_DEVICE;
inline constexpr auto kDown = ACL_MEMCPY_DEVICE_TO_HOST;
inline constexpr auto kAcross = ACL_MEMCPY_DEVICE_TO_DEVICE;

uint8_t* OnDevice(int fill, size_t size = kSize);
uint8_t* Pinned(int fill, size_t size = kSize);
aclrtStream NewStream();
aclrtEvent NewEvent();
aclrtNotify NewNotify();
int ByteAt(const void* device);

// Two streams, a pinned buffer of ones and a device buffer of twos on device 0; all released at the end unless null.
struct Bench {
  explicit Bench(int device_id = 0);
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;
  ~Bench();

  void Upload(aclrtStream on) const { OK(aclrtMemcpyAsync(device, kSize, host, kSize, kUp, on)); }
  void Download(aclrtStream on) const { OK(aclrtMemcpyAsync(host, kSize, device, kSize, kDown, on)); }
  void Fill(int value, aclrtStream on) const { OK(aclrtMemsetAsync(device, kSize, value, kSize, on)); }

  int id;
  aclrtStream stream;
  aclrtStream other;
  aclrtEvent event;
  uint8_t* host;
  uint8_t* device;
};

}  // namespace fakenpu::test
