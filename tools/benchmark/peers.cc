// What fakenpu is compared with, and the start-up of any command.
#include <benchmark/benchmark.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

#include "tools/benchmark/loops.h"
#include "tools/benchmark/peer_stub.h"

namespace fakenpu::bench {
namespace {

void Call(benchmark::State& state) {
  if (state.thread_index() == 0) StubSetResult("StubRegisterCallback", -1);
  CallRepeatedly(state, [] { return StubRegisterCallback(1); });
}
BENCHMARK(Call)->Threads(1)->Threads(2)->UseRealTime();

// Opened at run time, so that building needs no libfiu.
void Fiu(benchmark::State& state) {
  void* library = dlopen("libfiu.so.0", RTLD_NOW);
  if (library == nullptr) return state.SkipWithError(dlerror());
  const auto init = reinterpret_cast<int (*)(unsigned)>(dlsym(library, "fiu_init"));
  const auto enable = reinterpret_cast<int (*)(const char*, int, void*, unsigned)>(dlsym(library, "fiu_enable"));
  const auto fail = reinterpret_cast<int (*)(const char*)>(dlsym(library, "fiu_fail"));
  init(0);
  for (int point = 0; point < 100; ++point) enable(("acl/point" + std::to_string(point)).c_str(), 1, nullptr, 0);
  while (state.KeepRunning()) benchmark::DoNotOptimize(fail("acl/aclrtGetRunMode"));
}
BENCHMARK(Fiu)->UseRealTime();

void RoundTrip(benchmark::State& state) { AllocateCopyFree(state, state.range(0), StubMalloc, StubMemcpy, StubFree); }
BENCHMARK(RoundTrip)->Arg(4 << 10)->Arg(64 << 20)->UseRealTime();

// $COMMAND has a word a line.
void StartUp(benchmark::State& state) {
  const char* command = std::getenv("COMMAND");
  if (command == nullptr) return state.SkipWithError("COMMAND is not set");
  std::istringstream lines(command);
  std::vector<std::string> words;
  for (std::string word; std::getline(lines, word);) words.push_back(word);
  std::vector<char*> arguments(words.size() + 1);
  for (size_t index = 0; index < words.size(); ++index) arguments[index] = words[index].data();
  posix_spawn_file_actions_t quiet;
  posix_spawn_file_actions_init(&quiet);
  posix_spawn_file_actions_addopen(&quiet, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  while (state.KeepRunning()) {
    pid_t child = 0;
    int status = -1;
    if (posix_spawnp(&child, arguments[0], &quiet, nullptr, arguments.data(), environ) == 0) waitpid(child, &status, 0);
    if (status != 0) state.SkipWithError("the command failed");
  }
  posix_spawn_file_actions_destroy(&quiet);
}
BENCHMARK(StartUp)->UseRealTime();

}  // namespace
}  // namespace fakenpu::bench
