// Assembling a kernel's arguments.
#include "stubs/rt/kernel.h"

namespace fakenpu::model {
namespace {

constexpr size_t kSlot = sizeof(uint64_t);

// A thread has one, which each rtsKernelArgsInit starts anew.
struct ThreadArguments {
  KernelArguments* arguments = nullptr;
};

struct ArgumentsInUserMemory {
  std::map<const void*, KernelArguments*> by_address;
};

KernelArguments& MakeOnce(KernelArguments*& arguments) {
  Machine& machine = TheMachine();
  if (arguments == nullptr) arguments = &machine.registry.Make<KernelArguments>(machine.holdings, machine);
  return *arguments;
}

}  // namespace

KernelArguments& ArgumentsOf(const void* handle) {
  const auto& by_address = TheMachine().parts.Get<ArgumentsInUserMemory>().by_address;
  const auto found = by_address.find(handle);
  return found != by_address.end() ? *found->second : Get<KernelArguments>(handle);
}

rtError_t rtsKernelArgsInit(rtFuncHandle funcHandle, rtArgsHandle* argsHandle) {
  const auto& kernel = Get<Kernel>(funcHandle);
  Need(argsHandle);
  KernelArguments& arguments = MakeOnce(ThisThread().parts.Get<ThreadArguments>().arguments);
  arguments.Restart(kernel);
  *argsHandle = arguments.handle();
  return RT_ERROR_NONE;
}

rtError_t rtsKernelArgsInitByUserMem(rtFuncHandle funcHandle, rtArgsHandle argsHandle, void* userHostMem,
                                     size_t actualArgsSize) {
  const auto& kernel = Get<Kernel>(funcHandle);
  Require(argsHandle != nullptr && actualArgsSize != 0 && backend::IsHostAddress(ToWord<void*>(userHostMem)),
          "the handle and the buffer must be host memory");
  MakeOnce(TheMachine().parts.Get<ArgumentsInUserMemory>().by_address[argsHandle])
      .Restart(kernel, userHostMem, actualArgsSize);
  return RT_ERROR_NONE;
}

rtError_t rtsKernelArgsGetHandleMemSize(rtFuncHandle funcHandle, size_t* memSize) {
  Get<Kernel>(funcHandle);
  Need(memSize) = kSlot;  // Only its address is used.
  return RT_ERROR_NONE;
}

rtError_t rtsKernelArgsGetMemSize(rtFuncHandle funcHandle, size_t userArgsSize, size_t* actualArgsSize) {
  // The real figure counts the kernel's parameters; this one has room to pad as many as there can be.
  constexpr size_t kPadding = (8 + 128) * kSlot;
  Need(actualArgsSize) = userArgsSize + (Get<Kernel>(funcHandle).on_cpu ? 0 : kPadding);
  return RT_ERROR_NONE;
}

rtError_t rtsKernelArgsAppend(rtArgsHandle argsHandle, void* para, size_t paraSize, rtParaHandle* paraHandle) {
  KernelArguments& arguments = ArgumentsOf(argsHandle);
  Require(para != nullptr && paraSize != 0 && paraHandle != nullptr, "a pointer argument is null, or the size 0");
  *paraHandle = arguments.Append(para, paraSize).handle();
  return RT_ERROR_NONE;
}

rtError_t rtsKernelArgsAppendPlaceHolder(rtArgsHandle argsHandle, rtParaHandle* paraHandle) {
  Need(paraHandle);
  *paraHandle = ArgumentsOf(argsHandle).AppendPlaceholder().handle();
  return RT_ERROR_NONE;
}

rtError_t rtsKernelArgsGetPlaceHolderBuffer(rtArgsHandle argsHandle, rtParaHandle paraHandle, size_t dataSize,
                                            void** bufferAddr) {
  Require(dataSize != 0 && bufferAddr != nullptr, "the pointer is null, or the size 0");
  *bufferAddr = ArgumentsOf(argsHandle).DataFor(Get<KernelParameter>(paraHandle), dataSize);
  return RT_ERROR_NONE;
}

rtError_t rtsKernelArgsParaUpdate(rtArgsHandle argsHandle, rtParaHandle paraHandle, void* para, size_t paraSize) {
  ArgumentsOf(argsHandle).Update(Get<KernelParameter>(paraHandle), para, paraSize);
  return RT_ERROR_NONE;
}

rtError_t rtsKernelArgsFinalize(rtArgsHandle argsHandle) {
  KernelArguments& arguments = ArgumentsOf(argsHandle);
  CurrentContext();
  arguments.Finalize();
  return RT_ERROR_NONE;
}

}  // namespace fakenpu::model
