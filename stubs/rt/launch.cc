// The many ways to launch a kernel. Their settings tune the hardware, and change nothing for a stand-in.
#include "stubs/rt/kernel.h"

namespace fakenpu::model {
namespace {

template <typename Placeholder>
Arguments Described(const void* args, size_t size, bool on_device, const Placeholder* placeholders, size_t count) {
  Require(args != nullptr && size != 0, "there are no arguments");
  if (on_device) return {size, args};
  Arguments arguments = HostArguments(TheMachine(), args, size);
  Require(count <= UINT16_MAX && (count == 0 || placeholders != nullptr), "the placeholders are null, or too many");
  for (size_t index = 0; index < count; ++index) {
    arguments.placeholders.push_back({placeholders[index].addrOffset, placeholders[index].dataOffset});
  }
  return arguments;
}

Arguments Described(const rtArgsEx_t* info) {
  Need(info);
  const bool on_device = info->isNoNeedH2DCopy != 0;
  Arguments arguments =
      Described(info->args, info->argsSize, on_device, info->hostInputInfoPtr, info->hostInputInfoNum);
  if (!on_device && info->hasTiling != 0)
    arguments.placeholders.push_back({info->tilingAddrOffset, info->tilingDataOffset});
  return arguments;
}

rtError_t Submit(Kernel& kernel, uint32_t blocks, Arguments arguments, rtStream_t stream,
                 const rtKernelLaunchCfg_t* config = nullptr) {
  Require(config == nullptr || config->attrs != nullptr, "the attributes are null");
  LaunchKernel(OwnStream(stream), {kernel.Shared<Kernel>(), blocks, std::move(arguments)});
  return RT_ERROR_NONE;
}

// The older calls keep the number in 16 bits.
uint32_t Narrow(uint32_t blocks) {
  Require(blocks <= UINT16_MAX, "there are too many blocks");
  return blocks;
}

Kernel& CpuKernel(const void* name) {
  Require(name != nullptr, "the kernel's name is null");
  return *KernelNamed(TheMachine(), static_cast<const char*>(name), true);
}

}  // namespace

rtError_t rtsLaunchKernelWithConfig(rtFuncHandle funcHandle, uint32_t numBlocks, rtStream_t stm,
                                    rtKernelLaunchCfg_t* cfg, rtArgsHandle argsHandle, void* reserve) {
  Require(reserve == nullptr, "the reserved argument must be null");
  auto& kernel = Get<Kernel>(funcHandle);
  return Submit(kernel, numBlocks, ArgumentsOf(argsHandle).Snapshot(), stm, cfg);
}

rtError_t rtsLaunchKernelWithHostArgs(rtFuncHandle funcHandle, uint32_t numBlocks, rtStream_t stm,
                                      rtKernelLaunchCfg_t* cfg, void* hostArgs, uint32_t argsSize,
                                      rtPlaceHolderInfo_t* placeHolderArray, uint32_t placeHolderNum) {
  auto& kernel = Get<Kernel>(funcHandle);
  return Submit(kernel, numBlocks, Described(hostArgs, argsSize, false, placeHolderArray, placeHolderNum), stm, cfg);
}

rtError_t rtsLaunchKernelWithDevArgs(rtFuncHandle funcHandle, uint32_t numBlocks, rtStream_t stm,
                                     rtKernelLaunchCfg_t* cfg, const void* args, uint32_t argsSize, void* reserve) {
  Require(reserve == nullptr, "the reserved argument must be null");
  auto& kernel = Get<Kernel>(funcHandle);
  return Submit(kernel, numBlocks, Described<rtHostInputInfo_t>(args, argsSize, true, nullptr, 0), stm, cfg);
}

rtError_t rtLaunchKernelByFuncHandleV3(rtFuncHandle funcHandle, uint32_t numBlocks, const rtArgsEx_t* argsInfo,
                                       rtStream_t stm, const rtTaskCfgInfo_t* /*cfgInfo*/) {
  auto& kernel = Get<Kernel>(funcHandle);
  return Submit(kernel, numBlocks, Described(argsInfo), stm);
}

rtError_t rtKernelLaunchWithFlag(const void* stubFunc, uint32_t numBlocks, rtArgsEx_t* argsInfo, rtSmDesc_t* /*smDesc*/,
                                 rtStream_t stm, uint32_t /*flags*/) {
  Arguments arguments = Described(argsInfo);
  return Submit(KernelOfStub(stubFunc), Narrow(numBlocks), std::move(arguments), stm);
}
rtError_t rtKernelLaunch(const void* stubFunc, uint32_t numBlocks, void* args, uint32_t argsSize, rtSmDesc_t* smDesc,
                         rtStream_t stm) {
  rtArgsEx_t info{};
  info.args = args;
  info.argsSize = argsSize;
  return model::rtKernelLaunchWithFlag(stubFunc, numBlocks, &info, smDesc, stm, 0);
}
rtError_t rtKernelLaunchWithFlagV2(const void* stubFunc, uint32_t numBlocks, rtArgsEx_t* argsInfo, rtSmDesc_t* smDesc,
                                   rtStream_t stm, uint32_t flags, const rtTaskCfgInfo_t* /*cfgInfo*/) {
  return model::rtKernelLaunchWithFlag(stubFunc, numBlocks, argsInfo, smDesc, stm, flags);
}
rtError_t rtVectorCoreKernelLaunch(const void* stubFunc, uint32_t numBlocks, rtArgsEx_t* argsInfo, rtSmDesc_t* smDesc,
                                   rtStream_t stm, uint32_t flags, const rtTaskCfgInfo_t* /*cfgInfo*/) {
  return model::rtKernelLaunchWithFlag(stubFunc, numBlocks, argsInfo, smDesc, stm, flags);
}

rtError_t rtKernelLaunchWithHandle(void* hdl, uint64_t tilingKey, uint32_t numBlocks, rtArgsEx_t* argsInfo,
                                   rtSmDesc_t* /*smDesc*/, rtStream_t stm, const void* /*kernelInfo*/) {
  Kernel& kernel = Get<Binary>(hdl).KernelWithKey(tilingKey);
  return Submit(kernel, Narrow(numBlocks), Described(argsInfo), stm);
}
rtError_t rtKernelLaunchWithHandleV2(void* hdl, uint64_t tilingKey, uint32_t numBlocks, rtArgsEx_t* argsInfo,
                                     rtSmDesc_t* smDesc, rtStream_t stm, const rtTaskCfgInfo_t* /*cfgInfo*/) {
  return model::rtKernelLaunchWithHandle(hdl, tilingKey, numBlocks, argsInfo, smDesc, stm, nullptr);
}
rtError_t rtVectorCoreKernelLaunchWithHandle(void* hdl, uint64_t tilingKey, uint32_t numBlocks, rtArgsEx_t* argsInfo,
                                             rtSmDesc_t* smDesc, rtStream_t stm, const rtTaskCfgInfo_t* /*cfgInfo*/) {
  return model::rtKernelLaunchWithHandle(hdl, tilingKey, numBlocks, argsInfo, smDesc, stm, nullptr);
}

rtError_t rtCpuKernelLaunchWithFlag(const void* /*soName*/, const void* kernelName, uint32_t numBlocks,
                                    const rtArgsEx_t* argsInfo, rtSmDesc_t* /*smDesc*/, rtStream_t stm,
                                    uint32_t /*flags*/) {
  return Submit(CpuKernel(kernelName), Narrow(numBlocks), Described(argsInfo), stm);
}
rtError_t rtAicpuKernelLaunchWithFlag(const rtKernelLaunchNames_t* launchNames, uint32_t numBlocks,
                                      const rtArgsEx_t* argsInfo, rtSmDesc_t* smDesc, rtStream_t stm, uint32_t flags) {
  Need(launchNames);
  return model::rtCpuKernelLaunchWithFlag(launchNames->soName, launchNames->kernelName, numBlocks, argsInfo, smDesc,
                                          stm, flags);
}

rtError_t rtAicpuKernelLaunchExWithArgs(uint32_t /*kernelType*/, const char_t* opName, uint32_t numBlocks,
                                        const rtAicpuArgsEx_t* argsInfo, rtSmDesc_t* /*smDesc*/, rtStream_t stm,
                                        uint32_t /*flags*/) {
  const rtAicpuArgsEx_t& info = Need(argsInfo);
  return Submit(CpuKernel(opName), Narrow(numBlocks),
                Described(info.args, info.argsSize, info.isNoNeedH2DCopy, info.hostInputInfoPtr, info.hostInputInfoNum),
                stm);
}

}  // namespace fakenpu::model
