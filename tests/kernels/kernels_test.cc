#include <atomic>
#include <bitset>
#include <cstring>
#include <numeric>
#include <stdexcept>

#include "fakenpu/kernel.h"
#include "tests/device/program.h"

namespace fakenpu::test {
namespace {

constexpr int kCoreException = 507015;

void Add(Kernel& kernel, uint8_t* data, uint32_t amount) { kernel.Write(data, kernel.Read(data) + amount); }
void AddFrom(Kernel& kernel, uint8_t* data, const uint8_t* amount) { Add(kernel, data, kernel.Read(amount)); }

const bool registered_early = RegisterKernel("add", Add) && RegisterKernel("add_from", AddFrom);

struct Loaded : Bench {
  explicit Loaded(const char* name = "add") {
    OK(aclrtBinaryLoadFromData("placeholder", 11, nullptr, &binary));
    OK(aclrtBinaryGetFunction(binary, name, &function));
  }
  ~Loaded() {
    if (binary != nullptr) OK(aclrtBinaryUnLoad(binary));
  }

  aclError LaunchWith(uint64_t second) {
    uint64_t arguments[] = {reinterpret_cast<uintptr_t>(device), second};
    return aclrtLaunchKernelWithHostArgs(function, 1, stream, nullptr, arguments, sizeof arguments, nullptr, 0);
  }

  int Result() {
    OK(aclrtSynchronizeStream(stream));
    return ByteAt(device);
  }

