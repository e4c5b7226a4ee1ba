// The statuses with which we end a process.
#pragma once

namespace fakenpu {

inline constexpr int kVerdictFailed = 123;
inline constexpr int kBadUsage = 125;

}  // namespace fakenpu
