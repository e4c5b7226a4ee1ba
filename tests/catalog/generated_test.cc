// What is generated from the real catalogue: the tables, and the way from a facade to a model.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "stubs/catalog/api.h"
#include "stubs/catalog/function_id.h"
#include "stubs/catalog/handlers.h"
#include "stubs/catalog/model.h"

// Stands in for the core.
fakenpu::Word fakenpu_call(uint32_t function, const fakenpu::Word* arguments) {
  const fakenpu::Handler handler = fakenpu::catalog::BuiltInHandler(function);
  return handler == nullptr ? function : handler(arguments);
}

namespace fakenpu::model {

aclError aclrtDeviceCanAccessPeer(int32_t* canAccessPeer, int32_t deviceId, int32_t peerDeviceId) {
  *canAccessPeer = deviceId - peerDeviceId;
  return -5;
}

float aclFloat16ToFloat(aclFloat16 value) { return static_cast<float>(value) / 4; }

int32_t AdumpSetDumpConfig(const Adx::DumpConfigInfo configInfo) {
  return static_cast<int32_t>(configInfo.dumpConfigSize);
}

bool AdumpIsDumpEnable(Adx::DumpType dumpType, uint64_t& dumpSwitch) {
  dumpSwitch = static_cast<uint64_t>(dumpType);
  return true;
}

}  // namespace fakenpu::model

