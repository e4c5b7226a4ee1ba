// Runs workloads under an Npu with the scenario in $SCENARIO.
#include <benchmark/benchmark.h>

#include <cstdlib>

#include "fakenpu/testing.h"

namespace {

TEST(Workloads, Run) {
  const char* scenario = std::getenv("SCENARIO");
  const fakenpu::Npu npu(scenario != nullptr ? scenario : "{}");
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace

int main(int count, char** words) {
  testing::InitGoogleTest(&count, words);
  benchmark::Initialize(&count, words);
  return RUN_ALL_TESTS();
}
