#include "stubs/device/device_ids.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <numeric>

namespace fakenpu::device {
namespace {

// The runtime reads as far as it understands, but gives up on a list that does not ascend.
std::vector<uint32_t> ParseVisible(const char* text, uint32_t present) {
  std::vector<uint32_t> ids;
  for (const char* end = text + std::strlen(text); ids.size() < present;) {
    uint32_t id = 0;
    const auto [rest, error] = std::from_chars(text, end, id);
    if (error != std::errc() || id >= present) break;
    if (!ids.empty() && id <= ids.back()) return {};
    ids.push_back(id);
    if (*rest != ',') break;
    text = rest + 1;
  }
  return ids;
}

std::vector<uint32_t> OrAll(std::vector<uint32_t> ids, uint32_t count) {
  if (!ids.empty()) return ids;
  ids.resize(count);
  std::iota(ids.begin(), ids.end(), 0);
  return ids;
}

std::optional<uint32_t> ValueAt(const std::vector<uint32_t>& ids, int64_t index) {
  return static_cast<uint64_t>(index) < ids.size() ? std::optional(ids[index]) : std::nullopt;
}

std::optional<uint32_t> IndexOf(const std::vector<uint32_t>& ids, int64_t value) {
  const auto found = std::find(ids.begin(), ids.end(), value);
  return found != ids.end() ? std::optional<uint32_t>(found - ids.begin()) : std::nullopt;
}

}  // namespace

DeviceIds::DeviceIds(const scenario::Machine& machine, const char* visible)
    : logic_by_user_(visible != nullptr ? ParseVisible(visible, machine.devices)
                                        : OrAll(machine.visible_devices, machine.devices)),
      physical_by_logic_(OrAll(machine.physical_ids, machine.devices)) {}

std::optional<uint32_t> DeviceIds::LogicOfUser(int64_t user) const { return ValueAt(logic_by_user_, user); }
std::optional<uint32_t> DeviceIds::UserOfLogic(int64_t logic) const { return IndexOf(logic_by_user_, logic); }
std::optional<uint32_t> DeviceIds::PhysicalOfLogic(int64_t logic) const { return ValueAt(physical_by_logic_, logic); }
std::optional<uint32_t> DeviceIds::LogicOfPhysical(int64_t physical) const {
  return IndexOf(physical_by_logic_, physical);
}

}  // namespace fakenpu::device
