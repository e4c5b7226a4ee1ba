#include "tests/adx/old_caller.h"

#include "adump_api.h"

int AddOperatorWithOldStrings(const char* name) {
  Adx::OperatorInfo info;
  info.opName = name;
  info.deviceInfos = {{"other", nullptr, 1}, {Adx::DEVICE_INFO_NAME_ARGS, nullptr, 24}};
  info.additionalInfo = {{"a", "b"}, {Adx::DUMP_ADDITIONAL_TILING_KEY, "12"}};
  return Adx::AdumpAddExceptionOperatorInfo(info);
}

int DumpWithOldStrings(const char* folder, const char* name, void* tensor, size_t size) {
  const Adx::DumpConfig config{folder, "input", "on", "stats", Adx::OPERATOR_KERNEL_DUMP, {"Max", " Min"}};
  std::vector<Adx::TensorInfo> tensors(2);
  for (Adx::TensorInfo& info : tensors) {
    info.tensorAddr = static_cast<int64_t*>(tensor);
    info.tensorSize = size;
  }
  tensors[1].type = Adx::TensorType::OUTPUT;
  if (const int status = Adx::AdumpSetDumpConfig(Adx::DumpType::OPERATOR, config)) return status;
  return Adx::AdumpDumpTensor("Add", name, tensors, nullptr);
}
