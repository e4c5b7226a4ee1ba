#include "tools/benchmark/peer_stub.h"

#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace {

// Were all kept, the stub would be measured on its page faults.
constexpr size_t kMostRecords = 1024;

std::map<std::string, int> results;
std::mutex mutex;
std::map<std::string, std::vector<uint32_t>> records;

void Record(const std::string& function, uint32_t argument) {
  const std::lock_guard lock(mutex);
  std::vector<uint32_t>& calls = records[function];
  if (calls.size() == kMostRecords) calls.clear();
  calls.push_back(argument);
}

int ResultOf(const std::string& function) {
  const auto found = results.find(function);
  return found != results.end() ? found->second : 0;
}

}  // namespace

void StubSetResult(const char* function, int result) { results[function] = result; }

int StubRegisterCallback(uint32_t module) {
  Record("StubRegisterCallback", module);
  return ResultOf("StubRegisterCallback");
}

int StubMalloc(void** memory, size_t size) {
  *memory = new char[size];
  return 0;
}

int StubMemcpy(void* destination, const void* source, size_t size) {
  std::memcpy(destination, source, size);
  return 0;
}

int StubFree(void* memory) {
  delete[] static_cast<char*>(memory);
  return 0;
}
