#include "stubs/device/binary.h"

#include <fmt/core.h>

#include <array>

#include "stubs/device/machine.h"

namespace fakenpu::device {
namespace {

struct OwnBinaries {
  std::array<std::shared_ptr<Binary>, 2> by_core{};
};

}  // namespace

Binary& Binary::Load(Machine& machine, std::string_view image) {
  return machine.registry.Make<Binary>(machine.holdings, machine, image);
}

Binary::Binary(Machine& machine, std::string_view image)
    : Resource(kKind), machine_(machine), elf_(image.substr(0, 4) == "\177ELF" ? image : "") {}

bool Binary::MayHold(const std::string& name) const { return elf_.empty() || elf_.find(name) != std::string::npos; }

Kernel& Binary::KernelNamed(const std::string& name) {
  Kernel*& kernel = by_name_[name];
  if (kernel == nullptr) kernel = &machine_.registry.Make<Kernel>(kernels_, Shared<Binary>(), name);
  return *kernel;
}

Kernel& Binary::KernelWithKey(uint64_t key) {
  Kernel*& kernel = by_key_[key];
  if (kernel != nullptr) return *kernel;
  const std::string ending = fmt::format("_{}", key);
  for (const char* core : {"", "_mix_aic", "_mix_aiv"}) {
    const size_t end = elf_.find(ending + core + '\0');
    if (end == std::string::npos) continue;
    const size_t start = elf_.find_last_of(std::string_view(".\0", 2), end) + 1;
    return *(kernel = &KernelNamed(elf_.substr(start, end - start) + ending));
  }
  return *(kernel = &KernelNamed("entry" + ending));
}

void Binary::OnRelease() {
  machine_.registry.ReleaseAll(kernels_, "");
  by_name_.clear();
  by_key_.clear();
  std::string().swap(elf_);
}

std::shared_ptr<Kernel> KernelNamed(Machine& machine, const std::string& name, bool on_cpu) {
  std::shared_ptr<Binary>& binary = machine.parts.Get<OwnBinaries>().by_core[on_cpu ? 1 : 0];
  if (binary == nullptr || !binary->live()) {
    binary = Binary::Load(machine, "").Shared<Binary>();
    binary->runtime_owned = true;
  }
  Kernel& kernel = binary->KernelNamed(name);
  kernel.on_cpu = on_cpu;
  return kernel.Shared<Kernel>();
}

}  // namespace fakenpu::device
