#include <gtest/gtest-spi.h>

#include <array>

#include "fakenpu/testing.h"
#include "tests/adx/old_caller.h"
#include "tests/support/toolkit.h"

namespace fakenpu {
namespace {

using namespace testing;  // NOLINT(google-build-using-namespace): GoogleMock is written in its terms.
using Adx::DumpType;

int Switch(DumpType type, const char* status, const std::string& path = "") {
  Adx::DumpConfig config;
  config.dumpStatus = status;
  config.dumpPath = path;
  return Adx::AdumpSetDumpConfig(type, config);
}

void* Filled(size_t size, int value) {
  void* memory = nullptr;
  aclrtSetDevice(0);
  aclrtMalloc(&memory, size, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(memory, size, value, size);
  return memory;
}

TEST(Strings, OfEitherLayoutAreRead) {
  Npu npu(R"({"rules": [{"call": "AdumpAdd*", "when": {"opInfo.opName": "bad*", "opInfo.taskId": 0}, "return": -1}]})");
  for (const std::string& name : {std::string(), std::string("bad"), std::string(100'000, 'n')}) {
    npu.dump().ClearOpInfos();
    Adx::OperatorInfoV2 info;
    info.opType = info.opName = name;
    EXPECT_EQ(Adx::AdumpAddExceptionOperatorInfoV2(info), name == "bad" ? -1 : 0);
    EXPECT_EQ(AddOperatorWithOldStrings(name.c_str()), name == "bad" ? -1 : 0);
    ASSERT_THAT(npu.dump().GetOpInfos(), AllOf(SizeIs(2), Each(Field(&Adx::OperatorInfoV2::opName, name))));
  }
  const Adx::OperatorInfoV2& old = npu.dump().GetOpInfos()[1];
  void* address = nullptr;
  uint64_t length = 0;
  EXPECT_EQ(AdxGetTilingKey(old), "12");
  EXPECT_TRUE(AdxGetArgsInfo(old, address, length));
  EXPECT_EQ(length, 24U);
  EXPECT_EQ(aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL), 0);
}

TEST(Strings, ThatCannotBeReadAreAnError) {
  const auto pass_garbage = [] {
    const Npu npu;
    std::array<uint64_t, sizeof(Adx::OperatorInfoV2) / 8> garbage{};
    garbage.fill(0x6c754d74614d0c);
    EXPECT_EQ(Adx::AdumpAddExceptionOperatorInfoV2(*reinterpret_cast<Adx::OperatorInfoV2*>(garbage.data())), -1);
  };
  EXPECT_NONFATAL_FAILURE(pass_garbage(), "neither std::string ABI");
  const auto mock_the_other = [] {
    const Npu npu;
    const StrictMock<mock::AdumpAddExceptionOperatorInfo> add;
    AddOperatorWithOldStrings("name");
  };
  EXPECT_NONFATAL_FAILURE(mock_the_other(), "_GLIBCXX_USE_CXX11_ABI=0, but its mock with 1");
}

TEST(Tensors, AreReadFromTheDevice) {
  Npu npu(R"({"expect": {"findings": ["use-after-free", "out-of-bounds"]}})");
  void* memory = Filled(4, 'x');
  EXPECT_EQ(DumpWithOldStrings("/dump", "add_1", memory, 4), 0);
  Adx::AdumpPrintWorkSpace(memory, 2, nullptr, "Add");
  const auto& dumps = npu.dump().GetTensorDumps();
  ASSERT_THAT(dumps, SizeIs(2));
  EXPECT_EQ(dumps[0].opName, "add_1");
  EXPECT_THAT(dumps[0].contents, ElementsAre("xxxx"));
  EXPECT_THAT(dumps[1].contents, ElementsAre("xx"));
  EXPECT_EQ(npu.Calls("AdumpDumpTensor")[0].Arg<std::string>("opName"), "add_1");
  EXPECT_THAT(acldumpGetPath(DATA_DUMP), StartsWith("/dump/2"));
  aclrtFree(memory);
  EXPECT_EQ(DumpWithOldStrings("/dump", "released", memory, 4), -1);
  EXPECT_EQ(DumpWithOldStrings("/dump", "host", &memory, 4), -1);
}

TEST(Settings, FollowTheRealLibrary) {
  Npu npu;
  EXPECT_EQ(Switch(DumpType::OPERATOR, "yes", "/a"), -1);
  EXPECT_EQ(Switch(DumpType::OPERATOR, "on", "/a"), -1) << "it has no mode";
  EXPECT_EQ(Switch(DumpType::OP_OVERFLOW, "ON", "/a"), 0);
  EXPECT_EQ(Adx::AdumpGetDumpSwitch(DumpType::OP_OVERFLOW), 3U);
  Switch(DumpType::AIC_ERR_DETAIL_DUMP, "on", "/b");
  Switch(DumpType::AIC_ERR_DETAIL_DUMP, "off");
  Switch(DumpType::EXCEPTION, "on");
  EXPECT_EQ(Adx::AdumpGetDumpSwitch(DumpType::ARGS_EXCEPTION), 1U);
  EXPECT_FALSE(npu.dump().IsDumpEnable(DumpType::EXCEPTION));
  std::string path;
  EXPECT_TRUE(npu.dump().GetDumpPath(DumpType::AIC_ERR_DETAIL_DUMP, path));
  EXPECT_EQ(path, "/b");
  npu.dump().SetEnableFlag(false);
  EXPECT_EQ(Adx::AdumpGetDumpSwitch(DumpType::ARGS_EXCEPTION), 0U);
  npu.dump().SetFuncRet("SetDumpConfig", -7);
  EXPECT_EQ(Switch(DumpType::EXCEPTION, "on"), -7);
  mock::AdumpSetDumpConfig configure;
  EXPECT_CALL(configure, Call(DumpType::EXCEPTION, Field(&Adx::DumpConfig::dumpPath, "/c"))).WillOnce(Return(-8));
  EXPECT_EQ(Switch(DumpType::EXCEPTION, "on", "/c"), -8);
}

TEST(Settings, RefuseBadText) {
  const Npu npu;
  for (const std::string text :
       {"{", R"({"dump": 1})", R"({"dump": {"dump_mode": "both"}})", R"({"dump": {"dump_path": 1}})",
        R"({"dump": {"dump_path": "/no/such", "dump_op_switch": "on"}})",
        R"({"dump": {"dump_path": "/tmp", "dump_step": "5-2"}})",
        R"({"dump": {"dump_scene": "aic_err_norm_dump", "dump_debug": "on"}})"}) {
    EXPECT_EQ(Adx::AdumpSetDump(text.data(), text.size()), Adx::ADUMP_INPUT_FAILED) << text;
  }
}

TEST(Callbacks, HearOfSwitchingOnAndOff) {
  const Npu npu;
  static std::string heard;
  heard.clear();
  const auto on = [](uint64_t mask, const char*, int32_t) { return heard += "on" + std::to_string(mask), 0; };
  const auto off = [](uint64_t, const char*, int32_t) { return heard += " off", 0; };
  EXPECT_EQ(Adx::AdumpRegisterCallback(45, on, off), 0);
  EXPECT_EQ(npu.dump().GetCallRecord("AdumpRegisterCallback"), 45U);
  const std::string file =
      test::WriteFile(test::FreshPath("acl.json"),
                      R"({"dump": {"dump_path": "/tmp", "dump_op_switch": "on", "dump_level": "kernel"}})");
  EXPECT_EQ(aclmdlInitDump(), ACL_ERROR_UNINITIALIZE);
  aclInit(nullptr);
  EXPECT_EQ(aclmdlSetDump(file.c_str()), ACL_ERROR_DUMP_NOT_RUN);
  EXPECT_EQ(aclmdlInitDump(), 0);
  EXPECT_EQ(aclmdlSetDump(file.c_str()), 0);
  EXPECT_TRUE(Adx::AdumpIsDumpEnable(DumpType::OPERATOR));
  EXPECT_EQ(aclmdlFinalizeDump(), 0);
  EXPECT_FALSE(Adx::AdumpIsDumpEnable(DumpType::OPERATOR));
  EXPECT_EQ(heard, "on2 off");
}

TEST(Rings, WrapAndBelongToTheirMachine) {
  {
    Npu npu;
    uint64_t index = 0;
    EXPECT_EQ(Adx::AdumpGetDFXInfoAddrForStatic(2, index), nullptr);
    Switch(DumpType::ARGS_EXCEPTION, "on");
    auto* unit = static_cast<uint64_t*>(Adx::AdumpGetDFXInfoAddrForStatic(2, index));
    ASSERT_EQ(unit, Adx::g_staticChunk + 2);
    unit[1] = 5;
    EXPECT_EQ(unit[-2], 0xa5a5a5a5'00000002);
    EXPECT_EQ(index, 0xa5a5a5a5'80000000);
    EXPECT_EQ(npu.dump().GetStaticByIndex(index), unit);
    EXPECT_THAT(npu.dump().GetStaticUnits(), ElementsAre(ElementsAre(0, 5)));
    for (int count = 0; count < 34; ++count) Adx::AdumpGetDFXInfoAddrForStatic(4000, index);
    EXPECT_EQ(index, 0xa5a5a5a5'81000000 + (4 + 33 * 4002) % Adx::STATIC_RING_CHUNK_SIZE);
    EXPECT_THAT(npu.dump().GetStaticUnits(), SizeIs(32));
  }
  EXPECT_EQ(Adx::g_staticChunk, nullptr);
}

TEST(Operators, AreNamedWhenTheirTaskFails) {
  for (const char* schedule : {"late", "eager"}) {
    const auto fail = [&] {
      Npu npu(R"({"machine": {"schedule": ")" + std::string(schedule) + R"("}, "checks": {"exception-dump": "error"},
                  "rules": [{"call": "aclrtMemsetAsync", "task": 507015}]})");
      Switch(DumpType::EXCEPTION, "on");
      void* memory = Filled(4, 0);
      aclrtMemsetAsync(memory, 4, 0, 4, nullptr);
      Adx::OperatorInfoV2 info;
      rtGetTaskIdAndStreamID(&info.taskId, &info.streamId);
      info.opName = "layer_7/matmul";
      Adx::AdumpAddExceptionOperatorInfoV2(info);
      aclrtSynchronizeDevice();
      aclrtFree(memory);
    };
    EXPECT_NONFATAL_FAILURE(fail(), "operator layer_7/matmul () failed with 507015");
  }
}

TEST(Operators, AreDeletedUnlessTheyAge) {
  Npu npu;
  Adx::OperatorInfoV2 info;
  Adx::AdumpAddExceptionOperatorInfoV2(info);
  info.agingFlag = false;
  Adx::AdumpAddExceptionOperatorInfoV2(info);
  Adx::AdumpDelExceptionOperatorInfo(0, 0);
  EXPECT_THAT(npu.dump().GetOpInfos(), ElementsAre(Field(&Adx::OperatorInfoV2::agingFlag, true)));
}

TEST(Files, StayBeneathTheirFolder) {
  const Npu npu;
  const std::string folder = test::FreshPath("args");
  EXPECT_EQ(aclopStartDumpArgs(ACL_OP_DUMP_OP_AICORE_ARGS, folder.c_str()), 0);
  EXPECT_EQ(Adx::AdumpSaveToFile("ab", 2, "op/x.json", Adx::SaveType::OVERWRITE), 0);
  EXPECT_EQ(Adx::AdumpSaveToFile("c", 1, "op/x.json", Adx::SaveType::APPEND), 0);
  EXPECT_EQ(Adx::AdumpSaveToFile("c", 1, "../x.json", Adx::SaveType::APPEND), -1);
  EXPECT_EQ(test::ReadFile(folder + "/op/x.json"), "abc");
  std::array<char, 4096> path{};
  aclrtSetDevice(1);
  EXPECT_EQ(acldumpGetExceptionInfoPath(path.data(), path.size()), ACL_ERROR_FAILURE);
  Switch(DumpType::EXCEPTION, "on", folder);
  EXPECT_EQ(acldumpGetExceptionInfoPath(path.data(), path.size()), 0);
  EXPECT_THAT(path.data(), EndsWith("args/extra-info/data-dump/1"));
}

}  // namespace
}  // namespace fakenpu
