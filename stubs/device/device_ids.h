// A device has three ids. The program uses its user id; ASCEND_RT_VISIBLE_DEVICES maps that to the logic id, which is
// its place among the devices that the driver shows; a container maps that to the physical id.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "scenarios/scenario.h"

namespace fakenpu::device {

class DeviceIds {
 public:
  // `visible` is the value of ASCEND_RT_VISIBLE_DEVICES, or null.
  DeviceIds(const scenario::Machine& machine, const char* visible);

  // Zero if the list of visible devices is bad.
  uint32_t visible() const { return logic_by_user_.size(); }
  uint32_t present() const { return physical_by_logic_.size(); }

  std::optional<uint32_t> LogicOfUser(int64_t user) const;
  std::optional<uint32_t> UserOfLogic(int64_t logic) const;
  std::optional<uint32_t> PhysicalOfLogic(int64_t logic) const;
  std::optional<uint32_t> LogicOfPhysical(int64_t physical) const;

 private:
  std::vector<uint32_t> logic_by_user_;
  std::vector<uint32_t> physical_by_logic_;
};

}  // namespace fakenpu::device
