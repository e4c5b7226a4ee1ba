// One workload for each feature, of the size in $SIZE. features.py runs them through each interface. They leave what
// they make to the device's reset.
#include <benchmark/benchmark.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <thread>
#include <vector>

#include "fakenpu/kernel.h"
#include "runtime/rt.h"
#include "tools/benchmark/device.h"
#include "tools/benchmark/peer_stub.h"

namespace fakenpu::bench {
namespace {

constexpr size_t kPiece = 64;

size_t Size() {
  const char* size = std::getenv("SIZE");
  return size != nullptr ? std::strtoul(size, nullptr, 10) : 1;
}

template <typename Step>
void Repeat(benchmark::State& state, size_t items, Step step) {
  step();  // A process reads the scenario in its first call.
  while (state.KeepRunningBatch(static_cast<int64_t>(items))) {
    if (!step()) state.SkipWithError("a call did not do as expected");
  }
}

template <typename Handle>
std::vector<Handle> Make(size_t count, aclError (*create)(Handle*)) {
  std::vector<Handle> handles(count);
  for (Handle& handle : handles) create(&handle);
  return handles;
}

void* NewBuffer(size_t size = kPiece) {
  void* buffer = nullptr;
  Allocate(&buffer, size);
  return buffer;
}

void CallWithNumber(benchmark::State& state) {
  const uint64_t among_the_rules = 5 * Size() + 9;
  Repeat(state, 1, [&] { return rtDebugSetDumpMode(among_the_rules) == 0; });
}
BENCHMARK(CallWithNumber)->UseRealTime();

void CallWithText(benchmark::State& state) {
  Repeat(state, 1, [] { return rtSetSocVersion("Ascend910B3") == 0; });
}
BENCHMARK(CallWithText)->UseRealTime();

void CallOnDevice(benchmark::State& state) {
  const Device device;
  int32_t id = 0;
  Repeat(state, 1, [&] { return aclrtGetDevice(&id) == 0; });
}
BENCHMARK(CallOnDevice)->UseRealTime();

void RefusedCall(benchmark::State& state) {
  const Device device;
  Repeat(state, 1, [] { return aclrtSetDevice(1000) != 0; });
}
BENCHMARK(RefusedCall)->UseRealTime();

void CallOfPlugin(benchmark::State& state) {
  void* library = dlopen("libpeer_stub.so", RTLD_NOW);
  if (library == nullptr) return state.SkipWithError(dlerror());
  const auto copy = reinterpret_cast<decltype(&StubMemcpy)>(dlsym(library, "StubMemcpy"));
  char byte = 0;
  Repeat(state, 1, [&] { return copy(&byte, "x", 1) == 0; });
}
BENCHMARK(CallOfPlugin)->UseRealTime();

[[gnu::noinline]] bool CopyTheWrongWay(void* buffer, size_t depth) {
  char bytes[kPiece] = {};
  const bool copied = depth > 1 ? CopyTheWrongWay(buffer, depth - 1)
                                : aclrtMemcpy(buffer, kPiece, bytes, kPiece, ACL_MEMCPY_DEVICE_TO_HOST) == 0;
  benchmark::DoNotOptimize(bytes);
  return copied;
}

void Finding(benchmark::State& state) {
  const Device device;
  void* buffer = NewBuffer();
  const size_t depth = Size();
  Repeat(state, 1, [&] { return CopyTheWrongWay(buffer, depth); });
}
BENCHMARK(Finding)->UseRealTime();

void Leaks(benchmark::State& state) {
  const size_t count = Size();
  Repeat(state, count, [&] {
    const Device device;
    bool allocated = true;
    for (size_t index = 0; index < count; ++index) allocated &= NewBuffer() != nullptr;
    return allocated;
  });
}
BENCHMARK(Leaks)->UseRealTime();

void PinnedCopy(benchmark::State& state) {
  const Device device;
  const size_t size = Size();
  void* buffer = NewBuffer(size);
  void* host = nullptr;
  aclrtMallocHost(&host, size);
  Repeat(state, 1, [&] {
    return aclrtMemcpyAsync(buffer, size, host, size, ACL_MEMCPY_HOST_TO_DEVICE, nullptr) == 0 &&
           aclrtSynchronizeStream(nullptr) == 0;
  });
  aclrtFreeHost(host);
}
BENCHMARK(PinnedCopy)->UseRealTime();

// Each stream waits for the one before it, and then fills the one buffer.
void EventChain(benchmark::State& state) {
  const Device device;
  const auto streams = Make(Size(), aclrtCreateStream);
  const auto events = Make(Size(), aclrtCreateEvent);
  void* buffer = NewBuffer();
  Repeat(state, streams.size(), [&] {
    bool queued = true;
    for (size_t index = 0; index < streams.size(); ++index) {
      queued &= (index == 0 || aclrtStreamWaitEvent(streams[index], events[index - 1]) == 0) &&
                aclrtMemsetAsync(buffer, kPiece, 0, kPiece, streams[index]) == 0 &&
                aclrtRecordEvent(events[index], streams[index]) == 0;
    }
    return queued && aclrtSynchronizeStream(streams.back()) == 0;
  });
}
BENCHMARK(EventChain)->UseRealTime();

void DeviceWait(benchmark::State& state) {
  const Device device;
  const auto streams = Make(Size(), aclrtCreateStream);
  void* buffer = NewBuffer();
  size_t turn = 0;
  Repeat(state, 1, [&] {
    return aclrtMemsetAsync(buffer, kPiece, 0, kPiece, streams[turn++ % streams.size()]) == 0 &&
           aclrtSynchronizeDevice() == 0;
  });
}
BENCHMARK(DeviceWait)->UseRealTime();

template <typename Launch>
void LaunchAndWait(benchmark::State& state, Launch launch) {
  const size_t count = Size();
  aclrtStream stream = Make(1, aclrtCreateStream)[0];
  Repeat(state, count, [&] {
    bool queued = true;
    for (size_t index = 0; index < count; ++index) queued &= launch(stream) == 0;
    return queued && aclrtSynchronizeStream(stream) == 0;
  });
}

void Kernels(benchmark::State& state) {
  const Device device;
  const auto mark = [](Kernel& kernel, char* data) { kernel.Write(data, std::vector<char>(kPiece)); };
  auto* buffer = static_cast<char*>(NewBuffer());
  LaunchAndWait(state, [&](aclrtStream stream) { return LaunchKernel("mark", 1, stream, mark, buffer); });
}
BENCHMARK(Kernels)->UseRealTime();

void HostFunctions(benchmark::State& state) {
  const Device device;
  const auto nothing = [](void* /*data*/) {};
  LaunchAndWait(state, [&](aclrtStream stream) { return aclrtLaunchHostFunc(stream, nothing, nullptr); });
}
BENCHMARK(HostFunctions)->UseRealTime();

void GraphReplay(benchmark::State& state) {
  const Device device;
  const size_t count = Size();
  aclrtStream stream = Make(1, aclrtCreateStream)[0];
  void* buffer = NewBuffer();
  aclmdlRI graph = nullptr;
  aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
  for (size_t index = 0; index < count; ++index) aclrtMemsetAsync(buffer, kPiece, 0, kPiece, stream);
  aclmdlRICaptureEnd(stream, &graph);
  Repeat(state, count, [&] { return aclmdlRIExecuteAsync(graph, stream) == 0 && aclrtSynchronizeStream(stream) == 0; });
}
BENCHMARK(GraphReplay)->UseRealTime();

// What each of many threads or processes does.
constexpr size_t kRoundsInAll = 1 << 17;

bool Work(size_t rounds) {
  aclrtStream stream = nullptr;
  bool worked = aclrtSetDevice(0) == 0 && aclrtCreateStream(&stream) == 0;
  for (size_t round = 0; worked && round < rounds; ++round) {
    void* buffer = NewBuffer();
    worked = aclrtMemsetAsync(buffer, kPiece, 0, kPiece, stream) == 0 && aclrtSynchronizeStream(stream) == 0 &&
             aclrtFree(buffer) == 0;
  }
  return worked && aclrtDestroyStream(stream) == 0 && aclrtResetDevice(0) == 0;
}

void Threads(benchmark::State& state) {
  Repeat(state, kRoundsInAll, [] {
    std::atomic<bool> worked{true};
    std::vector<std::thread> threads(Size());
    for (std::thread& thread : threads) {
      thread = std::thread([&] {
        if (!Work(kRoundsInAll / Size())) worked = false;
      });
    }
    for (std::thread& thread : threads) thread.join();
    return worked.load();
  });
}
BENCHMARK(Threads)->UseRealTime();

void Processes(benchmark::State& state) {
  Repeat(state, kRoundsInAll, [] {
    bool worked = true;
    for (size_t index = 0; index < Size(); ++index) {
      const pid_t child = fork();
      if (child == 0) _exit(Work(kRoundsInAll / Size()) ? 0 : 1);
      worked &= child > 0;
    }
    for (int status = 0; wait(&status) > 0;) worked &= status == 0;
    return worked;
  });
}
BENCHMARK(Processes)->UseRealTime();

}  // namespace
}  // namespace fakenpu::bench
