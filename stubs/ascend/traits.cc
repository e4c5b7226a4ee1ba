#include "stubs/ascend/traits.h"

#include <algorithm>
#include <string_view>

#include "stubs/adx/arguments.h"
#include "stubs/ascend/roles.h"
#include "stubs/core/apis.h"

namespace fakenpu {
namespace {

bool IsAlwaysInOrder(std::string_view name) {
  constexpr std::array<std::string_view, 7> kNames{"aclrtGetSocName",     "aclrtGetVersion",   "aclrtGetRunMode",
                                                   "aclrtGetDeviceCount", "aclrtGetLastError", "aclrtPeekAtLastError",
                                                   "aclrtGetDevice"};
  return (name.substr(0, 5) != "aclrt" && name.substr(0, 6) != "aclmdl" && name.substr(0, 2) != "rt") ||
         std::find(kNames.begin(), kNames.end(), name) != kNames.end();
}

bool BypassesRuntime(std::string_view library) {
  constexpr std::array<std::string_view, 5> kLibraries{"libascend_hal.so", "libdcmi.so", "libopapi.so", "libra.so",
                                                       "libtsdclient.so"};
  return std::find(kLibraries.begin(), kLibraries.end(), library) != kLibraries.end();
}

}  // namespace

uint8_t WorkOutTraits(uint32_t function) {
  const catalog::Function& about = Functions()[function];
  uint8_t traits = kKnown;
  if (Releases(about.name)) {
    traits |= kReleases;
  } else if (Waits(about.name)) {
    traits |= kWaits;
  }
  if (IsAlwaysInOrder(about.name)) traits |= kAlwaysInOrder;
  if (IsOfPlugin(function)) return traits;
  if (BypassesRuntime(about.library)) return traits | kBypassesRuntime;
  return adx::IsAdx(about) ? traits : traits | kLeavesError;
}

}  // namespace fakenpu
