// Virtual, registered, managed and pooled memory: their data, and the mistakes that the checks find in their use.
#include <array>

#include "tests/device/peer.h"
#include "tests/memory/helpers.h"

namespace fakenpu::test {
namespace {

constexpr size_t kTiB = size_t{1} << 40;

// A bench with three reserved pages, of which the first two are mapped, and a pool with one block.
struct Scene : Bench {
  Scene() {
    MapPage(pages);
    MapPage(pages + kPage);
    OK(aclrtMemPoolMallocAsync(&block, kSize, pool, stream));
  }

  void Write(void* to, aclrtStream on) const { OK(aclrtMemsetAsync(to, kSize, 7, kSize, on)); }

  uint8_t* pages = Reserve(3 * kPage);
  aclrtMemPool pool = NewPool();
  void* block = nullptr;
};

// The program with the mistake, and its twin without.
void AddTwins(std::vector<Case>& cases, const std::string& name, const char* finding,
              const std::function<void(Scene&, bool)>& program) {
  for (const bool wrong : {true, false}) {
    cases.push_back({wrong ? name : "No" + name,
                     [=] {
                       Scene scene;
                       program(scene, wrong);
                       OK(aclrtSynchronizeDevice());
                       if (scene.block != nullptr) OK(aclrtFree(scene.block));
                       OK(aclrtMemPoolDestroy(scene.pool));
                       OK(aclrtUnmapMem(scene.pages));
                       OK(aclrtUnmapMem(scene.pages + kPage));
                       OK(aclrtReleaseMemAddress(scene.pages));
                     },
                     wrong ? Words{finding} : Words{}});
  }
}

std::vector<Case> Mistakes() {
  std::vector<Case> cases;
  AddTwins(cases, "Hole", "out-of-bounds", [](Scene& scene, bool wrong) {
    IS(aclrtMemset(scene.pages + 2 * kPage - 1, 2, 0, wrong ? 2 : 1), wrong ? 107000 : 0);
  });
  AddTwins(cases, "MissingAccess", "out-of-bounds", [](Scene& scene, bool wrong) {
    uint8_t* third = scene.pages + 2 * kPage;
    aclrtDrvMemHandle handle = NewPhysical();
    aclrtMemAccessDesc access{ACL_RT_MEM_ACCESS_FLAGS_READWRITE, On().location, {}};
    OK(aclrtMemMapNoAccess(third, kPage, 0, handle, 0));
    if (!wrong) OK(aclrtMemSetAccess(third, kPage, &access, 1));
    IS(Ask<uint64_t>(aclrtMemGetAccess, third, &access.location), wrong ? 0 : 3);
    IS(aclrtMemset(third, 1, 0, 1), wrong ? 107000 : 0);
    OK(aclrtUnmapMem(third));
    OK(aclrtFreePhysical(handle));
  });
  AddTwins(cases, "UnmapInFlight", "in-flight", [](Scene& scene, bool wrong) {
    scene.Write(wrong ? scene.pages + kPage - 1 : scene.pages, scene.stream);
    OK(aclrtUnmapMem(scene.pages + kPage));
    MapPage(scene.pages + kPage);
  });
  AddTwins(cases, "RaceOnMappings", "race", [](Scene& scene, bool wrong) {
    scene.Write(scene.pages + kPage - 1, scene.stream);
    scene.Write(scene.pages + kPage, wrong ? scene.other : scene.stream);
  });
  AddTwins(cases, "SecondUnmap", "invalid-free", [](Scene& scene, bool wrong) {
    MapPage(scene.pages + 2 * kPage);
    OK(aclrtUnmapMem(scene.pages + 2 * kPage));
    if (wrong) IS(aclrtUnmapMem(scene.pages + 2 * kPage), 507899);
  });
  AddTwins(cases, "UseOfReleasedAddresses", "use-after-free", [](Scene& /*scene*/, bool wrong) {
    uint8_t* reserved = Reserve(kPage, 17 * kTiB);
    MapPage(reserved);
    if (!wrong) OK(aclrtMemset(reserved, 1, 0, 1));
    OK(aclrtUnmapMem(reserved));
    OK(aclrtReleaseMemAddress(reserved));
    if (wrong) IS(aclrtMemset(reserved, 1, 0, 1), 107000);
  });
  AddTwins(cases, "LeakedMapping", "leak", [](Scene& /*scene*/, bool wrong) {
    uint8_t* reserved = Reserve(kPage);
    MapPage(reserved);
    if (!wrong) OK(aclrtUnmapMem(reserved));
    OK(aclrtReleaseMemAddress(reserved));
  });
  AddTwins(cases, "LeakedReference", "leak", [](Scene& scene, bool wrong) {
    auto* handle = Ask<aclrtDrvMemHandle>(aclrtMemRetainAllocationHandle, scene.pages);
    EXPECT_EQ(Ask<aclrtDrvMemHandle>(aclrtMemRetainAllocationHandle, scene.pages), handle);
    for (int count = wrong ? 1 : 2; count != 0; --count) OK(aclrtFreePhysical(handle));
  });
  AddTwins(cases, "SecondFreeOfPhysical", "stale-handle", [](Scene& /*scene*/, bool wrong) {
    aclrtDrvMemHandle handle = NewPhysical();
    OK(aclrtFreePhysical(handle));
    if (wrong) IS(aclrtFreePhysical(handle), 107000);
  });
  AddTwins(cases, "UnregisterInFlight", "in-flight", [](Scene& scene, bool wrong) {
    std::vector<uint8_t> buffer(kSize);
    OK(aclrtHostRegisterV2(buffer.data(), kSize, ACL_HOST_REG_PINNED));
    OK(aclrtMemcpyAsync(buffer.data(), kSize, scene.device, kSize, kDown, scene.stream));
    if (!wrong) OK(aclrtSynchronizeStream(scene.stream));
    OK(aclrtHostUnregister(buffer.data()));
    OK(aclrtSynchronizeStream(scene.stream));
    IS(buffer.back(), 2);
  });
  AddTwins(cases, "LeakedRegistration", "leak", [](Scene& /*scene*/, bool wrong) {
    static std::array<char, kSize> buffer;
    OK(aclrtHostRegisterV2(buffer.data(), kSize, ACL_HOST_REG_MAPPED));
    if (!wrong) OK(aclrtHostUnregister(buffer.data()));
  });
  AddTwins(cases, "WriteToReadOnly", "out-of-bounds", [](Scene& scene, bool wrong) {
    void* window =
        Ask<void*>(aclrtHostRegister, scene.host, kSize, wrong ? ACL_HOST_REGISTER_READONLY : ACL_HOST_REGISTER_MAPPED);
    IS(ByteAt(window), 1);
    IS(aclrtMemset(window, 1, 0, 1), wrong ? 107000 : 0);
    OK(aclrtHostUnregister(scene.host));
  });
  AddTwins(cases, "UseAfterUnregister", "use-after-free", [](Scene& scene, bool wrong) {
    void* window = Ask<void*>(aclrtHostRegister, scene.host, kSize, ACL_HOST_REGISTER_MAPPED);
    OK(aclrtHostUnregister(scene.host));
    IS(aclrtMemset(wrong ? window : scene.host, 1, 0, 1), wrong ? 107000 : 0);
  });
  AddTwins(cases, "FreeOnAnotherStream", "in-flight", [](Scene& scene, bool wrong) {
    scene.Write(scene.block, scene.other);
    if (!wrong) OK(aclrtRecordEvent(scene.event, scene.other));
    if (!wrong) OK(aclrtStreamWaitEvent(scene.stream, scene.event));
    OK(aclrtMemPoolFreeAsync(std::exchange(scene.block, nullptr), scene.stream));
  });
  AddTwins(cases, "UseAfterQueuedFree", "use-after-free", [](Scene& scene, bool wrong) {
    scene.Write(scene.block, scene.stream);
    void* block = std::exchange(scene.block, nullptr);
    OK(aclrtMemPoolFreeAsync(block, scene.stream));
    if (wrong) IS(aclrtMemsetAsync(block, 1, 0, 1, scene.stream), 107000);
  });
  AddTwins(cases, "SecondQueuedFree", "double-free", [](Scene& scene, bool wrong) {
    void* plain = std::exchange(scene.device, nullptr);
    OK(aclrtMemPoolFreeAsync(plain, scene.stream));
    if (wrong) IS(aclrtMemPoolFreeAsync(plain, scene.stream), 107000);
  });
  AddTwins(cases, "PoolDestroyedInFlight", "in-flight", [](Scene& scene, bool wrong) {
    scene.Write(scene.block, scene.stream);
    OK(aclrtMemPoolFreeAsync(std::exchange(scene.block, nullptr), scene.stream));
    if (!wrong) OK(aclrtSynchronizeStream(scene.stream));
    OK(aclrtMemPoolDestroy(std::exchange(scene.pool, NewPool())));
  });
  AddTwins(cases, "LeakedBlock", "leak", [](Scene& scene, bool wrong) {
    if (wrong) scene.block = nullptr;
  });
  AddTwins(cases, "StaleDataBuffer", "stale-handle", [](Scene& scene, bool wrong) {
    aclDataBuffer* buffer = aclCreateDataBuffer(scene.host, 1);
    OK(aclUpdateDataBuffer(buffer, scene.device, 2));
    EXPECT_EQ(aclGetDataBufferAddr(buffer), scene.device);
    IS(aclGetDataBufferSizeV2(buffer), 2);
    OK(aclDestroyDataBuffer(buffer));
    EXPECT_EQ(aclGetDataBufferAddr(wrong ? buffer : nullptr), nullptr);
  });
  return cases;
}

// A child imports what its parent has exported, reads it and writes to it.
void ShareWithChild(aclrtMemSharedHandleType type, bool admit_by_pid) {
  const Peer child([&](Peer& parent) {
    OK(aclrtSetDevice(1));
    auto shared = parent.Receive<aclrtMemFabricHandle>();
    aclrtDrvMemHandle handle = nullptr;
    if (admit_by_pid) IS(aclrtMemImportFromShareableHandleV2(&shared, type, 0, &handle), 507899);
    parent.Send(Ask<int32_t>(aclrtDeviceGetBareTgid));
    parent.Receive();
    OK(aclrtMemImportFromShareableHandleV2(&shared, type, 0, &handle));
    EXPECT_EQ(Ask<aclrtDrvMemHandle>(aclrtMemImportFromShareableHandleV2, &shared, type, 0), handle);
    OK(aclrtFreePhysical(handle));
    uint8_t* pages = Reserve(kPage);
    OK(aclrtMapMem(pages, kPage, 0, handle, 0));
    OK(aclrtFreePhysical(handle));
    IS(ByteAt(pages + kPage - 1), 5);
    OK(aclrtMemset(pages, 1, 6, 1));
    OK(aclrtUnmapMem(pages));
    OK(aclrtReleaseMemAddress(pages));
    parent.Send();
    parent.Receive();
    IS(aclrtMemImportFromShareableHandleV2(&shared, type, 0, &handle), 507899);
  });
  OK(aclrtSetDevice(0));
  aclrtDrvMemHandle handle = NewPhysical();
  uint8_t* pages = Reserve(kPage);
  OK(aclrtMapMem(pages, kPage, 0, handle, 0));
  OK(aclrtMemset(pages, kPage, 5, kPage));
  auto shared = Ask<aclrtMemFabricHandle>(aclrtMemExportToShareableHandleV2, handle, admit_by_pid ? 0 : 1, type);
  child.Send(shared);
  uint64_t again = 0;
  IS(aclrtMemExportToShareableHandle(handle, ACL_MEM_HANDLE_TYPE_NONE, 0, &again), 507899);
  auto pid = child.Receive<int32_t>();
  IS(aclrtMemSetPidToShareableHandleV2(&shared, type, &pid, 1), admit_by_pid ? 0 : 207006);
  child.Send();
  child.Receive();
  IS(ByteAt(pages), 6);
  OK(aclrtUnmapMem(pages));
  OK(aclrtFreePhysical(handle));
  OK(aclrtReleaseMemAddress(pages));
  child.Send();
  IS(child.Join(), 0);
}

std::vector<Case> Uses() {
  return {
      {"SharingByPid", [] { ShareWithChild(ACL_MEM_SHARE_HANDLE_TYPE_DEFAULT, true); }},
      {"SharingByFabric",
       [] { ShareWithChild(ACL_MEM_SHARE_HANDLE_TYPE_FABRIC, false); },
       {},
       R"({"extends": ["atlas-a3"]})"},
      {"HugeReservations",
       [] {
         OK(aclrtSetDevice(0));
         for (int round = 0; round < 2; ++round) {
           for (const auto& [size, wanted] : {std::pair(8 * kTiB, 16 * kTiB), {32 * kTiB, 40 * kTiB}}) {
             uint8_t* pages = Reserve(size, wanted);
             IS(reinterpret_cast<uintptr_t>(pages), wanted);
             void* other = nullptr;
             IS(aclrtReserveMemAddressNoUCMemory(&other, kPage, 0, pages + kPage, 1), 207001);
             MapPage(pages + size - kPage);
             OK(aclrtMemset(pages + size - 1, 1, 4, 1));
             IS(ByteAt(pages + size - 1), 4);
             OK(aclrtUnmapMem(pages + size - kPage));
             OK(aclrtReleaseMemAddress(pages));
           }
         }
       }},
      {"HugeReservationAnywhere",
       [] {
         // A sanitizer leaves less room.
         const size_t size = kSanitized ? kTiB / 4 : 32 * kTiB;
         for (int round = 0; round < 5; ++round) OK(aclrtReleaseMemAddress(Reserve(size)));
       }},
      {"AccessGoesByLogicId",
       [] {
         uint8_t* pages = Reserve(kPage);
         MapPage(pages);
         for (const uint32_t id : {1, 2}) {
           aclrtMemLocation device{id, ACL_MEM_LOCATION_TYPE_DEVICE};
           IS(Ask<uint64_t>(aclrtMemGetAccess, pages, &device), id == 1 ? 3 : 0);
         }
         OK(aclrtUnmapMem(pages));
         OK(aclrtReleaseMemAddress(pages));
       },
       {},
       R"({"machine": {"visible_devices": [1, 2]}})"},
      {"MappingsInARow",
       [] {
         const Bench bench;
         const int64_t before = MemoryInUse();
         uint8_t* pages = Reserve(3 * kPage);
         aclrtDrvMemHandle twice = NewPhysical(1);
         MapPage(pages);
         OK(aclrtMapMem(pages + kPage, kPage, 0, twice, 0));
         OK(aclrtMapMem(pages + 2 * kPage, kPage, 0, twice, 0));
         IS(Ask<aclrtPhysicalMemProp>(aclrtMemGetAllocationPropertiesFromHandle, twice).memAttr, ACL_HBM_MEM_HUGE);
         OK(aclrtFreePhysical(twice));
         OK(aclrtMemcpy(pages + kPage - 1, 2, "ab", 2, kUp));
         IS(ByteAt(pages + kPage - 1), 'a');
         IS(ByteAt(pages + 2 * kPage), 'b');
         void* base = nullptr;
         IS(Ask<size_t>(aclrtMemGetAddressRange, pages + kPage + 9, &base), kPage);
         EXPECT_EQ(base, pages + kPage);
         for (const int left : {1, 1, 0}) {
           OK(aclrtUnmapMem(std::exchange(pages, pages + kPage)));
           IS(MemoryInUse() - before, left * kPage);
         }
         OK(aclrtReleaseMemAddress(pages - 3 * kPage));
       }},
      {"BadVirtualArguments",
       [] {
         void* pointer = nullptr;
         aclrtPhysicalMemProp where = On(ACL_MEM_LOCATION_TYPE_DEVICE, ACL_DDR_MEM_HUGE);
         IS(aclrtReserveMemAddress(&pointer, kPage, 0, nullptr, 2), 100000);
         IS(aclrtReserveMemAddress(&pointer, kPage, 64, nullptr, 0), 107000);
         IS(aclrtReserveMemAddress(&pointer, SIZE_MAX, 0, nullptr, 0), 207001);
         IS(aclrtMallocPhysical(&pointer, kPage, &where, 0), 100000);
         where.memAttr = ACL_HBM_MEM_HUGE1G;
         IS(Ask<size_t>(aclrtMemGetAllocationGranularity, &where, ACL_RT_MEM_ALLOC_GRANULARITY_MINIMUM), 1 << 30);
         IS(aclrtMallocPhysical(&pointer, kPage, &where, 1), 100000);
         IS(aclrtMallocPhysical(&pointer, SIZE_MAX, &where, 0), 207001);
         aclrtDrvMemHandle handle = NewPhysical();
         uint8_t* pages = Reserve(1);
         IS(aclrtMapMem(pages, kPage, 0, handle, 1), 100000);
         IS(aclrtMapMem(pages, kPage, 64, handle, 0), 107000);
         IS(aclrtMapMem(pages, 2 * kPage, 0, handle, 0), 507899);
         IS(aclrtMapMem(&where, kPage, 0, handle, 0), 507899);
         OK(aclrtMapMem(pages, kPage, 0, handle, 0));
         IS(aclrtMapMem(pages, kPage, 0, handle, 0), 507899);
         aclrtMemAccessDesc access{ACL_RT_MEM_ACCESS_FLAGS_READ, where.location, {}};
         IS(aclrtMemSetAccess(pages, kPage, &access, 1), 207000);
         aclrtMemFabricHandle fabric{};
         IS(aclrtMemExportToShareableHandleV2(handle, 0, ACL_MEM_SHARE_HANDLE_TYPE_FABRIC, &fabric), 207000);
         OK(aclrtUnmapMem(pages));
         OK(aclrtFreePhysical(handle));
         OK(aclrtReleaseMemAddress(pages));
       }},
      {"MemoryThatTheHostReaches",
       [] {
         const Bench bench;
         uint8_t* mapped = Reserve(kPage);
         MapPage(mapped, On(ACL_MEM_LOCATION_TYPE_HOST));
         void* managed = nullptr;
         OK(aclrtMemAllocManaged(&managed, 1, ACL_RT_MEM_ATTACH_GLOBAL));
         std::array<uint8_t, 2> registered{};
         OK(aclrtHostRegisterV2(registered.data(), 2, ACL_HOST_REG_MAPPED));
         IS(aclrtHostRegisterV2(&registered[1], 1, ACL_HOST_REG_PINNED), 507910);
         IS(aclrtHostUnregister(&registered[1]), 507911);
         void* window = nullptr;
         OK(aclrtHostGetDevicePointer(&registered[1], &window, 0));
         mapped[0] = 9;
         OK(aclrtMemcpyAsync(window, 1, mapped, 1, kUp, bench.stream));
         OK(aclrtMemcpyAsync(managed, 1, window, 1, kDown, bench.stream));
         OK(aclrtSynchronizeStream(bench.stream));
         IS(registered[1], 9);
         IS(*static_cast<uint8_t*>(managed), 9);
         const std::pair<const void*, int> types[] = {{mapped, 0},       {&registered, 0}, {bench.host, 0}, {window, 1},
                                                      {bench.device, 1}, {&window, 2},     {managed, 3}};
         for (const auto& [pointer, type] : types)
           IS(Ask<aclrtPtrAttributes>(aclrtPointerGetAttributes, pointer).location.type, type);
         OK(aclrtHostUnregister(registered.data()));
         OK(aclrtFree(managed));
         OK(aclrtUnmapMem(mapped));
         OK(aclrtReleaseMemAddress(mapped));
       }},
      {"PoolsCount",
       [] {
         const Bench bench;
         const int64_t before = MemoryInUse();
         aclrtMemPool pool = NewPool(3 * kPage);
         const auto amount = [&](aclrtMemPoolAttr attr) { return Ask<uint64_t>(aclrtMemPoolGetAttr, pool, attr); };
         uint64_t keep = kPage;
         OK(aclrtMemPoolSetAttr(pool, ACL_RT_MEM_POOL_ATTR_RELEASE_THRESHOLD, &keep));
         IS(aclrtMemPoolSetAttr(pool, ACL_RT_MEM_POOL_ATTR_USED_MEM_HIGH, &keep), 507000);
         void* block = nullptr;
         OK(aclrtMemPoolMallocAsync(&block, kPage + 1, pool, bench.stream));
         IS(aclrtMemPoolMallocAsync(&block, kPage + 1, pool, bench.stream), 507000);
         IS(MemoryInUse() - before, 2 * kPage);
         OK(aclrtMemPoolFreeAsync(block, bench.stream));
         IS(amount(ACL_RT_MEM_POOL_ATTR_USED_MEM_CURRENT), 0);
         OK(aclrtSynchronizeStream(bench.stream));
         IS(amount(ACL_RT_MEM_POOL_ATTR_USED_MEM_HIGH), 2 * kPage);
         IS(amount(ACL_RT_MEM_POOL_ATTR_RESERVED_MEM_CURRENT), kPage);
         OK(aclrtMemPoolTrimTo(pool, 0));
         IS(MemoryInUse(), before);
         OK(aclrtMemPoolDestroy(pool));
       }},
      {"Allocators",
       [] {
         Bench bench;
         aclrtAllocatorDesc description = aclrtAllocatorCreateDesc();
         OK(aclrtAllocatorSetObjToDesc(description, &bench));
         OK(aclrtAllocatorSetAllocFuncToDesc(description, [](void* self, size_t /*size*/) { return self; }));
         OK(aclrtAllocatorSetFreeFuncToDesc(description, [](void* /*self*/, void* /*block*/) {}));
         IS(aclrtAllocatorRegister(bench.stream, description), 100000);
         OK(aclrtAllocatorSetGetAddrFromBlockFuncToDesc(description, [](void* block) { return block; }));
         OK(aclrtAllocatorRegister(bench.stream, description));
         OK(aclrtAllocatorDestroyDesc(description));
         void* self = nullptr;
         aclrtAllocatorAllocFunc allocate = nullptr;
         OK(aclrtAllocatorGetByStream(bench.stream, &description, &self, &allocate, nullptr, nullptr, nullptr));
         EXPECT_EQ(allocate(self, 1), &bench);
         OK(aclrtAllocatorUnregister(bench.stream));
         IS(aclrtAllocatorGetByStream(bench.stream, &description, nullptr, nullptr, nullptr, nullptr, nullptr), 100000);
       }},
  };
}

PROGRAMS(Mistakes, Mistakes());
PROGRAMS(Uses, Uses());

class HostAccess : public testing::TestWithParam<uintptr_t> {};

TEST_P(HostAccess, ToMappedDeviceMemoryIsFound) {
  const RunResult run = RunProgram("", [] {
    uint8_t* pages = Reserve(kPage, GetParam());
    MapPage(pages);
    *static_cast<volatile uint8_t*>(pages) = 1;
  });
  EXPECT_THAT(run.FindingKinds(), testing::Contains("host-access")) << run;
}

INSTANTIATE_TEST_SUITE_P(AtAnyAddressOrAWantedOne, HostAccess, testing::Values(0, 20 * kTiB));

}  // namespace
}  // namespace fakenpu::test
