#include "stubs/device/kernel_arguments.h"

#include <cstring>

#include "stubs/core/mapping.h"
#include "stubs/device/machine.h"

namespace fakenpu::device {
namespace {

constexpr size_t kOwnBufferSize = 64 << 10;
constexpr size_t kMostParameters = 128;

}  // namespace

void KernelArguments::Restart(const Kernel& kernel, void* buffer, size_t capacity) {
  machine_.registry.ReleaseAll(parameters_, "");
  if (buffer == nullptr) own_buffer_.resize(kOwnBufferSize);
  buffer_ = buffer != nullptr ? static_cast<char*>(buffer) : own_buffer_.data();
  capacity_ = buffer != nullptr ? capacity : own_buffer_.size();
  size_ = 0;
  alignment_ = kernel.on_cpu ? 1 : sizeof(uint64_t);
  has_data_ = finalized_ = ready_ = false;
}

size_t KernelArguments::Claim(size_t size) {
  Require(!finalized_, "the arguments are finalized", Status::kNotSupported);
  const size_t offset = RoundUp(size_, alignment_);
  Require(offset <= capacity_ && size <= capacity_ - offset, "the arguments do not fit their buffer");
  size_ = offset + size;
  return offset;
}

KernelParameter& KernelArguments::Add(size_t size, bool placeholder) {
  Require(!has_data_, "no argument can follow a placeholder's data", Status::kNotSupported);
  Require(finalized_ || parameters_.size() < kMostParameters, "there are too many arguments");
  return machine_.registry.Make<KernelParameter>(parameters_, Claim(size), size, placeholder);
}

KernelParameter& KernelArguments::Append(const void* value, size_t size) {
  KernelParameter& parameter = Add(size, false);
  Update(parameter, value, size);
  return parameter;
}

KernelParameter& KernelArguments::AppendPlaceholder() { return Add(sizeof(void*), true); }

void* KernelArguments::DataFor(KernelParameter& placeholder, size_t size) {
  Require(placeholder.placeholder, "the parameter is not a placeholder");
  placeholder.data_offset = Claim(size);
  has_data_ = true;
  return buffer_ + placeholder.data_offset;
}

void KernelArguments::Update(const KernelParameter& parameter, const void* value, size_t size) {
  Require(!parameter.placeholder, "the parameter is a placeholder");
  Require(size == parameter.size && parameter.offset + size <= size_, "the size is not the parameter's");
  std::memcpy(buffer_ + parameter.offset, HostArguments(machine_, value, size).bytes.data(), size);
  ready_ = false;
}

Arguments KernelArguments::Snapshot() const {
  Require(ready_, "the arguments have not been finalized since they were changed");
  Require(size_ != 0, "there are no arguments");
  Arguments arguments = HostArguments(machine_, buffer_, size_);
  arguments.alignment = alignment_;
  for (const auto& held : parameters_) {
    const auto& parameter = static_cast<const KernelParameter&>(*held);
    if (parameter.placeholder) arguments.placeholders.push_back({parameter.offset, parameter.data_offset});
  }
  return arguments;
}

}  // namespace fakenpu::device
