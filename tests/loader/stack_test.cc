// The driver, and the libraries that are only scripted.
#include <array>

#include "aclnnop/aclnn_shmem_sdma_stars_query.h"
#include "ascend_hal.h"
#include "dcmi_interface_api.h"
#include "hccp.h"
#include "tests/device/peer.h"
#include "tsd/tsd_client.h"

namespace fakenpu::test {
namespace {

constexpr size_t kBlock = 2 << 20;

drv_mem_prop On(uint32_t logic_id) { return {MEM_DEV_SIDE, logic_id, 0, MEM_HUGE_PAGE_TYPE, MEM_HBM_TYPE, 0}; }

drv_mem_handle_t* Create(uint32_t logic_id) {
  const drv_mem_prop prop = On(logic_id);
  drv_mem_handle_t* handle = nullptr;
  OK(halMemCreate(&handle, kBlock, &prop, 0));
  return handle;
}

void* Map(drv_mem_handle_t* handle) {
  void* address = nullptr;
  OK(halMemAddressReserve(&address, kBlock, 0, nullptr, 0));
  OK(halMemMap(address, kBlock, 0, handle, 0));
  return address;
}

void Drop(void* address, drv_mem_handle_t* handle) {
  OK(halMemUnmap(address));
  OK(halMemRelease(handle));
  OK(halMemAddressFree(address));
}

void ShareWithAChild() {
  const Peer child([](Peer& parent) {
    OK(aclrtSetDevice(1));
    auto shared = parent.Receive<MemShareHandle>();
    drv_mem_handle_t* handle = nullptr;
    EXPECT_NE(halMemImportFromShareableHandleV2(MEM_HANDLE_TYPE_FABRIC, &shared, 1, &handle), DRV_ERROR_NONE);
    parent.Send();
    parent.Receive();
    IS(halMemImportFromShareableHandleV2(MEM_HANDLE_TYPE_NONE, &shared, 1, &handle), DRV_ERROR_INVALID_VALUE);
    OK(halMemImportFromShareableHandleV2(MEM_HANDLE_TYPE_FABRIC, &shared, 1, &handle));
    void* address = Map(handle);
    IS(ByteAt(address), 7);
    Drop(address, handle);
  });
  OK(aclrtSetDevice(0));
  drv_mem_handle_t* handle = Create(0);
  void* address = Map(handle);
  OK(aclrtMemset(address, kBlock, 7, kBlock));
  MemShareHandle shared{};
  OK(halMemExportToShareableHandleV2(handle, MEM_HANDLE_TYPE_FABRIC, 0, &shared));
  child.Send(shared);
  child.Receive();
  uint32_t server = 1;
  uint64_t number = 0;
  OK(halMemTransShareableHandle(MEM_HANDLE_TYPE_FABRIC, &shared, &server, &number));
  OK(halMemShareHandleSetAttribute(number, SHR_HANDLE_ATTR_NO_WLIST_IN_SERVER, {SHR_HANDLE_NO_WLIST_ENABLE, {}}));
  child.Send();
  OK(child.Join());
  Drop(address, handle);
}

TEST(DriverMemory, IsTheRuntimesAndCrossesProcesses) { EXPECT_TRUE(Finds(RunProgram("", ShareWithAChild), {})); }

void MakeMistakes() {
  OK(aclrtSetDevice(0));
  drv_mem_prop prop = On(0);
  drv_mem_handle_t* handle = nullptr;
  void* address = nullptr;
  size_t granularity = 0;
  OK(halMemGetAllocationGranularity(&prop, MEM_ALLOC_GRANULARITY_MINIMUM, &granularity));
  IS(granularity, kBlock);
  IS(halMemCreate(&handle, size_t{1} << 40, &prop, 0), DRV_ERROR_OUT_OF_MEMORY);
  IS(halMemCreate(&handle, 0, &prop, 0), DRV_ERROR_INVALID_VALUE);
  IS(halMemCreate(&handle, kBlock, nullptr, 0), DRV_ERROR_INVALID_VALUE);
  IS(halMemAddressReserve(&address, kBlock, 4096, nullptr, 0), DRV_ERROR_INVALID_VALUE);
  IS(halMemAddressReserve(&address, kBlock, 0, nullptr, MEM_RSV_TYPE_REMOTE_MAP), DRV_ERROR_NOT_SUPPORT);
  prop = On(8);
  IS(halMemCreate(&handle, kBlock, &prop, 0), DRV_ERROR_INVALID_DEVICE);
  handle = Create(0);
  OK(halMemRelease(handle));
  IS(halMemRelease(handle), DRV_ERROR_INVALID_VALUE);
  OK(aclrtGetLastError(ACL_RT_THREAD_LEVEL));
}

TEST(DriverMemory, RefusesWithItsOwnCodesAndIsChecked) {
  EXPECT_TRUE(Finds(RunProgram("", MakeMistakes), {"stale-handle"}));
}

void AskAboutDevices() {
  uint32_t number = 0;
  OK(drvGetDevNum(&number));
  IS(number, 3);
  std::array<uint32_t, 3> ids{9, 9, 9};
  OK(drvGetDevIDs(ids.data(), 2));
  EXPECT_THAT(ids, testing::ElementsAre(0, 1, 9));
  OK(drvDeviceGetPhyIdByIndex(2, &number));
  IS(number, 6);
  OK(drvDeviceGetIndexByPhyId(5, &number));
  IS(number, 1);
  IS(drvDeviceGetIndexByPhyId(0, &number), DRV_ERROR_INVALID_VALUE);
  IS(drvDeviceGetBareTgid(), getpid());
  std::array<char, 32> name{};
  OK(halGetSocVersion(0, name.data(), name.size()));
  EXPECT_STREQ(name.data(), "Ascend910B3");

  drv_mem_handle_t* handle = Create(2);
  size_t free = 0;
  size_t total = 0;
  OK(aclrtSetDevice(0));
  OK(aclrtGetMemInfo(ACL_HBM_MEM, &free, &total));
  IS(total - free, kBlock);
  OK(halMemRelease(handle));
  IS(TsdOpen(2, 2), tsd::TSD_DEVICE_DISCONNECTED);

  const drv_mem_prop hidden = On(0);
  IS(halMemCreate(&handle, kBlock, &hidden, 0), DRV_ERROR_NOT_SUPPORT);
}

TEST(Driver, KnowsDevicesByLogicId) {
  EXPECT_TRUE(Finds(RunProgram(R"({"machine": {"devices": 3, "physical_ids": [4, 5, 6], "visible_devices": [2]},
                                   "rules": [{"call": "TsdOpen", "device": 6, "return": "TSD_DEVICE_DISCONNECTED"}]})",
                               AskAboutDevices),
                    {"unmodelled"}));
}

