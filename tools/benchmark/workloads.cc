// Ordinary ACL and RT code. compare.py runs it under scenarios.
#include <benchmark/benchmark.h>

#include <vector>

#include "runtime/rt.h"
#include "tools/benchmark/device.h"
#include "tools/benchmark/loops.h"

namespace fakenpu::bench {
namespace {

// It has no model, so the run fails unless a rule decides the call.
void Call(benchmark::State& state) {
  CallRepeatedly(state, [] { return rtDebugSetDumpMode(1); });
}
BENCHMARK(Call)->Threads(1)->Threads(2)->UseRealTime();
BENCHMARK(Call)->Name("Calls")->Iterations(1'000'000)->UseRealTime();
BENCHMARK(Call)->Name("Calls")->Iterations(10'000'000)->UseRealTime();
BENCHMARK(Call)->Name("Calls")->Iterations(100'000'000)->UseRealTime();

// Its model does next to nothing.
void ModelledCall(benchmark::State& state) {
  aclrtRunMode mode = ACL_HOST;
  while (state.KeepRunning()) benchmark::DoNotOptimize(aclrtGetRunMode(&mode));
}
BENCHMARK(ModelledCall)->UseRealTime();

void RoundTrip(benchmark::State& state) {
  const Device device;
  AllocateCopyFree(state, state.range(0), Allocate, Upload, aclrtFree);
}
BENCHMARK(RoundTrip)->Arg(4 << 10)->Arg(64 << 20)->UseRealTime();

void AmongBuffers(benchmark::State& state) {
  const Device device;
  std::vector<void*> buffers(state.range(0));
  for (void*& buffer : buffers) Allocate(&buffer, 4096);
  AllocateCopyFree(state, 4096, Allocate, Upload, aclrtFree);
  for (void* buffer : buffers) aclrtFree(buffer);
}
BENCHMARK(AmongBuffers)->Arg(10'000)->Arg(100'000)->UseRealTime();

// Copies to ever other places of one buffer, with a wait only now and then.
void Tasks(benchmark::State& state) {
  constexpr size_t kPiece = 64;
  constexpr size_t kPieces = 4096;
  const Device device;
  void* host = nullptr;
  void* buffer = nullptr;
  aclrtMallocHost(&host, kPiece);
  Allocate(&buffer, kPieces * kPiece);
  for (size_t turn = 0; state.KeepRunning(); ++turn) {
    void* piece = static_cast<char*>(buffer) + turn % kPieces * kPiece;
    if (aclrtMemcpyAsync(piece, kPiece, host, kPiece, ACL_MEMCPY_HOST_TO_DEVICE, nullptr) != 0 ||
        (turn % 1000 == 0 && aclrtSynchronizeDevice() != 0)) {
      state.SkipWithError("a call failed");
    }
  }
  aclrtSynchronizeDevice();
  aclrtFree(buffer);
  aclrtFreeHost(host);
}
BENCHMARK(Tasks)->Iterations(10'000)->UseRealTime();
BENCHMARK(Tasks)->Iterations(1'000'000)->UseRealTime();
BENCHMARK(Tasks)->Iterations(10'000'000)->UseRealTime();

// Each stream in turn gets a task and is waited for.
void AmongStreams(benchmark::State& state) {
  const Device device;
  std::vector<aclrtStream> streams(state.range(0));
  for (aclrtStream& stream : streams) aclrtCreateStream(&stream);
  void* buffer = nullptr;
  Allocate(&buffer, 64);
  for (size_t turn = 0; state.KeepRunning(); ++turn) {
    aclrtStream stream = streams[turn % streams.size()];
    if (aclrtMemsetAsync(buffer, 64, 0, 64, stream) != 0 || aclrtSynchronizeStream(stream) != 0) {
      state.SkipWithError("a call failed");
    }
  }
  aclrtFree(buffer);
  for (aclrtStream stream : streams) aclrtDestroyStream(stream);
}
BENCHMARK(AmongStreams)->Arg(100)->Arg(1000)->UseRealTime();

}  // namespace
}  // namespace fakenpu::bench
