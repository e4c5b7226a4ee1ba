// What the machine says about itself, and what a program can set.
#include <cmath>

#include "tests/memory/helpers.h"

namespace fakenpu::test {
namespace {

std::string Machine(const std::string& keys) { return R"({"machine": {)" + keys + "}}"; }

Case Chip(const char* name, int cores, int vectors, int64_t l2, int architecture, bool modern) {
  return {name,
          [=] {
            IS(Ask<int64_t>(aclrtGetDeviceInfo, 0, ACL_DEV_ATTR_AICORE_CORE_NUM), cores);
            IS(Ask<int64_t>(rtGetDeviceInfo, 0, RT_MODULE_TYPE_VECTOR_CORE, 3), vectors);
            IS(Ask<int64_t>(aclGetDeviceCapability, 0, ACL_DEVICE_INFO_L2_SIZE), l2 << 20);
            char text[8] = {};
            OK(rtGetSocSpec("version", "NpuArch", text, sizeof text));
            EXPECT_EQ(text, std::to_string(architecture));
            IS(rtGetSocSpec("version", "NpuArch", text, 4), 107000);
            IS(Ask<int32_t>(aclrtCheckArchCompatibility, "Ascend910B1"), architecture == 2201);
            IS(Ask<int32_t>(aclGetCannAttribute, ACL_CANN_ATTR_BF16), modern);
            IS(Ask<aclrtFloatOverflowMode>(aclrtGetDeviceSatMode), modern);
            IS(aclrtSetDeviceSatMode(ACL_RT_OVERFLOW_MODE_INFNAN), modern ? 0 : 207000);
            OK(rtSetSocVersion(name));
            IS(rtSetSocVersion("Ascend910A"), 107000);
          },
          {},
          Machine(R"("soc": ")" + std::string(name) + "\"")};
}

Case Version(const char* name, const std::string& version, int number, const std::string& parts) {
  return {name,
          [=] {
            char package[] = "runtime";
            char text[ACL_PKG_VERSION_MAX_SIZE] = {};
            OK(aclsysGetVersionStr(package, text));
            EXPECT_EQ(text, version);
            IS(Ask<int32_t>(aclsysGetVersionNum, package), number);
            const auto split = Ask<aclCANNPackageVersion>(aclsysGetCANNVersion, ACL_PKG_NAME_CANN);
            EXPECT_EQ(std::string(split.majorVersion) + " " + split.minorVersion + " " + split.releaseVersion + " " +
                          split.patchVersion,
                      parts);
            package[0] = 'x';
            IS(aclsysGetVersionStr(package, text), 100003);
          },
          {},
          Machine(R"("cann_version": ")" + version + "\"")};
}

