// A kernel's arguments as a program assembles them, one at a time.
#pragma once

#include <memory>
#include <vector>

#include "stubs/device/kernel.h"

namespace fakenpu::device {

class KernelParameter : public Resource {
 public:
  static constexpr ResourceKind kKind = ResourceKind::kKernelParameter;

  KernelParameter(size_t offset, size_t size, bool placeholder)
      : Resource(kKind), offset(offset), size(size), placeholder(placeholder) {}

  const size_t offset;
  const size_t size;
  const bool placeholder;
  size_t data_offset = 0;
};

class KernelArguments : public Resource {
 public:
  static constexpr ResourceKind kKind = ResourceKind::kKernelArguments;

  explicit KernelArguments(Machine& machine) : Resource(kKind), machine_(machine) { runtime_owned = true; }

  // Empties it. With a null `buffer` it uses one of its own.
  void Restart(const Kernel& kernel, void* buffer = nullptr, size_t capacity = 0);

  KernelParameter& Append(const void* value, size_t size);
  KernelParameter& AppendPlaceholder();

  // Room for what the placeholder will point to.
  void* DataFor(KernelParameter& placeholder, size_t size);

  void Update(const KernelParameter& parameter, const void* value, size_t size);
  void Finalize() { finalized_ = ready_ = true; }

  // Refuses the call unless it was finalized after the last change.
  Arguments Snapshot() const;

 private:
  size_t Claim(size_t size);
  KernelParameter& Add(size_t size, bool placeholder);

  Machine& machine_;
  Holdings parameters_;
  std::vector<char> own_buffer_;
  char* buffer_ = nullptr;
  size_t capacity_ = 0;
  size_t size_ = 0;
  size_t alignment_ = 0;
  bool has_data_ = false;
  bool finalized_ = false;
  bool ready_ = false;
};

}  // namespace fakenpu::device