void CallUnscripted() {
  IS(RaInit(nullptr), OTHERS_ENOTSUPP);
  IS(ra_init(nullptr), OTHERS_ENOTSUPP);
  IS(TsdOpen(0, 2), ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
  IS(aclnnShmemSdmaStarsQuery(nullptr, 0, nullptr, nullptr), ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
  IS(dcmiv2_init(), DCMI_ERR_CODE_NOT_SUPPORT);
}

TEST(Stack, IsLoudWhenNotScripted) { EXPECT_TRUE(Finds(RunProgram("", CallUnscripted), Words(5, "unmodelled"))); }

void CallScripted() {
  OK(aclrtSetDevice(0));
  unsigned number = 0;
  ra_get_ifattr attributes{3, 1, false};
  OK(RaGetIfnum(&attributes, &number));
  IS(number, 2);
  void* socket = nullptr;
  IS(ra_socket_init(1, rdev{3, AF_INET, {}}, &socket), SOCK_EAGAIN);
  IS(dcmiv2_init(), DCMI_ERR_CODE_TIME_OUT);
  IS(aclnnShmemSdmaStarsQuery(nullptr, 0, nullptr, nullptr), ACLNN_ERR_RUNTIME_ERROR);
  IS(drvGetDevNum(&number), DRV_ERROR_BUSY);
  OK(aclrtGetLastError(ACL_RT_THREAD_LEVEL));
  EXPECT_EQ(aclGetRecentErrMsg(), nullptr);
}

TEST(Stack, FailsAsScriptedUnknownToTheRuntime) {
  const std::string scenario = R"({
    "returns": {"dcmiv2_init": "DCMI_ERR_CODE_TIME_OUT", "aclnn*Query": 361001, "drvGetDevNum": "DRV_ERROR_BUSY"},
    "rules": [{"call": "RaGetIfnum", "when": {"config.phy_id": 3}, "return": 0, "set": {"num": 2}},
              {"call": "ra_socket_init", "when": {"rdev_info.phy_id": 3}, "return": "SOCK_EAGAIN"}]})";
  EXPECT_TRUE(Finds(RunProgram(scenario, CallScripted), {}));
}

}  // namespace
}  // namespace fakenpu::test
