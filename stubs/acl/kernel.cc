// Binaries, kernels' arguments, launches and the built-in tasks. ACL's structs are laid out as RT's.
#include <cstring>

#include "stubs/acl/acl.h"
#include "stubs/device/binary.h"

namespace fakenpu::model {
namespace {

// What aclrtCreateBinary gives: where the program keeps an image.
class BinaryImage : public Resource {
 public:
  static constexpr ResourceKind kKind = ResourceKind::kBinaryImage;

  BinaryImage(const void* data, size_t size) : Resource(kKind), data(data), size(size) {}

  const void* const data;
  const size_t size;
};

uint32_t Narrow(size_t size) {
  Require(size <= UINT32_MAX, "the size is too large");
  return size;
}

rtKernelLaunchCfg_t* AsRt(aclrtLaunchKernelCfg* config) { return reinterpret_cast<rtKernelLaunchCfg_t*>(config); }

const rtLoadBinaryConfig_t* AsRt(const aclrtBinaryLoadOptions* options) {
  return reinterpret_cast<const rtLoadBinaryConfig_t*>(options);
}

template <typename Rt, size_t kCount>
Rt RtTypeOf(aclDataType type, const std::pair<aclDataType, Rt> (&table)[kCount]) {
  const auto* found = std::find_if(table, table + kCount, [&](const auto& row) { return row.first == type; });
  RequireValid(found != table + kCount, "the data type is not supported");
  return found->second;
}

}  // namespace

aclrtBinary aclrtCreateBinary(const void* data, size_t dataLen) {
  if (data == nullptr) return nullptr;
  Machine& machine = TheMachine();
  return machine.registry.Make<BinaryImage>(machine.holdings, data, dataLen).handle();
}

aclError aclrtDestroyBinary(aclrtBinary binary) {
  RequireGiven(binary);
  Release(Get<BinaryImage>(binary));
  return ACL_SUCCESS;
}

aclError aclrtBinaryLoad(aclrtBinary binary, aclrtBinHandle* binHandle) {
  RequireGiven(binary, binHandle);
  const auto& image = Get<BinaryImage>(binary);
  return model::rtBinaryLoadWithoutTilingKey(image.data, image.size, binHandle);
}

aclError aclrtBinaryLoadFromFile(const char* binPath, aclrtBinaryLoadOptions* options, aclrtBinHandle* binHandle) {
  RequireGiven(binPath, binHandle);
  return model::rtsBinaryLoadFromFile(binPath, AsRt(options), binHandle);
}

aclError aclrtBinaryLoadFromData(const void* data, size_t length, const aclrtBinaryLoadOptions* options,
                                 aclrtBinHandle* binHandle) {
  RequireGiven(data, binHandle);
  return model::rtsBinaryLoadFromData(data, length, AsRt(options), binHandle);
}

aclError aclrtBinaryUnLoad(aclrtBinHandle binHandle) {
  RequireGiven(binHandle);
  return model::rtBinaryUnLoad(binHandle);
}

aclError aclrtBinaryGetFunction(aclrtBinHandle binHandle, const char* kernelName, aclrtFuncHandle* funcHandle) {
  RequireGiven(binHandle, kernelName, funcHandle);
  return model::rtsFuncGetByName(binHandle, kernelName, funcHandle);
}

aclError aclrtBinaryGetFunctionByEntry(aclrtBinHandle binHandle, uint64_t funcEntry, aclrtFuncHandle* funcHandle) {
  RequireGiven(binHandle, funcHandle);
  return model::rtsFuncGetByEntry(binHandle, funcEntry, funcHandle);
}

aclError aclrtRegisterCpuFunc(aclrtBinHandle handle, const char* funcName, const char* kernelName,
                              aclrtFuncHandle* funcHandle) {
  RequireGiven(handle, funcName, kernelName, funcHandle);
  return model::rtsRegisterCpuFunc(handle, funcName, kernelName, funcHandle);
}

aclError aclrtGetFunctionName(aclrtFuncHandle funcHandle, uint32_t maxLen, char* name) {
  RequireGiven(name);
  return model::rtsFuncGetName(funcHandle, maxLen, name);
}

aclError aclrtFunctionGetBinary(aclrtFuncHandle funcHandle, aclrtBinHandle* binHandle) {
  RequireGiven(funcHandle, binHandle);
  *binHandle = Get<Kernel>(funcHandle).binary.lock()->handle();
  return ACL_SUCCESS;
}

aclError aclrtKernelArgsInit(aclrtFuncHandle funcHandle, aclrtArgsHandle* argsHandle) {
  RequireGiven(funcHandle, argsHandle);
  return model::rtsKernelArgsInit(funcHandle, argsHandle);
}

aclError aclrtKernelArgsInitByUserMem(aclrtFuncHandle funcHandle, aclrtArgsHandle argsHandle, void* userHostMem,
                                      size_t actualArgsSize) {
  RequireGiven(funcHandle, argsHandle, userHostMem);
  RequireValid(actualArgsSize != 0, "the size is 0");
  return model::rtsKernelArgsInitByUserMem(funcHandle, argsHandle, userHostMem, actualArgsSize);
}

aclError aclrtKernelArgsGetMemSize(aclrtFuncHandle funcHandle, size_t userArgsSize, size_t* actualArgsSize) {
  RequireGiven(funcHandle, actualArgsSize);
  return model::rtsKernelArgsGetMemSize(funcHandle, userArgsSize, actualArgsSize);
}

aclError aclrtKernelArgsGetHandleMemSize(aclrtFuncHandle funcHandle, size_t* memSize) {
  RequireGiven(funcHandle, memSize);
  return model::rtsKernelArgsGetHandleMemSize(funcHandle, memSize);
}

aclError aclrtKernelArgsAppend(aclrtArgsHandle argsHandle, void* param, size_t paramSize,
                               aclrtParamHandle* paramHandle) {
  RequireGiven(argsHandle, param, paramHandle);
  RequireValid(paramSize != 0, "the size is 0");
  return model::rtsKernelArgsAppend(argsHandle, param, paramSize, paramHandle);
}

aclError aclrtKernelArgsAppendPlaceHolder(aclrtArgsHandle argsHandle, aclrtParamHandle* paramHandle) {
  RequireGiven(argsHandle, paramHandle);
  return model::rtsKernelArgsAppendPlaceHolder(argsHandle, paramHandle);
}

aclError aclrtKernelArgsGetPlaceHolderBuffer(aclrtArgsHandle argsHandle, aclrtParamHandle paramHandle, size_t dataSize,
                                             void** bufferAddr) {
  RequireGiven(argsHandle, paramHandle, bufferAddr);
  RequireValid(dataSize != 0, "the size is 0");
  return model::rtsKernelArgsGetPlaceHolderBuffer(argsHandle, paramHandle, dataSize, bufferAddr);
}

aclError aclrtKernelArgsParaUpdate(aclrtArgsHandle argsHandle, aclrtParamHandle paramHandle, void* param,
                                   size_t paramSize) {
  RequireGiven(argsHandle, paramHandle, param);
  RequireValid(paramSize != 0, "the size is 0");
  return model::rtsKernelArgsParaUpdate(argsHandle, paramHandle, param, paramSize);
}

aclError aclrtKernelArgsFinalize(aclrtArgsHandle argsHandle) {
  RequireGiven(argsHandle);
  return model::rtsKernelArgsFinalize(argsHandle);
}

aclError aclrtLaunchKernelV2(aclrtFuncHandle funcHandle, uint32_t numBlocks, const void* argsData, size_t argsSize,
                             aclrtLaunchKernelCfg* cfg, aclrtStream stream) {
  RequireGiven(funcHandle, argsData);
  return model::rtsLaunchKernelWithDevArgs(funcHandle, numBlocks, stream, AsRt(cfg), argsData, Narrow(argsSize),
                                           nullptr);
}
aclError aclrtLaunchKernel(aclrtFuncHandle funcHandle, uint32_t numBlocks, const void* argsData, size_t argsSize,
                           aclrtStream stream) {
  return model::aclrtLaunchKernelV2(funcHandle, numBlocks, argsData, argsSize, nullptr, stream);
}

aclError aclrtLaunchKernelWithConfig(aclrtFuncHandle funcHandle, uint32_t numBlocks, aclrtStream stream,
                                     aclrtLaunchKernelCfg* cfg, aclrtArgsHandle argsHandle, void* reserve) {
  RequireGiven(funcHandle, argsHandle);
  RequireValid(numBlocks != 0, "the number of blocks is 0");
  RequireUnused(reserve);
  return model::rtsLaunchKernelWithConfig(funcHandle, numBlocks, stream, AsRt(cfg), argsHandle, reserve);
}

aclError aclrtLaunchKernelWithHostArgs(aclrtFuncHandle funcHandle, uint32_t numBlocks, aclrtStream stream,
                                       aclrtLaunchKernelCfg* cfg, void* hostArgs, size_t argsSize,
                                       aclrtPlaceHolderInfo* placeHolderArray, size_t placeHolderNum) {
  RequireGiven(funcHandle, hostArgs);
  return model::rtsLaunchKernelWithHostArgs(funcHandle, numBlocks, stream, AsRt(cfg), hostArgs, Narrow(argsSize),
                                            reinterpret_cast<rtPlaceHolderInfo_t*>(placeHolderArray),
                                            Narrow(placeHolderNum));
}

aclError aclrtReduceAsync(void* dst, const void* src, uint64_t count, aclrtReduceKind kind, aclDataType type,
                          aclrtStream stream, void* reserve) {
  static constexpr std::pair<aclDataType, rtDataType_t> kTypes[] = {
      {ACL_FLOAT, RT_DATA_TYPE_FP32},   {ACL_FLOAT16, RT_DATA_TYPE_FP16}, {ACL_BF16, RT_DATA_TYPE_BFP16},
      {ACL_INT4, RT_DATA_TYPE_INT4},    {ACL_INT8, RT_DATA_TYPE_INT8},    {ACL_INT16, RT_DATA_TYPE_INT16},
      {ACL_INT32, RT_DATA_TYPE_INT32},  {ACL_UINT8, RT_DATA_TYPE_UINT8},  {ACL_UINT16, RT_DATA_TYPE_UINT16},
      {ACL_UINT32, RT_DATA_TYPE_UINT32}};
  RequireGiven(dst, src);
  RequireUnused(reserve);
  return model::rtReduceAsync(dst, count, src, count, static_cast<rtRecudeKind_t>(kind), RtTypeOf(type, kTypes),
                              stream);
}

aclError aclrtRandomNumAsync(const aclrtRandomNumTaskInfo* taskInfo, aclrtStream stream, void* reserve) {
  static constexpr std::pair<aclDataType, rtRandomNumDataType> kTypes[] = {
      {ACL_INT32, RT_RANDOM_NUM_DATATYPE_INT32},   {ACL_INT64, RT_RANDOM_NUM_DATATYPE_INT64},
      {ACL_UINT32, RT_RANDOM_NUM_DATATYPE_UINT32}, {ACL_UINT64, RT_RANDOM_NUM_DATATYPE_UINT64},
      {ACL_BF16, RT_RANDOM_NUM_DATATYPE_BF16},     {ACL_FLOAT16, RT_RANDOM_NUM_DATATYPE_FP16},
      {ACL_FLOAT, RT_RANDOM_NUM_DATATYPE_FP32}};
  RequireGiven(taskInfo);
  rtRandomNumTaskInfo_t info;
  static_assert(sizeof info == sizeof *taskInfo);
  std::memcpy(&info, taskInfo, sizeof info);
  info.dataType = RtTypeOf(taskInfo->dataType, kTypes);
  return model::rtsLaunchRandomNumTask(&info, stream, reserve);
}

}  // namespace fakenpu::model
