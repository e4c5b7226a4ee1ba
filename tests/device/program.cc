#include "tests/device/program.h"

#include <climits>
#include <cstdlib>
#include <cstring>

namespace fakenpu::test {

void Expect(int64_t actual, int64_t expected, const char* text, const char* file, int line) {
  if (actual == expected) return;
  ADD_FAILURE_AT(file, line) << text << " gave " << actual << ", not " << expected;
}

RunResult RunProgram(const std::string& scenario, const std::function<void()>& program) {
  constexpr const char* kInside = "RUNNING_AS_THE_PROGRAM";
  if (std::getenv(kInside) != nullptr) {
    program();
    std::exit(testing::Test::HasFailure() ? 1 : 0);
  }
  char self[PATH_MAX];
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();

  return RunUnder(
      scenario,
      {realpath("/proc/self/exe", self), std::string("--gtest_filter=") + test.test_suite_name() + "." + test.name()},
      {"--timeout", "60"}, {{kInside, "1"}});
}

testing::AssertionResult Finds(const RunResult& run, const Words& kinds) {
  if (run.report["/exit"] == "0" && run.FindingKinds() == kinds && run.report["/failures"] == "[]")
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "wanted exit 0 and the findings " << testing::PrintToString(kinds) << "\n"
                                     << static_cast<const Result&>(run);
}

std::string OnSchedule(const std::string& schedule, const std::string& more) {
  return R"({"machine": {"schedule": ")" + schedule + "\"}" + (more.empty() ? "" : ", " + more) + "}";
}

uint8_t* OnDevice(int fill, size_t size) {
  void* memory = nullptr;
  OK(aclrtMalloc(&memory, size, ACL_MEM_MALLOC_HUGE_FIRST));
  OK(aclrtMemset(memory, size, fill, size));
  return static_cast<uint8_t*>(memory);
}

uint8_t* Pinned(int fill, size_t size) {
  void* memory = nullptr;
  OK(aclrtMallocHost(&memory, size));
  return static_cast<uint8_t*>(std::memset(memory, fill, size));
}

aclrtStream NewStream() {
  aclrtStream stream = nullptr;
  OK(aclrtCreateStream(&stream));
  return stream;
}

aclrtEvent NewEvent() {
  aclrtEvent event = nullptr;
  OK(aclrtCreateEvent(&event));
  return event;
}

aclrtNotify NewNotify() {
  aclrtNotify notify = nullptr;
  OK(aclrtCreateNotify(&notify, 0));
  return notify;
}

int ByteAt(const void* device) {
  uint8_t byte = 0;
  OK(aclrtMemcpy(&byte, 1, device, 1, ACL_MEMCPY_DEFAULT));
  return byte;
}

Bench::Bench(int device_id) : id(device_id) {
  OK(aclrtSetDevice(id));
  stream = NewStream();
  other = NewStream();
  event = NewEvent();
  host = Pinned(1);
  device = OnDevice(2);
}

Bench::~Bench() {
  for (aclrtStream one : {stream, other}) {
    if (one != nullptr) OK(aclrtDestroyStream(one));
  }
  if (event != nullptr) OK(aclrtDestroyEvent(event));
  if (host != nullptr) OK(aclrtFreeHost(host));
  if (device != nullptr) OK(aclrtFree(device));
  OK(aclrtResetDevice(id));
}

}  // namespace fakenpu::test
