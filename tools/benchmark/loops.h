// The loops that both sides of a row run.
#pragma once

#include <benchmark/benchmark.h>
#include <sched.h>
#include <unistd.h>

#include <cstddef>
#include <vector>

namespace fakenpu::bench {

// Each thread gets a core of its own: in a short run, the scheduler may leave two on one.
template <typename Call>
void CallRepeatedly(benchmark::State& state, Call call) {
  cpu_set_t allowed;
  sched_getaffinity(getppid(), sizeof allowed, &allowed);
  cpu_set_t own;
  CPU_ZERO(&own);
  for (int core = 0, passed = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed) && passed++ == state.thread_index()) CPU_SET(core, &own);
  }
  if (state.threads() > 1 && sched_setaffinity(0, sizeof own, &own) != 0) state.SkipWithError("too few cores");
  while (state.KeepRunning()) benchmark::DoNotOptimize(call());
}

template <typename Allocate, typename Copy, typename Free>
void AllocateCopyFree(benchmark::State& state, size_t size, Allocate allocate, Copy copy, Free release) {
  const std::vector<char> source(size, 'x');
  while (state.KeepRunning()) {
    void* memory = nullptr;
    if (allocate(&memory, size) != 0 || copy(memory, source.data(), size) != 0 || release(memory) != 0) {
      state.SkipWithError("a call failed");
    }
  }
}

}  // namespace fakenpu::bench
