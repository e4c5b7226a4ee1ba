// The program's own lines in the runtime's log. There are no log files; a trace has every such call.
#include <cstdio>
#include <cstdlib>

#include "stubs/acl/acl.h"

namespace fakenpu::model {

void aclAppLog(aclLogLevel logLevel, const char* func, const char* file, uint32_t line, const char* fmt) {
  constexpr const char* kLevels[] = {"DEBUG", "INFO", "WARNING", "ERROR"};
  const auto digit_in = [](const char* variable, int otherwise) {
    const char* value = std::getenv(variable);
    return value != nullptr && std::isdigit(static_cast<unsigned char>(*value)) != 0 ? *value - '0' : otherwise;
  };
  const int level = logLevel;
  if (func == nullptr || file == nullptr || fmt == nullptr || digit_in("ASCEND_SLOG_PRINT_TO_STDOUT", 0) != 1) return;
  if (level < digit_in("ASCEND_GLOBAL_LOG_LEVEL", ACL_ERROR) || level > ACL_ERROR) return;
  // A call's variable arguments do not reach us, so the format stands for the line.
  std::printf("[%s] APP %s:%s:%u: \"%s\"\n", kLevels[level], func, file, line, fmt);
}

}  // namespace fakenpu::model
