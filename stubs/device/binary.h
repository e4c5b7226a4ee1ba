// Device binaries and the kernels in them. Their code is never run; a kernel is only a name for a stand-in.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "stubs/device/resource.h"

namespace fakenpu::device {

class Binary;

class Kernel : public Resource {
 public:
  static constexpr ResourceKind kKind = ResourceKind::kKernel;

  Kernel(std::weak_ptr<Binary> binary, std::string name)
      : Resource(kKind), binary(std::move(binary)), name(std::move(name)) {}

  std::string Describe() const override { return Name() + " (" + name + ")"; }

  const std::weak_ptr<Binary> binary;
  const std::string name;
  bool on_cpu = false;  // The device's own.
};

class Binary : public Resource {
 public:
  static constexpr ResourceKind kKind = ResourceKind::kBinary;

  // Any bytes will do, since a machine without a device compiler has only placeholders.
  static Binary& Load(Machine& machine, std::string_view image);
  Binary(Machine& machine, std::string_view image);

  // False only for a real binary that has no such name in it.
  bool MayHold(const std::string& name) const;

  // The same kernel for the same name.
  Kernel& KernelNamed(const std::string& name);

  // The one whose symbol ends in "_KEY", or else one named "entry_KEY".
  Kernel& KernelWithKey(uint64_t key);

 protected:
  void OnRelease() override;

 private:
  Machine& machine_;
  std::string elf_;  // Empty for a placeholder.
  Holdings kernels_;
  std::map<std::string, Kernel*> by_name_;
  std::map<uint64_t, Kernel*> by_key_;
};

// For a launch that gives only a name: a kernel of a binary of the runtime's own.
std::shared_ptr<Kernel> KernelNamed(Machine& machine, const std::string& name, bool on_cpu = false);

}  // namespace fakenpu::device