namespace fakenpu::catalog {

// Adx::AdumpDumpTensor, as code built with _GLIBCXX_USE_CXX11_ABI=0 names it.
int32_t DumpTensorWithOldStrings(const void*, const void*, const void*, void*) __asm__(
    "_ZN3Adx15AdumpDumpTensorERKSsS1_RKSt6vectorINS_10TensorInfoESaIS3_EEPv");

namespace {

const Function& Get(FunctionId id) { return BuiltInApi().functions[static_cast<size_t>(id)]; }

template <typename Named>
const Named* Find(Span<Named> all, const std::string& name) {
  const Named* found = std::find_if(all.begin(), all.end(), [&](const Named& one) { return one.name == name; });
  return found == all.end() ? nullptr : found;
}

bool HasCode(const Convention& convention, int64_t value) {
  return std::any_of(convention.codes.begin(), convention.codes.end(),
                     [&](const Constant& code) { return code.value == value; });
}

void CheckFields(const Type& type) {
  for (const Field& field : type.fields) {
    EXPECT_LE(field.offset + field.type->size, type.size) << field.name;
    CheckFields(*field.type);
  }
}

TEST(Facade, CarriesArgumentsAndResultsToTheModel) {
  int32_t difference = 0;
  EXPECT_EQ(aclrtDeviceCanAccessPeer(&difference, -2, 7), -5);
  EXPECT_EQ(difference, -9);
  EXPECT_EQ(aclFloat16ToFloat(10), 2.5F);
  EXPECT_EQ(Adx::AdumpSetDumpConfig({nullptr, nullptr, 33}), 33);
  uint64_t dump_switch = 0;
  EXPECT_TRUE(Adx::AdumpIsDumpEnable(Adx::DumpType::OP_OVERFLOW, dump_switch));
  EXPECT_EQ(dump_switch, 4);
}

TEST(Facade, PassesTheFunctionsId) {
  EXPECT_STREQ(BuiltInApi().functions[aclrtFree(nullptr)].name, "aclrtFree");
  EXPECT_STREQ(BuiltInApi().functions[Adx::AdumpDumpTensor("", "", {}, nullptr)].name, "AdumpDumpTensor");
  EXPECT_STREQ(BuiltInApi().functions[DumpTensorWithOldStrings("", "", "", nullptr)].name, "AdumpDumpTensor");
}

TEST(Handlers, ExistOnlyForTheModelsThatAreLinked) {
  std::vector<FunctionId> modelled;
  for (uint32_t id = 0; id <= kFunctionCount; ++id) {
    if (BuiltInHandler(id) != nullptr) modelled.push_back(static_cast<FunctionId>(id));
  }
  EXPECT_EQ(modelled, std::vector({FunctionId::AdumpIsDumpEnable_2, FunctionId::AdumpSetDumpConfig,
                                   FunctionId::aclFloat16ToFloat, FunctionId::aclrtDeviceCanAccessPeer}));
}

TEST(Tables, AreSortedByName) {
  const Api& api = BuiltInApi();
  const auto by_name = [](const auto& a, const auto& b) { return std::strcmp(a.name, b.name) < 0; };
  EXPECT_EQ(api.functions.size, kFunctionCount);
  EXPECT_TRUE(std::is_sorted(api.functions.begin(), api.functions.end(), by_name));
  EXPECT_TRUE(std::is_sorted(api.constants.begin(), api.constants.end(), by_name));
}

TEST(Tables, EveryParameterCanBeReadSafely) {
  for (const Function& function : BuiltInApi().functions) {
    for (const Parameter& parameter : function.parameters) {
      SCOPED_TRACE(std::string(function.name) + "." + parameter.name);
      const bool buffer = parameter.type->kind == Kind::kCharacters;
      EXPECT_EQ(parameter.capacity >= 0, buffer);
      EXPECT_EQ(parameter.type->size == 0, buffer);
      EXPECT_TRUE(parameter.passing != Passing::kValue || parameter.type->size <= sizeof(Word));
      CheckFields(*parameter.type);
    }
  }
}

TEST(Tables, ErrorsAreRealFailures) {
  for (const Function& function : BuiltInApi().functions) {
    SCOPED_TRACE(function.name);
    for (const int64_t error : function.errors) {
      ASSERT_NE(function.convention, nullptr);
      const Convention& convention = *function.convention;
      EXPECT_NE(error, convention.success);
      EXPECT_EQ(std::count(convention.harmless.begin(), convention.harmless.end(), error), 0);
      EXPECT_TRUE(error == -1 || HasCode(convention, error));
    }
  }
}

TEST(Tables, DescribeFamiliarFunctions) {
  const Function& allocate = Get(FunctionId::aclrtMalloc);
  EXPECT_STREQ(allocate.library, "libacl_rt.so");
  EXPECT_STREQ(allocate.header, "acl/acl_rt.h");
  EXPECT_STREQ(allocate.convention->codes[0].name, "ACL_SUCCESS");
  EXPECT_EQ(allocate.convention->unsupported, 207000);
  EXPECT_EQ(allocate.errors[0], 207001);
  EXPECT_EQ(allocate.parameters[0].passing, Passing::kOut);
  EXPECT_NE(Find(allocate.parameters[2].type->enumerators, "ACL_MEM_MALLOC_HUGE_FIRST"), nullptr);

  const Parameter& info = Get(FunctionId::rtQueryDevPid).parameters[0];
  EXPECT_EQ(info.passing, Passing::kInOut);
  EXPECT_NE(Find(info.type->fields, "chipId"), nullptr);
  EXPECT_EQ(Get(FunctionId::rtGetSocVersion).parameters[0].capacity, 1);
  EXPECT_EQ(Get(FunctionId::aclrtMemcpyBatch).parameters[0].passing, Passing::kValue);
  EXPECT_EQ(Get(FunctionId::AdumpAddExceptionOperatorInfo).parameters[0].type->kind, Kind::kOpaque);
  EXPECT_EQ(Get(FunctionId::aclGetDataBufferSize).convention, nullptr);
}

TEST(Tables, HoldMacrosEnumeratorsAndConstants) {
  for (const Constant& wanted : {Constant{"RT_MEMORY_L1", RT_MEMORY_L1}, Constant{"ACL_BF16", ACL_BF16},
                                 Constant{"ADUMP_FAILED", Adx::ADUMP_FAILED}}) {
    const Constant* found = Find(BuiltInApi().constants, wanted.name);
    ASSERT_NE(found, nullptr) << wanted.name;
    EXPECT_EQ(found->value, wanted.value);
  }
}

}  // namespace
}  // namespace fakenpu::catalog
