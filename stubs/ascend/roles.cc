#include "stubs/ascend/roles.h"

#include <strings.h>

#include <algorithm>
#include <initializer_list>

#include "acl/acl.h"

namespace fakenpu {
namespace {

bool HasAny(std::string_view name, std::initializer_list<std::string_view> words) {
  return std::any_of(words.begin(), words.end(), [&](std::string_view word) {
    for (size_t at = 0; at + word.size() <= name.size(); ++at) {
      if (strncasecmp(name.data() + at, word.data(), word.size()) == 0) return true;
    }
    return false;
  });
}

}  // namespace

bool Releases(std::string_view function) {
  return HasAny(function, {"free", "destroy", "release", "close", "unmap", "unload", "unregister", "finalize",
                           "resetdevice", "devicereset"});
}

bool Waits(std::string_view function) { return HasAny(function, {"synchronize"}); }

int64_t TaskFailureOf(std::string_view function) {
  if (HasAny(function, {"memcpy", "memset", "reduceasync"})) return ACL_ERROR_RT_SYS_DMA;
  return HasAny(function, {"kernel", "execute"}) ? ACL_ERROR_RT_AICORE_EXCEPTION : 0;
}

bool Polls(std::string_view function) { return HasAny(function, {"query", "processreport", "asyncerror"}); }

}  // namespace fakenpu
