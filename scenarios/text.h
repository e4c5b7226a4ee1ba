// Numbers, sizes and names as people write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/scenario.h"

namespace fakenpu::scenario {

// Decimal or hex, with an optional sign and size unit: "-1", "0x32899", "1.5GiB".
std::optional<Integer> ParseInteger(std::string_view text);

// A number and its unit: "50ms", "1.5 s".
std::optional<Duration> ParseDuration(std::string_view text);

// "512 B", "1 MiB", "1.5 GiB".
std::string FormatSize(uint64_t bytes);

// In quotes, for a message: what cannot be printed is escaped, and long text is cut short.
std::string Quote(std::string_view text);

// `unknown function "aclrtMaloc"; did you mean "aclrtMalloc"?`, where `what` is "function".
std::string UnknownName(std::string_view what, std::string_view given, const std::vector<std::string_view>& valid);

}  // namespace fakenpu::scenario
