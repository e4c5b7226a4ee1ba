// Transfers between ranks, and the plain copy that they are held against. compare.py runs it under `fakenpu run`.
#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include <array>
#include <chrono>
#include <cstring>

#include "tests/hccl/ranks.h"

namespace fakenpu::test {
namespace {

constexpr size_t kSize = 64 << 20;

// Rank 0 is timed, and the others keep in step. A first turn pays for fresh pages.
void Repeat(benchmark::State& state, const Rank& own, const std::function<void()>& turn) {
  turn();
  while (own.id == 0 && state.KeepRunning()) turn();
  for (int64_t done = 0; own.id != 0 && done < state.max_iterations; ++done) turn();
}

void Memcpy(benchmark::State& state) {
  const std::vector<char> from(kSize, 1);
  std::vector<char> to(kSize, 2);
  while (state.KeepRunning()) benchmark::DoNotOptimize(std::memcpy(to.data(), from.data(), kSize));
}
BENCHMARK(Memcpy)->UseRealTime();

void Send(benchmark::State& state) {
  Team(2, [&](Rank& own) {
    const Buffer<char> buffer(std::vector<char>(kSize, static_cast<char>(own.id)));
    Repeat(state, own, [&] {
      OK((own.id == 0 ? HcclRecv : HcclSend)(buffer.get(), kSize, HCCL_DATA_TYPE_INT8, 1 - own.id, own.comm,
                                             own.stream));
      OK(own.Wait());
    });
    CHECK(buffer.Read() == std::vector<char>(kSize, 1));
  });
}
BENCHMARK(Send)->UseRealTime();

void IpcCopy(benchmark::State& state) {
  std::array<int, 2> keys{};
  OK(pipe(keys.data()));
  const Signal done;
  Spawn(2, [&](Rank& own) {
    const Buffer<char> buffer(std::vector<char>(kSize, static_cast<char>(own.id)));
    std::array<char, 65> key{};
    if (own.id == 1) {
      OK(aclrtIpcMemGetExportKey(buffer.get(), kSize, key.data(), key.size(),
                                 ACL_RT_IPC_MEM_EXPORT_FLAG_DISABLE_PID_VALIDATION));
      CHECK(write(keys[1], key.data(), key.size()) == sizeof key);
      done.Await();
    } else {
      CHECK(read(keys[0], key.data(), key.size()) == sizeof key);
      void* theirs = nullptr;
      OK(aclrtIpcMemImportByKey(&theirs, key.data(), ACL_RT_IPC_MEM_IMPORT_FLAG_ENABLE_PEER_ACCESS));
      Repeat(state, own, [&] { OK(aclrtMemcpy(buffer.get(), kSize, theirs, kSize, ACL_MEMCPY_DEVICE_TO_DEVICE)); });
      CHECK(buffer.Read() == std::vector<char>(kSize, 1));
      done.Give();
    }
    OK(aclrtIpcMemClose(key.data()));
  });
}
BENCHMARK(IpcCopy)->UseRealTime();

// Eight ranks all-reduce, and one comes 100 ms late each time. Ranks that spun would use every core meanwhile.
void AllReduceWithLateRank() {
  Team(8, [](Rank& own) {
    const Buffer<float> buffer(std::vector<float>(1024));
    for (int turn = 0; turn < 10; ++turn) {
      if (own.id == 7) std::this_thread::sleep_for(std::chrono::milliseconds(100));
      OK(HcclAllReduce(buffer.get(), buffer.get(), 1024, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, own.comm, own.stream));
      OK(own.Wait());
    }
  });
}

double CpuSecondsOfAllRanks() {
  double seconds = 0;
  for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    for (const timeval& time : {usage.ru_utime, usage.ru_stime})
      seconds += static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  }
  return seconds;
}

void LateRank(benchmark::State& state) {
  while (state.KeepRunning()) {
    const double before = CpuSecondsOfAllRanks();
    AllReduceWithLateRank();
    state.SetIterationTime(CpuSecondsOfAllRanks() - before);
  }
}
BENCHMARK(LateRank)->Name("LateRankCpu")->Iterations(1)->UseManualTime();
BENCHMARK(LateRank)->Name("LateRankWall")->Iterations(1)->UseRealTime();

}  // namespace
}  // namespace fakenpu::test
