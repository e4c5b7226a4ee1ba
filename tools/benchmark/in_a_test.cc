// The GoogleTest interface, and its peer.
#include "fakenpu/testing.h"
#include "tools/benchmark/loops.h"

namespace fakenpu::bench {
namespace {

// Every call is kept, so a fixed number bounds the memory.
constexpr int kCalls = 1'000'000;

void KeptCall(benchmark::State& state) {
  Npu npu;
  npu.SetFuncRet("aclrtSetDevice", ACL_ERROR_RT_INVALID_DEVICEID);
  CallRepeatedly(state, [] { return aclrtSetDevice(0); });
  if (npu.Calls().size() != kCalls) state.SkipWithError("calls were lost");
}
BENCHMARK(KeptCall)->Iterations(kCalls);

void ExpectedCall(benchmark::State& state) {
  testing::MockFunction<int(int32_t)> select;
  EXPECT_CALL(select, Call(0)).WillRepeatedly(testing::Return(ACL_ERROR_RT_INVALID_DEVICEID));
  CallRepeatedly(state, [&] { return select.Call(0); });
}
BENCHMARK(ExpectedCall);

// The machine is built at its first use.
void MakeAndDrop(benchmark::State& state) {
  CallRepeatedly(state, [] {
    const Npu npu;
    return aclrtSetDevice(0);
  });
}
BENCHMARK(MakeAndDrop);

}  // namespace
}  // namespace fakenpu::bench