std::vector<Case> Cases() {
  return {
      Chip("Ascend310P3", 8, 7, 16, 2002, false),
      Chip("Ascend910B4", 20, 40, 96, 2201, true),
      Chip("Ascend950PR_9599", 36, 72, 128, 3510, true),
      Version("Release", "8.5.0", 80500000, "8 5 0 0"),
      Version("Beta", "9.1.0-beta.2", 90099802, "9 1 0 beta2"),
      {"Ids",
       [] {
         int32_t id = 0;
         IS(Ask<int32_t>(aclrtGetLogicDevIdByUserDevId, 1), 2);
         IS(Ask<int32_t>(aclrtGetUserDevIdByLogicDevId, 1), 0);
         IS(Ask<int32_t>(aclrtGetPhyDevIdByUserDevId, 1), 7);
         IS(Ask<int32_t>(aclrtGetPhyDevIdByLogicDevId, 1), 7);
         IS(Ask<int32_t>(aclrtGetLogicDevIdByPhyDevId, 5), 0);
         IS(aclrtGetUserDevIdByPhyDevId(4, &id), 107001);
         IS(aclrtGetUserDevIdByLogicDevId(0, &id), 107001);
         IS(aclrtGetPhyDevIdByLogicDevId(-1, &id), 107000);
         IS(Ask<int32_t>(aclrtDeviceGetBareTgid), getpid());
         EXPECT_NE(std::string(Ask<aclrtUuid>(aclrtDeviceGetUuid, 0).bytes, 16),
                   std::string(Ask<aclrtUuid>(aclrtDeviceGetUuid, 1).bytes, 16));
       },
       {},
       Machine(R"("devices": 3, "physical_ids": [4, 5, 7], "visible_devices": [1, 2])")},
      {"Peers",
       [] {
         int32_t can = 0;
         OK(aclrtSetDevice(0));
         OK(aclrtDeviceCanAccessPeer(&can, 0, 1));
         IS(can, 1);
         IS(aclrtDeviceCanAccessPeer(&can, 0, 0), 100000);
         IS(aclrtDeviceEnablePeerAccess(0, 0), 100000);
         IS(aclrtDeviceEnablePeerAccess(1, 1), 200006);
         IS(aclrtDeviceEnablePeerAccess(16, 0), 107001);
         OK(aclrtDeviceEnablePeerAccess(1, 0));
         IS(Ask<int32_t>(aclrtDevicePeerAccessStatus, 0, 1), 1);
         IS(Ask<int32_t>(aclrtDevicePeerAccessStatus, 1, 0), 0);
         OK(aclrtDeviceDisablePeerAccess(1));
         IS(Ask<int32_t>(aclrtDevicePeerAccessStatus, 0, 1), 0);
         IS(Ask<uint64_t>(aclrtGetDevicesTopo, 0, 1), ACL_RT_DEVS_TOPOLOGY_SIO);
         IS(Ask<uint64_t>(aclrtGetDevicesTopo, 0, 2), ACL_RT_DEVS_TOPOLOGY_HCCS_SW);
       },
       {},
       R"({"extends": ["atlas-a3"]})"},
      {"UnknownFactsAreLoud",
       [] {
         int64_t value = 0;
         IS(aclrtGetDeviceInfo(8, ACL_DEV_ATTR_NPU_ARCH, &value), 107000);
         IS(aclrtGetDeviceInfo(0, ACL_DEV_ATTR_MAINBOARD_ID, &value), 207000);
       },
       {"unmodelled"}},
      {"CoreLimits",
       [] {
         constexpr auto kCube = ACL_RT_DEV_RES_CUBE_CORE;
         IS(aclrtSetDeviceResLimit(0, kCube, 1), 507033);
         const Bench bench;
         IS(aclrtSetDeviceResLimit(0, kCube, 21), 107000);
         OK(aclrtSetDeviceResLimit(0, kCube, 10));
         OK(aclrtSetStreamResLimit(bench.stream, kCube, 15));
         IS(Ask<uint32_t>(aclrtGetStreamResLimit, bench.other, kCube), 10);
         OK(aclrtUseStreamResInCurrentThread(bench.stream));
         IS(Ask<uint32_t>(aclrtGetResInCurrentThread, kCube), 15);
         IS(Ask<uint32_t>(aclrtGetResInCurrentThread, ACL_RT_DEV_RES_VECTOR_CORE), 40);
         OK(aclrtUnuseStreamResInCurrentThread(bench.stream));
         IS(Ask<uint32_t>(aclrtGetResInCurrentThread, kCube), 10);
         OK(aclrtResetDeviceResLimit(0));
         OK(aclrtResetStreamResLimit(bench.stream));
         IS(Ask<uint32_t>(aclrtGetStreamResLimit, bench.stream, kCube), 20);
       }},
      {"Options",
       [] {
         const Bench bench;
         int64_t value = 0;
         IS(aclrtCtxGetSysParamOpt(ACL_OPT_DETERMINISTIC, &value), 107021);
         IS(aclrtSetSysParamOpt(ACL_OPT_DETERMINISTIC, 4), 107000);
         OK(aclrtSetSysParamOpt(ACL_OPT_DETERMINISTIC, 2));
         OK(aclrtCtxSetSysParamOpt(ACL_OPT_DETERMINISTIC, 1));
         IS(Ask<int64_t>(aclrtGetSysParamOpt, ACL_OPT_DETERMINISTIC), 2);
         IS(Ask<int64_t>(aclrtCtxGetSysParamOpt, ACL_OPT_DETERMINISTIC), 1);
         IS(Ask<uint32_t>(aclrtGetOpExecuteTimeout), 1090922);
         IS(Ask<uint64_t>(aclrtSetOpExecuteTimeOutV2, 1), Ask<uint64_t>(aclrtGetOpTimeOutInterval));
         OK(aclrtSetOpExecuteTimeOut(5));
         IS(Ask<uint32_t>(aclrtGetOpExecuteTimeout), 8590);
         for (int attr = ACL_STREAM_ATTR_FAILURE_MODE; attr <= ACL_STREAM_ATTR_PRIORITY; ++attr) {
           aclrtStreamAttrValue one{1};
           IS(Ask<aclrtStreamAttrValue>(aclrtGetStreamAttribute, bench.stream, static_cast<aclrtStreamAttr>(attr))
                  .failureMode,
              0);
           OK(aclrtSetStreamAttribute(bench.stream, static_cast<aclrtStreamAttr>(attr), &one));
           IS(Ask<aclrtStreamAttrValue>(aclrtGetStreamAttribute, bench.stream, static_cast<aclrtStreamAttr>(attr))
                  .failureMode,
              1);
         }
       }},
      {"StreamConfiguration",
       [] {
         OK(aclrtSetDevice(0));
         aclrtStreamConfigHandle* config = aclrtCreateStreamConfigHandle();
         const uint32_t priority = 3;
         IS(aclrtSetStreamConfigOpt(config, ACL_RT_STREAM_PRIORITY, &priority, 1), 100000);
         OK(aclrtSetStreamConfigOpt(config, ACL_RT_STREAM_PRIORITY, &priority, sizeof priority));
         aclrtStream stream = nullptr;
         OK(aclrtCreateStreamV2(&stream, config));
         IS(Ask<uint32_t>(aclrtStreamGetPriority, stream), 3);
         OK(aclrtDestroyStream(stream));
         OK(aclrtDestroyStreamConfigHandle(config));
       }},
      {"OverflowStatus",
       [] {
         const Bench bench;
         const auto status = [&] {
           OK(aclrtGetOverflowStatus(bench.device, 64, bench.stream));
           OK(aclrtSynchronizeStream(bench.stream));
           return ByteAt(bench.device);
         };
         IS(aclrtGetOverflowStatus(bench.device, 8, bench.stream), 107000);
         IS(status(), 0);
         OK(aclrtMemset(Ask<void*>(aclrtCtxGetFloatOverflowAddr), 1, 1, 1));
         IS(status(), 1);
         OK(aclrtResetOverflowStatus(bench.stream));
         IS(status(), 0);
       }},
      {"TaskAbort",
       [] {
         IS(aclrtDeviceTaskAbort(0, 0), 107002);
         const Bench bench;
         bench.Fill(9, bench.stream);
         IS(Ask<aclrtUtilizationInfo>(aclrtGetDeviceUtilizationRate, 0).cubeUtilization, 100);
         OK(aclrtDeviceTaskAbort(0, 0));
         OK(aclrtSynchronizeStream(bench.stream));
         IS(Ask<aclrtUtilizationInfo>(aclrtGetDeviceUtilizationRate, 0).cubeUtilization, 0);
         IS(ByteAt(bench.device), 2);
       },
       {},
       R"({"rules": [{"call": "aclrtMemsetAsync", "task": "hang"}]})"},
      {"BrokenDevice",
       [] {
         OK(aclrtSetDevice(0));
         IS(Ask<aclrtDeviceStatus>(aclrtQueryDeviceStatus, 0), ACL_RT_DEVICE_STATUS_NORMAL);
         IS(Ask<aclrtErrorInfo>(aclrtGetErrorVerbose, 0).errorType, ACL_RT_NO_ERROR);
         IS(aclrtSynchronizeDevice(), 507054);
         IS(Ask<aclrtDeviceStatus>(aclrtQueryDeviceStatus, 0), ACL_RT_DEVICE_STATUS_ABNORMAL);
         IS(Ask<aclrtErrorInfo>(aclrtGetErrorVerbose, 0).errorType, ACL_RT_ERROR_MEMORY);
       },
       {},
       R"({"rules": [{"call": "aclrtSynchronizeDevice", "return": 507054, "sticky": "reset"}]})"},
      {"DataTypes",
       [] {
         IS(aclDataTypeSize(ACL_BF16), 2);
         IS(aclDataTypeSize(ACL_COMPLEX128), 16);
         IS(aclDataTypeSize(ACL_STRING), 0);
         const std::pair<float, int> exact[] = {{0, 0},          {1, 0x3c00},   {-2.5, 0xc100},
                                                {65504, 0x7bff}, {0x1p-24F, 1}, {0x1p-14F, 0x400}};
         for (const auto& [value, half] : exact) {
           IS(aclFloatToFloat16(value), half);
           EXPECT_EQ(aclFloat16ToFloat(half), value);
         }
         const std::pair<float, int> rounded[] = {
             {2049, 0x6800}, {2051, 0x6802}, {0x1p-25F, 0}, {1e30F, 0x7bff}, {-INFINITY, 0xfbff}};
         for (const auto& [value, half] : rounded) IS(aclFloatToFloat16(value), half);
       }},
  };
}

PROGRAMS(Facts, Cases());

TEST(Log, GoesToStdoutOnlyOnRequest) {
  const RunResult run = RunProgram("", [] {
    aclAppLog(ACL_ERROR, "f", "a.cc", 1, "unasked");
    setenv("ASCEND_SLOG_PRINT_TO_STDOUT", "1", 1);
    aclAppLog(ACL_INFO, "f", "a.cc", 2, "unasked");
    aclAppLog(ACL_ERROR, "f", "a.cc", 3, "wanted");
  });
  EXPECT_TRUE(Exits(run, 0, "a.cc:3: \"wanted\""));
  EXPECT_THAT(run.out, testing::Not(testing::HasSubstr("unasked")));
}

}  // namespace
}  // namespace fakenpu::test