  aclrtBinHandle binary = nullptr;
  aclrtFuncHandle function = nullptr;
};

class Kernels : public testing::TestWithParam<const char*> {
 protected:
  static RunResult Run(const std::function<void()>& program, const std::string& more = "") {
    return RunProgram(OnSchedule(GetParam(), more), program);
  }
};
INSTANTIATE_TEST_SUITE_P(Schedules, Kernels, testing::Values("late", "eager", "random"));

TEST_P(Kernels, RunInStreamOrderWithTheirArguments) {
  const auto program = [] {
    Bench bench;
    bench.Fill(10, bench.stream);
    const auto combine = [bias = 100](Kernel& kernel, char small, double large, uint8_t* data) {
      kernel.Write(data, static_cast<uint8_t>(kernel.Read(data) + bias + small + large + kernel.blocks()));
    };
    OK(LaunchKernel("combine", 8, bench.stream, combine, 1, 2.0, bench.device));
    bench.Download(bench.stream);
    OK(aclrtSynchronizeStream(bench.stream));
    IS(bench.host[0], 121);
    IS(bench.host[1], 10);
  };
  EXPECT_TRUE(Finds(Run(program), {}));
}

TEST_P(Kernels, OnDifferentStreamsRunAtOnce) {
  const auto program = [] {
    Bench bench;
    std::atomic<int> arrived{0};
    const auto meet = [&](Kernel& /*kernel*/) {
      ++arrived;
      EXPECT_TRUE(Eventually([&] { return arrived == 2; }));
    };
    for (aclrtStream stream : {bench.stream, bench.other}) OK(LaunchKernel("meet", 1, stream, meet));
    OK(aclrtSynchronizeDevice());
    IS(arrived, 2);
  };
  EXPECT_TRUE(Finds(Run(program), {}));
}

TEST_P(Kernels, AtAStreamsHeadSurviveItsForcedEnd) {
  const auto program = [] {
    Bench bench;
    for (int twice = 0; twice < 2; ++twice) OK(LaunchKernel("add", 1, bench.stream, Add, bench.device, 1));
    OK(aclrtDestroyStreamForce(std::exchange(bench.stream, nullptr)));
    IS(ByteAt(bench.device), 4);
  };
  EXPECT_TRUE(Finds(Run(program), {}));
}

TEST_P(Kernels, HaveEndedWhenAWaitIsScriptedToFail) {
  const auto program = [] {
    Bench bench;
    void* memory = OnDevice(2);
    OK(LaunchKernel("add", 1, bench.stream, Add, static_cast<uint8_t*>(memory), 1));
    IS(aclrtSynchronizeStream(bench.stream), 507015);
    OK(aclrtFree(memory));
  };
  EXPECT_TRUE(Finds(Run(program, R"("rules": [{"call": "aclrtSynchronizeStream", "nth": 1, "return": 507015}])"), {}));
}

TEST(EagerKernels, HaveRunWhenTheLaunchReturns) {
  const auto program = [] {
    Bench bench;
    OK(LaunchKernel("add", 1, bench.stream, Add, bench.device, 1));
    IS(ByteAt(bench.device), 3);
    OK(aclrtSynchronizeStream(bench.stream));
  };
  EXPECT_TRUE(Finds(RunProgram(R"({"machine": {"schedule": "eager"}})", program), {}));
}

TEST_P(Kernels, EveryFormOfLaunchReachesTheRegisteredStandIn) {
  const auto program = [] {
    Loaded loaded;
    IS(registered_early, true);
    OK(loaded.LaunchWith(1));
    IS(loaded.Result(), 3);

    uint64_t arguments[] = {reinterpret_cast<uintptr_t>(loaded.device), 2};
    uint8_t* on_device = loaded.device + 64;
    OK(aclrtMemcpy(on_device, sizeof arguments, arguments, sizeof arguments, kUp));
    OK(aclrtLaunchKernel(loaded.function, 1, on_device, sizeof arguments, loaded.stream));
    OK(aclrtLaunchKernelV2(loaded.function, 1, on_device, sizeof arguments, nullptr, loaded.stream));
    IS(loaded.Result(), 7);

    const char image[] = "\177ELF\0add_7\0";
    const rtDevBinary_t binary{RT_DEV_BINARY_MAGIC_ELF, 0, image, sizeof image};
    void* handle = nullptr;
    void* stub = nullptr;
    OK(rtDevBinaryRegister(&binary, &handle));
    OK(rtFunctionRegister(handle, image, "stub", "add", 0));
    IS(rtFunctionRegister(handle, image, "stub", "add", 0), 507028);
    OK(rtGetFunctionByName("stub", &stub));
    OK(rtKernelLaunch(stub, 1, arguments, sizeof arguments, nullptr, loaded.stream));
    rtArgsEx_t described{};
    described.args = arguments;
    described.argsSize = sizeof arguments;
    RegisterKernel("add_?", Add);
    OK(rtKernelLaunchWithHandleV2(handle, 7, 1, &described, nullptr, loaded.stream, nullptr));
    OK(rtCpuKernelLaunchWithFlag("libcpu.so", "add", 1, &described, nullptr, loaded.stream, 0));
    IS(loaded.Result(), 13);
    IS(aclrtBinaryGetFunction(handle, "absent", &stub), 107000);
    OK(rtDevBinaryUnRegister(handle));
    IS(rtQueryFunctionRegistered("stub"), 507027);
  };
  EXPECT_TRUE(Finds(Run(program), {}));
}

TEST_P(Kernels, AssembledArgumentsHavePlaceholdersAndCanBeUpdated) {
  const auto program = [] {
    Loaded loaded("add_from");
    aclrtArgsHandle arguments = nullptr;
    aclrtParamHandle target = nullptr;
    aclrtParamHandle amount = nullptr;
    void* data = nullptr;
    const auto launch = [&] {
      return aclrtLaunchKernelWithConfig(loaded.function, 1, loaded.stream, nullptr, arguments, nullptr);
    };
    OK(aclrtKernelArgsInit(loaded.function, &arguments));
    OK(aclrtKernelArgsAppend(arguments, &loaded.device, sizeof(void*), &target));
    OK(aclrtKernelArgsAppendPlaceHolder(arguments, &amount));
    IS(aclrtKernelArgsGetPlaceHolderBuffer(arguments, target, 1, &data), 107000);
    IS(aclrtKernelArgsGetPlaceHolderBuffer(arguments, amount, SIZE_MAX, &data), 107000);
    OK(aclrtKernelArgsGetPlaceHolderBuffer(arguments, amount, 1, &data));
    *static_cast<uint8_t*>(data) = 5;
    IS(aclrtKernelArgsAppendPlaceHolder(arguments, &amount), 207000);
    IS(launch(), 107000);
    OK(aclrtKernelArgsFinalize(arguments));
    OK(launch());
    uint8_t* next = loaded.device + 1;
    IS(aclrtKernelArgsParaUpdate(arguments, target, &next, 4), 107000);
    OK(aclrtKernelArgsParaUpdate(arguments, target, &next, sizeof next));
    IS(launch(), 107000);
    OK(aclrtKernelArgsFinalize(arguments));
    OK(launch());
    IS(loaded.Result(), 7);
    IS(ByteAt(next), 7);
  };
  EXPECT_TRUE(Finds(Run(program), {}));
}

TEST_P(Kernels, AFailureTellsTheKernelAndItsArguments) {
  const auto program = [] {
    static int told = 0;
    RegisterKernel("trap", [](Kernel& kernel) { kernel.Fail(); });
    Loaded loaded("trap");
    OK(aclrtSetExceptionInfoCallback([](aclrtExceptionInfo* info) {
      void* arguments = nullptr;
      uint32_t size = 0;
      aclrtFuncHandle function = nullptr;
      char name[8] = "";
      IS(aclrtGetErrorCodeFromExceptionInfo(info), kCoreException);
      OK(aclrtGetArgsFromExceptionInfo(info, &arguments, &size));
      IS(size, 16);
      IS(ByteAt(static_cast<char*>(arguments) + 8), 42);
      OK(aclrtGetFuncHandleFromExceptionInfo(info, &function));
      OK(aclrtGetFunctionName(function, sizeof name, name));
      EXPECT_STREQ(name, "trap");
      ++told;
    }));
    OK(aclrtBinarySetExceptionCallback(
        loaded.binary, [](aclrtExceptionInfo* /*info*/, void* /*data*/) { told += 10; }, nullptr));
    OK(loaded.LaunchWith(42));
    IS(aclrtSynchronizeStream(loaded.stream), kCoreException);
    IS(told, 11);
  };
  EXPECT_TRUE(Finds(Run(program), {}));
}

TEST_P(Kernels, ARuleFailsAWrappersLaunchByName) {
  const auto program = [] {
    Bench bench;
    for (const char* name : {"first", "second"}) OK(LaunchKernel(name, 1, bench.stream, Add, bench.device, 1));
    IS(aclrtSynchronizeStream(bench.stream), 507014);
    IS(ByteAt(bench.device), 3);
  };
  EXPECT_TRUE(Finds(
      Run(program, R"("rules": [{"call": "fakenpu_launch_kernel", "when": {"kernel": "sec*"}, "task": 507014}])"), {}));
}

// Each program makes its mistake only if told to.
struct Mistake {
  const char* name;
  const char* kind;
  const char* message;
  void (*program)(Loaded& bench, bool wrong);
};

template <typename Function>
void RunAndFailIf(bool wrong, Bench& bench, Function function) {
  OK(LaunchKernel("subject", 1, bench.stream, function));
  IS(aclrtSynchronizeStream(bench.stream), wrong ? kCoreException : 0);
}

const Mistake kMistakes[] = {
    {"PastTheEnd", "out-of-bounds", "past the end of",
     [](Loaded& bench, bool wrong) {
       RunAndFailIf(wrong, bench, [&](Kernel& kernel) { kernel.Read(bench.device, wrong ? SIZE_MAX : kSize); });
     }},
    {"PageableMemory", "out-of-bounds", "in no allocation",
     [](Loaded& bench, bool wrong) {
       uint8_t local = 0;
       RunAndFailIf(wrong, bench, [&](Kernel& kernel) { kernel.Write(wrong ? &local : bench.host, 1); });
     }},
    {"FreedBefore", "use-after-free", "which aclrtFree has released",
     [](Loaded& bench, bool wrong) {
       uint8_t* data = bench.device;
       if (wrong) OK(aclrtFree(std::exchange(bench.device, nullptr)));
       RunAndFailIf(wrong, bench, [&](Kernel& kernel) { kernel.Read(data); });
     }},
    {"FreedMeanwhile", "in-flight", "before the program has waited",
     [](Loaded& bench, bool wrong) {
       OK(bench.LaunchWith(1));
       if (!wrong) bench.Result();
       OK(aclrtFree(std::exchange(bench.device, nullptr)));
       aclrtSynchronizeStream(bench.stream);
     }},
    {"UnloadedMeanwhile", "in-flight", "releases binary#1",
     [](Loaded& bench, bool wrong) {
       OK(bench.LaunchWith(1));
       if (!wrong) bench.Result();
       OK(aclrtBinaryUnLoad(std::exchange(bench.binary, nullptr)));
     }},
    {"UnloadedBefore", "stale-handle", "kernel#1",
     [](Loaded& bench, bool wrong) {
       if (wrong) OK(aclrtBinaryUnLoad(std::exchange(bench.binary, nullptr)));
       IS(bench.LaunchWith(1), wrong ? 107017 : 0);
       bench.Result();
     }},
    {"NeverUnloaded", "leak", "binary#1",
     [](Loaded& bench, bool wrong) {
       if (wrong) bench.binary = nullptr;
     }},
    {"Unordered", "race", "nothing orders the two",
     [](Loaded& bench, bool wrong) {
       OK(LaunchKernel("write", 1, bench.stream, [&](Kernel& kernel) { kernel.Write(bench.device, 1); }));
       OK(aclrtRecordEvent(bench.event, bench.stream));
       if (!wrong) OK(aclrtStreamWaitEvent(bench.other, bench.event));
       bench.Download(bench.other);
       OK(aclrtSynchronizeDevice());
     }},
    {"Throws", "crash", "the stand-in for subject threw: no good",
     [](Loaded& bench, bool wrong) {
       RunAndFailIf(wrong, bench, [&](Kernel& /*kernel*/) {
         if (wrong) throw std::runtime_error("no good");
       });
     }},
    {"TooFewArguments", "out-of-bounds", "but the launch gave 0",
     [](Loaded& bench, bool wrong) {
       RunAndFailIf(wrong, bench, [&](Kernel& kernel) {
         if (wrong) kernel.NextArgument<int>();
       });
     }},
    {"NoStandIn", "unmodelled", R"(the kernel "unknown")",
     [](Loaded& bench, bool wrong) {
       if (!wrong) RegisterKernel("unk*", Add);
       OK(aclrtBinaryGetFunction(bench.binary, "unknown", &bench.function));
       IS(bench.LaunchWith(1), wrong ? 207000 : 0);
       bench.Result();
     }},
};

class Mistakes : public testing::TestWithParam<std::tuple<Mistake, bool, const char*>> {};
INSTANTIATE_TEST_SUITE_P(All, Mistakes,
                         testing::Combine(testing::ValuesIn(kMistakes), testing::Bool(),
                                          testing::Values("late", "eager")),
                         [](const auto& info) { return std::get<0>(info.param).name + std::to_string(info.index); });

TEST_P(Mistakes, AreFoundAndTheirTwinsAreNot) {
  const Mistake& mistake = std::get<0>(GetParam());
  const bool wrong = std::get<1>(GetParam());
  const RunResult run = RunProgram(OnSchedule(std::get<2>(GetParam())), [&] {
    Loaded loaded;
    mistake.program(loaded, wrong);
  });
  EXPECT_TRUE(Finds(run, wrong ? Words{mistake.kind} : Words{}));
  EXPECT_TRUE(Contains(run.err, wrong ? mistake.message : ""));
}

TEST(Launches, RefuseAsTheRuntimeDoes) {
  const auto program = [] {
    Loaded loaded;
    void* out = nullptr;
    char name[3];
    aclrtPlaceHolderInfo outside{4, 0};
    aclrtFuncHandle function = loaded.function;
    IS(aclrtBinaryLoadFromFile("/no/such/file", nullptr, &out), 107000);
    IS(aclrtBinaryLoadFromFile("/", nullptr, &out), 107000);
    IS(aclrtBinaryLoadFromFile(nullptr, nullptr, &out), 100000);
    IS(aclrtBinaryLoadFromData("x", 0, nullptr, &out), 107000);
    IS(aclrtGetFunctionName(function, sizeof name, name), 107000);
    IS(aclrtLaunchKernel(function, 0, loaded.device, 8, loaded.stream), 107000);
    IS(aclrtLaunchKernel(function, 1, loaded.device, 0, loaded.stream), 107000);
    IS(aclrtLaunchKernel(function, 1, nullptr, 8, loaded.stream), 100000);
    IS(aclrtLaunchKernelWithHostArgs(function, 1, loaded.stream, nullptr, &out, 8, &outside, 1), 107000);
    IS(aclrtLaunchKernelWithHostArgs(function, 1, loaded.stream, nullptr, loaded.device, 8, nullptr, 0), 107000);
    IS(aclrtLaunchKernelWithHostArgs(function, 1, loaded.stream, nullptr, &out, SIZE_MAX, nullptr, 0), 107000);
    IS(aclrtLaunchCallback([](void*) {}, nullptr, ACL_CALLBACK_BLOCK, loaded.stream), 107015);
    IS(aclrtSubscribeHostFunc(1, loaded.stream), 207000);
    IS(RegisterKernel("", Add), false);
    OK(aclrtBinaryLoadFromFile(WriteFile(FreshPath("kernels.o"), "placeholder").c_str(), nullptr, &out));
    OK(aclrtBinaryUnLoad(out));
  };
  EXPECT_TRUE(Finds(RunProgram("", program), {}));
}

TEST(Reduce, CombinesEachType) {
  struct Row {
    aclDataType type;
    aclrtReduceKind kind;
    uint32_t to, from, result;
  };
  constexpr auto kSum = ACL_RT_MEMCPY_SDMA_AUTOMATIC_SUM;
  static constexpr Row kRows[] = {
      {ACL_FLOAT, kSum, 0x3fc00000, 0xc0800000, 0xc0200000},       // 1.5 - 4
      {ACL_FLOAT16, kSum, 0x3c00'7bff, 0x4000'7bff, 0x4200'7c00},  // 1 + 2, and an overflow
      {ACL_FLOAT16, kSum, 0x6800'03ff, 0x3c00'0001, 0x6800'0400},  // A tie goes to even; a subnormal carries.
      {ACL_BF16, kSum, 0x3f80, 0x4000, 0x4040},
      {ACL_INT32, kSum, 0x7fffffff, 1, 0x80000000},
      {ACL_INT8, ACL_RT_MEMCPY_SDMA_AUTOMATIC_MAX, 0xff02, 0x0101, 0x0102},
      {ACL_UINT8, ACL_RT_MEMCPY_SDMA_AUTOMATIC_MAX, 0xff02, 0x0101, 0xff02},
      {ACL_INT16, ACL_RT_MEMCPY_SDMA_AUTOMATIC_MIN, 5, 0xfffe, 0xfffe}};
  const auto program = [] {
    Bench bench;
    for (const Row& row : kRows) {
      uint32_t words[] = {row.to, row.from};
      OK(aclrtMemcpy(bench.device, 8, words, 8, kUp));
      OK(aclrtReduceAsync(bench.device, bench.device + 4, 4, row.kind, row.type, bench.stream, nullptr));
      OK(aclrtMemcpyAsync(words, 4, bench.device, 4, kDown, bench.stream));
      IS(words[0], row.result);
    }
    IS(aclrtReduceAsync(bench.device + 1, bench.device, 4, kSum, ACL_FLOAT, bench.stream, nullptr), 107008);
    IS(aclrtReduceAsync(bench.device, bench.device, 8, kSum, ACL_DOUBLE, bench.stream, nullptr), 100000);
    IS(aclrtReduceAsync(bench.device, bench.device, 0, kSum, ACL_FLOAT, bench.stream, nullptr), 107000);
  };
  EXPECT_TRUE(Finds(RunProgram("", program), {}));
}

template <typename T>
aclrtRandomParaInfo Operand(T value) {
  aclrtRandomParaInfo info{};
  std::memcpy(info.valueOrAddr, &value, sizeof value);
  info.size = sizeof value;
  return info;
}

template <typename T>
std::vector<T> Draw(Bench& bench, aclrtRandomNumFuncType function, aclDataType type, T first, T second) {
  std::vector<T> values(1000);
  aclrtRandomNumTaskInfo info{};
  info.dataType = type;
  info.randomNumFuncParaInfo.funcType = function;
  info.randomNumFuncParaInfo.paramInfo.uniformDisInfo = {Operand(first), Operand(second)};
  info.randomResultAddr = bench.device;
  info.randomCounterAddr = bench.device + kSize - 16;
  info.randomSeed = Operand<uint64_t>(7);
  info.randomNum = Operand<uint64_t>(values.size());
  OK(aclrtRandomNumAsync(&info, bench.stream, nullptr));
  OK(aclrtMemcpyAsync(values.data(), 4000, bench.device, 4000, kDown, bench.stream));
  return values;
}

TEST(RandomNumbers, HaveTheirDistributionsAndFollowTheCounter) {
  const auto program = [] {
    using testing::AllOf, testing::Each, testing::Ge, testing::Le;
    Bench bench;
    const auto integers = [&] { return Draw(bench, ACL_RT_RANDOM_NUM_FUNC_TYPE_UNIFORM_DIS, ACL_INT32, -3, 4); };
    const std::vector<int> first = integers();
    EXPECT_THAT(first, AllOf(Each(AllOf(Ge(-3), Le(3))), testing::Contains(-3), testing::Contains(3)));
    EXPECT_NE(integers(), first);
    bench.Fill(2, bench.stream);
    EXPECT_EQ(integers(), first);

    const auto normal = Draw(bench, ACL_RT_RANDOM_NUM_FUNC_TYPE_NORMAL_DIS, ACL_FLOAT, 3.0F, 2.0F);
    EXPECT_NEAR(std::accumulate(normal.begin(), normal.end(), 0.0) / 1000, 3, 0.3);
    EXPECT_NEAR(std::inner_product(normal.begin(), normal.end(), normal.begin(), 0.0) / 1000, 13, 2);
    EXPECT_THAT(Draw(bench, ACL_RT_RANDOM_NUM_FUNC_TYPE_TRUNCATED_NORMAL_DIS, ACL_FLOAT, 3.0F, 2.0F),
                Each(AllOf(Ge(-1), Le(7))));
    std::bitset<960> mask;
    std::memcpy(static_cast<void*>(&mask),
                Draw(bench, ACL_RT_RANDOM_NUM_FUNC_TYPE_DROPOUT_BITMASK, ACL_FLOAT, 0.25F, 0.0F).data(), sizeof mask);
    EXPECT_NEAR(mask.count(), 720, 60);
  };
  EXPECT_TRUE(Finds(RunProgram("", program), {}));
}

TEST(StateCallbacks, TellOfStreamsAndDevices) {
  const auto program = [] {
    static std::string log;
    const auto on_stream = [](aclrtStream, aclrtStreamState state, void*) { log += " s" + std::to_string(state); };
    const auto on_device = [](int32_t id, aclrtDeviceState state, void*) {
      log += " d" + std::to_string(id) + std::to_string(state);
    };
    OK(aclrtRegStreamStateCallback("log", on_stream, nullptr));
    IS(aclrtRegStreamStateCallback("log", on_stream, nullptr), 107000);
    OK(aclrtRegDeviceStateCallback("log", on_device, nullptr));
    for (int twice = 0; twice < 2; ++twice) OK(aclrtSetDevice(3));
    OK(aclrtDestroyStream(NewStream()));
    for (int twice = 0; twice < 2; ++twice) OK(aclrtResetDevice(3));
    OK(aclrtRegStreamStateCallback("log", nullptr, nullptr));
    OK(aclrtRegDeviceStateCallback("log", nullptr, nullptr));
    const Bench unheard;
    EXPECT_EQ(log, " d30 s1 d31 d31 s1 s2 s2 d32 d33");
  };
  EXPECT_TRUE(Finds(RunProgram("", program), {}));
}

}  // namespace
}  // namespace fakenpu::test
