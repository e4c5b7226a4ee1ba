// Loading binaries, and finding kernels in them.
#include "stubs/device/binary.h"

#include <sys/stat.h>

#include <fstream>
#include <sstream>

#include "stubs/rt/kernel.h"

namespace fakenpu::model {
namespace {

// Kernels that a program launches by an address of its own choosing.
struct Stubs {
  std::map<const void*, std::shared_ptr<Kernel>> kernels;
  std::map<std::string, const void*> by_name;
};

Kernel* FindStub(const void* stub) {
  const auto& kernels = TheMachine().parts.Get<Stubs>().kernels;
  const auto found = kernels.find(stub);
  return found != kernels.end() && found->second->live() ? found->second.get() : nullptr;
}

// Returns whether the binary is for the device's CPU.
bool CheckOptions(const rtLoadBinaryConfig_t* config, bool from_file) {
  bool for_cpu = false;
  if (config != nullptr) Need(config->options);
  for (size_t index = 0; config != nullptr && index < config->numOpt; ++index) {
    const auto& [option, value] = config->options[index];
    if (option == RT_LOAD_BINARY_OPT_LAZY_LOAD) {
      Require(value.isLazyLoad <= 1, "lazy loading is 0 or 1");
    } else if (option == RT_LOAD_BINARY_OPT_MAGIC) {
      Require(!from_file, "a file's magic number cannot be given");
      Require(value.magic == RT_DEV_BINARY_MAGIC_ELF || value.magic == RT_DEV_BINARY_MAGIC_ELF_AICUBE ||
                  value.magic == RT_DEV_BINARY_MAGIC_ELF_AIVEC,
              "there is no such magic number");
    } else {
      Require(option == RT_LOAD_BINARY_OPT_CPU_KERNEL_MODE, "there is no such option");
      Require(from_file ? value.cpuKernelMode == 0 || value.cpuKernelMode == 1 : value.cpuKernelMode == 2,
              "the CPU kernel mode is 0 or 1 for a file, and 2 for data");
      for_cpu = true;
    }
  }
  return for_cpu;
}

struct ForCpu {};

rtError_t Load(std::string_view image, bool for_cpu, rtBinHandle* handle) {
  Need(handle);
  Require(!image.empty(), "the binary is empty");
  // A CPU kernel's name is in a description beside its library.
  Binary& binary = Binary::Load(TheMachine(), for_cpu ? "" : image);
  if (for_cpu) binary.parts.Get<ForCpu>();
  *handle = binary.handle();
  return RT_ERROR_NONE;
}

std::string_view Image(const void* data, uint64_t length) {
  Require(data != nullptr, "the data is null");
  return {Resolve(TheMachine(), data, length, false).Bytes(), length};
}

}  // namespace

Kernel& KernelOfStub(const void* stub) {
  Require(stub != nullptr, "the function is null");
  Kernel* kernel = FindStub(stub);
  Require(kernel != nullptr, "the function has not been registered", Status::kInternal);
  return *kernel;
}

rtError_t rtsBinaryLoadFromFile(const char_t* binPath, const rtLoadBinaryConfig_t* optionalCfg, rtBinHandle* handle) {
  Require(binPath != nullptr, "the path is null");
  const bool for_cpu = CheckOptions(optionalCfg, true);
  Need(handle) = nullptr;
  struct stat status {};
  std::ostringstream image;
  if (stat(binPath, &status) != 0 || !S_ISREG(status.st_mode) || !(image << std::ifstream(binPath).rdbuf())) {
    Refuse(Status::kInvalidValue, std::string(binPath) + " cannot be read, or is empty");
  }
  return Load(image.str(), for_cpu, handle);
}

rtError_t rtsBinaryLoadFromData(const void* data, uint64_t length, const rtLoadBinaryConfig_t* optionalCfg,
                                rtBinHandle* handle) {
  return Load(Image(data, length), CheckOptions(optionalCfg, false), handle);
}
rtError_t rtBinaryLoadWithoutTilingKey(const void* data, uint64_t length, rtBinHandle* binHandle) {
  return model::rtsBinaryLoadFromData(data, length, nullptr, binHandle);
}
rtError_t rtBinaryLoad(const rtDevBinary_t* bin, rtBinHandle* binHandle) {
  Need(bin);
  return model::rtBinaryLoadWithoutTilingKey(bin->data, bin->length, binHandle);
}

rtError_t rtDevBinaryRegister(const rtDevBinary_t* bin, void** hdl) {
  Check(model::rtBinaryLoad(bin, hdl));
  Get<Binary>(*hdl).runtime_owned = true;  // Programs register these at start-up, for good.
  return RT_ERROR_NONE;
}
rtError_t rtRegisterAllKernel(const rtDevBinary_t* bin, void** hdl) { return model::rtDevBinaryRegister(bin, hdl); }

rtError_t rtBinaryUnLoad(rtBinHandle binHandle) {
  Release(Get<Binary>(binHandle));
  return RT_ERROR_NONE;
}
rtError_t rtsBinaryUnload(rtBinHandle binHandle) { return model::rtBinaryUnLoad(binHandle); }
rtError_t rtDevBinaryUnRegister(void* hdl) { return model::rtBinaryUnLoad(hdl); }

rtError_t rtsFuncGetByName(rtBinHandle binHandle, const char_t* kernelName, rtFuncHandle* funcHandle) {
  auto& binary = Get<Binary>(binHandle);
  Require(kernelName != nullptr, "the name is null");
  Need(funcHandle) = nullptr;
  Require(*kernelName != '\0' && binary.MayHold(kernelName), "the binary has no kernel of that name");
  Kernel& kernel = binary.KernelNamed(kernelName);
  kernel.on_cpu = binary.parts.Find<ForCpu>() != nullptr;
  *funcHandle = kernel.handle();
  return RT_ERROR_NONE;
}
rtError_t rtBinaryGetFunctionByName(rtBinHandle binHandle, const char* kernelName, rtFuncHandle* funcHandle) {
  return model::rtsFuncGetByName(binHandle, kernelName, funcHandle);
}

rtError_t rtsFuncGetByEntry(rtBinHandle binHandle, uint64_t funcEntry, rtFuncHandle* funcHandle) {
  Need(funcHandle) = Get<Binary>(binHandle).KernelWithKey(funcEntry).handle();
  return RT_ERROR_NONE;
}
rtError_t rtBinaryGetFunction(rtBinHandle binHandle, uint64_t tilingKey, rtFuncHandle* funcHandle) {
  return model::rtsFuncGetByEntry(binHandle, tilingKey, funcHandle);
}

rtError_t rtsRegisterCpuFunc(rtBinHandle binHandle, const char_t* funcName, const char_t* kernelName,
                             rtFuncHandle* funcHandle) {
  Require(funcName != nullptr, "the function's name is null");
  Require(Get<Binary>(binHandle).parts.Find<ForCpu>() != nullptr, "the binary is not for the device's CPU");
  return model::rtsFuncGetByName(binHandle, kernelName, funcHandle);
}

rtError_t rtsFuncGetName(rtFuncHandle funcHandle, uint32_t maxLen, char_t* name) {
  const std::string& own = Get<Kernel>(funcHandle).name;
  Require(name != nullptr && own.size() < maxLen, "there is no room for the name");
  WriteText(own, name, maxLen);
  return RT_ERROR_NONE;
}

rtError_t rtFunctionRegister(void* binHandle, const void* stubFunc, const char_t* stubName, const void* kernelInfoExt,
                             uint32_t /*funcMode*/) {
  auto& binary = Get<Binary>(binHandle);
  Require(stubFunc != nullptr && stubName != nullptr, "the function or its name is null");
  if (FindStub(stubFunc) != nullptr) return ACL_ERROR_RT_KERNEL_DUPLICATE;
  const auto* symbol = static_cast<const char*>(kernelInfoExt);
  auto& stubs = TheMachine().parts.Get<Stubs>();
  stubs.kernels[stubFunc] =
      binary.KernelNamed(symbol != nullptr && *symbol != '\0' ? symbol : stubName).Shared<Kernel>();
  stubs.by_name[stubName] = stubFunc;
  return RT_ERROR_NONE;
}

rtError_t rtGetFunctionByName(const char_t* stubName, void** stubFunc) {
  Require(stubName != nullptr, "the name is null");
  Need(stubFunc) = nullptr;
  const auto& by_name = TheMachine().parts.Get<Stubs>().by_name;
  const auto found = by_name.find(stubName);
  if (found == by_name.end() || FindStub(found->second) == nullptr) return ACL_ERROR_RT_KERNEL_LOOKUP;
  *stubFunc = const_cast<void*>(found->second);
  return RT_ERROR_NONE;
}

rtError_t rtQueryFunctionRegistered(const char_t* stubName) {
  void* stub = nullptr;
  return model::rtGetFunctionByName(stubName, &stub);
}

}  // namespace fakenpu::model
