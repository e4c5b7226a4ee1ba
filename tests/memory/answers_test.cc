// The runtime's answers about init, devices, contexts, allocation, copies, fills and errors.
#include <thread>

#include "tests/memory/helpers.h"

namespace fakenpu::test {

TEST_P(Programs, RunAsOnHardware) {
  EXPECT_TRUE(Finds(RunProgram(GetParam().scenario, GetParam().program), GetParam().findings));
}

namespace {

constexpr auto kFirst = ACL_MEM_MALLOC_HUGE_FIRST;
constexpr auto kThread = ACL_RT_THREAD_LEVEL;

int InitWith(const std::string& config) { return aclInit(WriteFile(FreshPath("acl.json"), config).c_str()); }

Case Visible(const char* name, const char* list, int count) {
  return {name, [=] {
            setenv("ASCEND_RT_VISIBLE_DEVICES", list, 1);
            uint32_t found = 0;
            IS(aclrtGetDeviceCount(&found), count != 0 ? 0 : 207004);
            IS(found, count);
            IS(aclrtSetDevice(count), 107001);
          }};
}

std::vector<Case> Cases() {
  return {
      {"InitCounts",
       [] {
         uint64_t left = 9;
         IS(aclFinalizeReference(&left), 100037);
         OK(aclInit(""));
         IS(aclInit("/no/such/file"), 100002);
         IS(aclInit(nullptr), 100002);
         OK(aclFinalizeReference(&left));
         IS(left, 2);
         OK(aclFinalize());
         IS(aclFinalize(), 100037);
         IS(InitWith("{}"), 100000);
         OK(aclInit(nullptr));
         OK(aclFinalizeReference(nullptr));
       }},
      {"BadConfigurations",
       [] {
         OK(aclFinalize());
         IS(aclInit("/no/such/file"), 100003);
         IS(InitWith("{"), 100006);
         IS(InitWith(R"({"err_msg_mode": "2"})"), 100000);
         OK(aclInit(nullptr));
       }},
      {"DefaultDevice",
       [] {
         OK(InitWith(R"({"defaultDevice": {"default_device": "3"}})"));
         IS(Ask<int32_t>(aclrtGetDevice), 3);
         OK(aclrtFree(OnDevice(1)));
       }},
      {"InitCallbacks",
       [] {
         std::string seen;
         const auto on_init = [](const char* text, size_t size, void* data) {
           static_cast<std::string*>(data)->append(text, size).append(aclrtGetSocName());
           return 0;
         };
         const auto refuse = [](void* /*data*/) { return 7; };
         OK(aclInitCallbackRegister(ACL_REG_TYPE_ACL_MODEL, on_init, &seen));
         IS(aclInitCallbackRegister(ACL_REG_TYPE_ACL_MODEL, on_init, &seen), 500000);
         OK(InitWith("{}"));
         OK(aclInitCallbackRegister(ACL_REG_TYPE_OTHER, on_init, &seen));
         EXPECT_EQ(seen, "{}Ascend910B3{}Ascend910B3");
         OK(aclInitCallbackUnRegister(ACL_REG_TYPE_OTHER, on_init));
         IS(aclInitCallbackUnRegister(ACL_REG_TYPE_OTHER, on_init), 500000);
         OK(aclFinalizeCallbackRegister(ACL_REG_TYPE_OTHER, refuse, nullptr));
         IS(aclFinalize(), 7);
         OK(aclFinalizeCallbackUnRegister(ACL_REG_TYPE_OTHER, refuse));
         OK(aclFinalize());
       }},
      {"DevicesCount",
       [] {
         int32_t id = -5;
         IS(aclrtSetDevice(-1), 107001);
         IS(aclrtSetDevice(8), 107001);
         IS(aclrtResetDevice(8), 107001);
         IS(aclrtResetDevice(1), 507007);
         IS(aclrtResetDeviceForce(1), 507007);
         OK(aclrtSetDevice(1));
         std::thread([&, context = Ask<aclrtContext>(aclrtGetCurrentContext)] {
           IS(aclrtGetDevice(&id), 107002);
           IS(id, -5);
           OK(aclrtSetDevice(1));
           EXPECT_EQ(Ask<aclrtContext>(aclrtGetCurrentContext), context);
         }).join();
         std::thread([] { OK(aclrtResetDevice(1)); }).join();
         IS(Ask<int32_t>(aclrtGetDevice), 1);
         OK(aclrtSetDevice(1));
         OK(aclrtResetDeviceForce(1));
         IS(aclrtGetDevice(&id), 107002);
       }},
      Visible("VisibleTwo", "2,5", 2),
      Visible("VisibleDescending", "1,0", 0),
      Visible("VisibleTwice", "0,0", 0),
      Visible("VisibleEmpty", "", 0),
      Visible("VisibleNegative", "-1", 0),
      Visible("VisibleLaterOutOfRange", "0,99,1", 1),
      Visible("VisibleTwoCommas", "0,1,,2", 2),
      Visible("VisibleBeyondAll", "0,1,2,3,4,5,6,7,0", 8),
      {"Contexts",
       [] {
         aclrtContext context = nullptr;
         IS(aclrtCreateContext(&context, 8), 107001);
         OK(aclrtSetDevice(0));
         IS(aclrtDestroyContext(Ask<aclrtContext>(aclrtGetCurrentContext)), 107002);
         OK(aclrtCreateContext(&context, 2));
         std::thread([&] {
           OK(aclrtSetCurrentContext(context));
           IS(Ask<int32_t>(aclrtGetDevice), 2);
         }).join();
         OK(aclrtDestroyContext(context));
         aclrtContext none = nullptr;
         IS(aclrtGetCurrentContext(&none), 107002);
         IS(aclrtDestroyContext(context), 107002);
         IS(aclrtSetCurrentContext(context), 107000);
       },
       {"stale-handle", "stale-handle"}},
      {"NullArguments",
       [] {
         void* pointer = nullptr;
         size_t size = 0;
         char byte = 0;
         for (const int status : {aclrtGetDevice(nullptr),
                                  aclrtGetDeviceCount(nullptr),
                                  aclrtGetRunMode(nullptr),
                                  aclrtCreateContext(nullptr, 0),
                                  aclrtDestroyContext(nullptr),
                                  aclrtSetCurrentContext(nullptr),
                                  aclrtGetCurrentContext(nullptr),
                                  aclrtCtxGetCurrentDefaultStream(nullptr),
                                  aclrtMalloc(nullptr, 1, kFirst),
                                  aclrtMalloc(&pointer, 0, kFirst),
                                  aclrtMalloc(&pointer, SIZE_MAX - 8, kFirst),
                                  aclrtFree(nullptr),
                                  aclrtMallocHost(nullptr, 1),
                                  aclrtMallocHost(&pointer, 0),
                                  aclrtFreeHost(nullptr),
                                  aclrtGetMemInfo(ACL_HBM_MEM, &size, nullptr),
                                  aclrtMemcpy(nullptr, 1, &byte, 1, kUp),
                                  aclrtMemcpyAsync(&byte, 1, nullptr, 1, kUp, nullptr),
                                  aclrtMemcpy2d(nullptr, 1, &byte, 1, 1, 1, kUp),
                                  aclrtMemset(nullptr, 1, 0, 1),
                                  aclrtMemsetAsync(nullptr, 1, 0, 1, nullptr),
                                  aclrtMemFlush(nullptr, 1),
                                  aclrtMemInvalidate(&byte, 0),
                                  aclrtReserveMemAddress(nullptr, 1, 0, nullptr, 0),
                                  aclrtUnmapMem(nullptr),
                                  aclrtFreePhysical(nullptr),
                                  aclrtHostUnregister(nullptr),
                                  aclrtMemPoolDestroy(nullptr),
                                  aclDestroyDataBuffer(nullptr),
                                  aclrtAllocatorDestroyDesc(nullptr)}) {
           IS(status, 100000);
         }
         IS(aclrtPeekAtLastError(kThread), 0);
         for (const int status :
              {rtMalloc(nullptr, 1, 0, 0), rtFree(nullptr), rtMallocHost(&pointer, 0, 0), rtGetSocVersion(nullptr, 9),
               rtMemcpy(nullptr, 1, &byte, 1, RT_MEMCPY_HOST_TO_HOST), rtMemcpy(&size, 1, &byte, 1, RT_MEMCPY_RESERVED),
               aclrtDeviceCanAccessPeer(nullptr, 0, 1)}) {
           IS(status, 107000);
         }
         IS(rtGetSocVersion(&byte, 1), 507000);
       }},
      {"NoContext",
       [] {
         void* pointer = nullptr;
         size_t one = 0;
         size_t other = 0;
         for (const int status :
              {aclrtMalloc(&pointer, 1, kFirst), aclrtMallocHost(&pointer, 1),
               aclrtGetMemInfo(ACL_HBM_MEM, &one, &other), aclrtMemcpy(&one, 1, &other, 1, ACL_MEMCPY_HOST_TO_HOST),
               aclrtMemcpyAsync(&one, 1, &other, 1, kUp, nullptr), aclrtMemset(&one, 1, 0, 1), aclrtSynchronizeDevice(),
               aclrtDeviceEnablePeerAccess(1, 0), aclrtHostRegisterV2(&one, 1, ACL_HOST_REG_PINNED)}) {
           IS(status, 107002);
         }
         OK(aclrtMemcpy(nullptr, 0, nullptr, 0, kUp));
         OK(aclrtMemcpyAsync(nullptr, 0, nullptr, 0, kUp, nullptr));
         OK(aclrtMemset(nullptr, 0, 0, 0));
         OK(aclrtMemcpy2d(nullptr, 0, nullptr, 0, 1, 0, kUp));
         OK(aclrtMemcpy(&one, 1, &one, 1, kUp));
         IS(Ask<aclrtRunMode>(aclrtGetRunMode), ACL_HOST);
       }},
      {"LastError",
       [] {
         EXPECT_EQ(aclGetRecentErrMsg(), nullptr);
         IS(aclrtSetDevice(9), 107001);
         OK(aclrtSetDevice(0));
         std::thread([] { EXPECT_EQ(aclGetRecentErrMsg(), nullptr); }).join();
         EXPECT_THAT(aclGetRecentErrMsg(), testing::HasSubstr("no device 9"));
         EXPECT_EQ(aclGetRecentErrMsg(), nullptr);
         IS(aclrtPeekAtLastError(kThread), 107001);
         IS(aclrtGetLastError(kThread), 107001);
         IS(aclrtGetLastError(kThread), 0);
         IS(aclrtGetLastError(static_cast<aclrtLastErrLevel>(1)), 100000);
       }},
      {"AllocationSizes",
       [] {
         OK(aclrtSetDevice(0));
         void* pointer = nullptr;
         const auto takes = [&](int status) {
           OK(status);
           IS(reinterpret_cast<uintptr_t>(pointer) % 512, 0);
           const int64_t used = MemoryInUse();
           std::thread([&] { OK(aclrtFree(pointer)); }).join();
           return used;
         };
         IS(takes(aclrtMalloc(&pointer, 33, kFirst)), 96);
         IS(takes(aclrtMalloc(&pointer, 33, ACL_MEM_MALLOC_HUGE1G_ONLY)), 64);
         IS(takes(aclrtMallocAlign32(&pointer, 33, kFirst)), 64);
         IS(takes(aclrtMallocForTaskScheduler(&pointer, 33, kFirst, nullptr)), 64);
         IS(takes(rtMalloc(&pointer, 33, 0, 0)), 64);
         IS(takes(aclrtMemAllocManaged(&pointer, 33, ACL_RT_MEM_ATTACH_GLOBAL)), kPage);
         IS(rtMalloc(&pointer, 0, 0, 0), 107000);
         IS(aclrtMalloc(&pointer, size_t{65} << 30, kFirst), 207001);
         IS(aclrtMallocHost(&pointer, size_t{1} << 50), 207001);
         size_t size = 0;
         IS(aclrtGetMemInfo(static_cast<aclrtMemAttr>(30), &size, &size), 107016);
       }},
      {"BadFrees",
       [] {
         Bench bench;
         uint8_t* reserved = Reserve(kPage);
         IS(aclrtFree(bench.device + 64), 107000);
         IS(aclrtFree(&bench), 107000);
         IS(aclrtFree(reserved), 107000);
         IS(aclrtFreeHost(bench.device), 107000);
         IS(aclrtReleaseMemAddress(bench.device), 107000);
         OK(aclrtFree(std::exchange(bench.host, nullptr)));
         OK(aclrtReleaseMemAddress(reserved));
       },
       Words(6, "invalid-free")},
      {"Copies",
       [] {
         const Bench bench;
         uint8_t pageable[2] = {5, 6};
         IS(aclrtMemcpy(bench.device, 1, bench.host, 2, kUp), 107000);
         IS(aclrtMemcpy(bench.device, 1, bench.host, 1, ACL_MEMCPY_INNER_DEVICE_TO_DEVICE), 100000);
         IS(aclrtMemcpyAsync(pageable, 1, bench.host, 1, ACL_MEMCPY_HOST_TO_HOST, bench.stream), 207000);
         bench.Fill(3, bench.stream);
         OK(aclrtMemcpyAsyncWithCondition(pageable, 1, bench.device, 1, kDown, bench.stream));
         IS(pageable[0], 3);
         OK(rtMemcpyAsyncWithCfg(bench.host, 1, bench.device, 1, RT_MEMCPY_DEVICE_TO_HOST, nullptr, 0));
         OK(aclrtSynchronizeDevice());
         IS(bench.host[0], 3);
         OK(rtsMemcpy(bench.device, 1, bench.device + 1, 1, RT_MEMCPY_KIND_INNER_DEVICE_TO_DEVICE, nullptr));
         IS(rtsMemcpy(bench.device, 1, bench.device + 1, 1, RT_MEMCPY_KIND_INTER_DEVICE_TO_DEVICE, nullptr), 107000);
         aclrtContext context = nullptr;
         OK(aclrtCreateContext(&context, 0));
         IS(aclrtMemcpyAsync(bench.device, 1, bench.host, 1, kUp, bench.stream), 107003);
         IS(aclrtMemsetAsync(bench.device, 1, 0, 1, bench.stream), 107003);
         OK(aclrtMemcpyAsync(bench.device, 2, pageable, 2, kUp, bench.stream));
         IS(ByteAt(bench.device + 1), 6);
         OK(aclrtDestroyContext(context));
         OK(aclrtSetDevice(0));
       }},
      {"WrongKinds",
       [] {
         const Bench bench;
         uint8_t pageable = 0;
         OK(aclrtMemcpy(&pageable, 1, bench.device, 1, kUp));
         IS(pageable, 2);
         OK(aclrtMemcpyAsync(bench.device, 1, bench.host, 1, kDown, bench.stream));
         IS(aclrtMemcpyAsync(bench.device, 1, &pageable, 1, kDown, bench.stream), 107000);
         IS(aclrtMemcpyAsync(&pageable, 1, bench.device, 1, kUp, bench.stream), 107000);
         IS(aclrtMemcpyAsync(bench.host, 1, bench.device, 1, ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE, bench.stream), 107000);
         OK(aclrtSynchronizeStream(bench.stream));
         IS(ByteAt(bench.device), 1);
       },
       Words(5, "wrong-direction")},
      {"TwoDimensions",
       [] {
         const Bench bench;
         IS(aclrtMemcpy2d(bench.device, 1, bench.host, 2, 2, 2, kUp), 100000);
         IS(aclrtMemcpy2d(bench.host, 2, bench.host + 8, 2, 2, 2, ACL_MEMCPY_HOST_TO_HOST), 100000);
         IS(aclrtMemcpy2d(bench.device, 2, bench.device + 8, 2, 2, 2, kAcross), 207000);
         IS(aclrtMemcpy2d(bench.device, 2, bench.device + 8, 2, 2, 2, ACL_MEMCPY_DEFAULT), 107000);
         IS(aclrtMemcpy2d(bench.device, 2, bench.host, 2, 2, 5242881, kUp), 107000);
         OK(aclrtMemcpy2d(bench.device, 3, bench.host, 2, 2, 2, kUp));
         uint8_t rows[6] = {};
         OK(aclrtMemcpy2dAsync(rows, 3, bench.device, 3, 3, 2, kDown, bench.stream));
         EXPECT_THAT(rows, testing::ElementsAre(1, 1, 2, 1, 1, 2));
       }},
      {"CopyThroughAddresses",
       [] {
         const Bench bench;
         auto** table = reinterpret_cast<void**>(OnDevice(0));
         const void* addresses[] = {bench.device, bench.device + 100};
         OK(aclrtMemset(bench.device + 105, 1, 9, 1));
         OK(aclrtMemcpy(table, kSize, addresses, sizeof addresses, kUp));
         OK(aclrtMemcpyAsyncWithOffset(table, 1, 7, const_cast<const void**>(table + 1), 1, 5,
                                       ACL_MEMCPY_INNER_DEVICE_TO_DEVICE, bench.stream));
         OK(aclrtSynchronizeStream(bench.stream));
         IS(ByteAt(bench.device + 7), 9);
         OK(aclrtFree(table));
       }},
      {"Fills",
       [] {
         const Bench bench;
         uint32_t pageable = 0;
         IS(aclrtMemset(bench.device, 1, 0, 2), 107000);
         IS(aclrtMemsetAsync(bench.device, 1, 0, 2, bench.stream), 107000);
         OK(aclrtMemset(&pageable, 4, 0x1234, 4));
         IS(pageable, 0x34343434);
         IS(aclrtMemsetD32(&pageable, 4, 0, 1), 100000);
         IS(aclrtMemsetD32(bench.device + 1, 4, 0, 1), 100000);
         IS(aclrtMemsetD32(bench.device, 4, 0, SIZE_MAX / 4 + 1), 100000);
         OK(aclrtMemsetD32(bench.host, 4, 0x0a0b0c0d, 1));
         OK(aclrtMemsetD32Async(bench.device, 8, 0x0a0b0c0d, 2, bench.stream));
         OK(aclrtSynchronizeStream(bench.stream));
         EXPECT_THAT((std::vector<int>{bench.host[0], ByteAt(bench.device + 7), ByteAt(bench.device + 8)}),
                     testing::ElementsAre(0x0d, 0x0a, 2));
       }},
      {"Batches",
       [] {
         const Bench bench;
         uint8_t pageable = 7;
         void* targets[] = {bench.device, bench.host};
         void* sources[] = {&pageable, bench.device + 1};
         size_t sizes[] = {1, 1};
         size_t starts[] = {0, 1};
         const aclrtMemLocation host{0, ACL_MEM_LOCATION_TYPE_HOST};
         const aclrtMemLocation device{0, ACL_MEM_LOCATION_TYPE_DEVICE};
         aclrtMemcpyBatchAttr attributes[] = {{device, host, {}}, {host, device, {}}};
         size_t failed = 0;
         IS(aclrtMemcpyBatch(targets, sizes, sources, sizes, 2, attributes, starts, 1, &failed), 107000);
         IS(failed, 1);
         IS(aclrtMemcpyBatchV2(targets, sizes, sources, sizes, 2, attributes, starts + 1, 1), 107000);
         IS(aclrtMemcpyBatchV2(targets, sizes, sources, sizes, 0, attributes, starts, 1), 100000);
         IS(ByteAt(bench.device), 2);
         OK(aclrtMemcpyBatchAsync(targets, sizes, sources, sizes, 2, attributes, starts, 2, &failed, bench.stream));
         EXPECT_EQ(failed, SIZE_MAX);
         IS(ByteAt(bench.device), 7);
         OK(aclrtSynchronizeStream(bench.stream));
         IS(bench.host[0], 2);
         pageable = 8;
         OK(aclrtMemcpyBatchV2(targets, sizes, sources, sizes, 2, attributes, starts, 2));
         IS(ByteAt(bench.device), 8);

         // With one set of attributes, the second copy is bad. Only the asynchronous call makes the first.
         pageable = 9;
         IS(aclrtMemcpyBatchV2(targets, sizes, sources, sizes, 2, attributes, starts, 1), 107000);
         IS(ByteAt(bench.device), 8);
         IS(aclrtMemcpyBatchAsync(targets, sizes, sources, sizes, 2, attributes, starts, 1, &failed, bench.stream),
            107000);
         IS(failed, 1);
         IS(ByteAt(bench.device), 9);

         // No one copy is blamed for a missing context, a synchronous batch's length, or an empty copy in it.
         std::thread([&] {
           IS(aclrtMemcpyBatchAsync(targets, sizes, sources, sizes, 2, attributes, starts, 1, &failed, nullptr),
              107002);
         }).join();
         EXPECT_EQ(failed, SIZE_MAX);
         std::vector<void*> same(4097, bench.device);
         std::vector<size_t> ones(4097, 1);
         IS(aclrtMemcpyBatch(same.data(), ones.data(), same.data(), ones.data(), 4097, attributes, starts, 1, &failed),
            107000);
         EXPECT_EQ(failed, SIZE_MAX);
         sizes[1] = 0;
         IS(aclrtMemcpyBatch(targets, sizes, sources, sizes, 2, attributes, starts, 2, &failed), 107000);
         EXPECT_EQ(failed, SIZE_MAX);
       }},
  };
}

PROGRAMS(Answers, Cases());

}  // namespace
}  // namespace fakenpu::test
