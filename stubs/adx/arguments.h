// Arguments that hold std::string, read whichever of libstdc++'s two layouts the caller was built with.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "fakenpu/internal/dump_wire.h"
#include "stubs/catalog/api.h"
#include "stubs/catalog/word.h"

namespace fakenpu::adx {

// The functions with the dump library's own status codes, which leave the runtime's last error alone.
inline bool IsAdx(const catalog::Function& function) { return std::string_view(function.header, 2) == "ad"; }

enum class Contents : uint8_t { kNone, kText, kTensors, kOperator, kConfig };
Contents ContentsOf(const catalog::Parameter& parameter);

// The caller's _GLIBCXX_USE_CXX11_ABI, if the function takes a std::string and that can be told.
std::optional<int> StringAbiOf(const catalog::Function& function, const Word* arguments);

// A deep copy (see dump_wire.h). Nothing if the parameter has no such contents, or they have no layout that we know.
std::optional<std::string> Capture(const catalog::Function& function, const Word* arguments, size_t parameter);

// The same for the current call, which is refused, and fails the run, if the argument cannot be read.
std::string CaptureArgument(size_t parameter);

template <typename T>
T Argument(size_t parameter) {
  return wire::Decode<T>(CaptureArgument(parameter).data());
}

}  // namespace fakenpu::adx
