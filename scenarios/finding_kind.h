// The kinds of finding, each declared once: scenarios, the schema and reports all read this table.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace fakenpu {

enum class Severity : uint8_t { kOff, kWarning, kError };

enum class FindingKind : uint8_t {
  kUnmodelled,
  kUseAfterFree,
  kDoubleFree,
  kInvalidFree,
  kOutOfBounds,
  kStaleHandle,
  kHostAccess,
  kCrash,
  kInFlight,
  kRace,
  kDeadlock,
  kLeak,
  kWrongDirection,
  kAfterFinalize,
  kForkAfterInit,
  kRankMismatch,
  kMissingRank,
  kExceptionDump,
  kCount,
};

struct FindingInfo {
  std::string_view name;
  Severity severity;
  std::string_view hint;
};

// In the order of FindingKind.
inline constexpr std::array<FindingInfo, static_cast<size_t>(FindingKind::kCount)> kFindingKinds{{
    {"unmodelled", Severity::kError, ""},
    {"use-after-free", Severity::kError, "release the memory after its last use"},
    {"double-free", Severity::kError, "clear the pointer when it is released, above all on error paths"},
    {"invalid-free", Severity::kError, "pass the pointer that the allocator gave, to that allocator's free function"},
    {"out-of-bounds", Severity::kError, "check the offset and the size against what was allocated"},
    {"stale-handle", Severity::kError, "a handle dies when it is destroyed, and with its context or device"},
    {"host-access", Severity::kError, "copy the data with aclrtMemcpy or, in a stand-in, kernel.Read and Write"},
    {"crash", Severity::kError, "look for a result that was used although its call had failed"},
    {"in-flight", Severity::kError, "wait for the stream, or for an event recorded after the work, first"},
    {"race", Severity::kError, "record an event on one stream and make the other wait for it"},
    {"deadlock", Severity::kError, "queue the record that the wait needs, or wait with a time-out"},
    {"leak", Severity::kWarning, "release it on every path, before the device is reset"},
    {"wrong-direction", Severity::kWarning, "name the direction that the pointers have, or use ACL_MEMCPY_DEFAULT"},
    {"after-finalize", Severity::kWarning, "release resources before aclFinalize; static destructors run after it"},
    {"fork-after-init", Severity::kWarning, "fork before the first runtime call, or exec in the child"},
    {"rank-mismatch", Severity::kError, "every rank must make the same calls, in one order, with matching arguments"},
    {"missing-rank", Severity::kWarning, "look at what the named rank did last"},
    {"exception-dump", Severity::kWarning, ""},
}};

static_assert(!kFindingKinds.back().name.empty(), "a kind has no entry");

constexpr const FindingInfo& InfoOf(FindingKind kind) { return kFindingKinds[static_cast<size_t>(kind)]; }

constexpr std::optional<FindingKind> FindingKindNamed(std::string_view name) {
  for (size_t kind = 0; kind < kFindingKinds.size(); ++kind) {
    if (kFindingKinds[kind].name == name) return static_cast<FindingKind>(kind);
  }
  return std::nullopt;
}

// Indexed by FindingKind.
using Severities = std::array<Severity, kFindingKinds.size()>;

constexpr Severities DefaultSeverities() {
  Severities severities{};
  for (size_t kind = 0; kind < severities.size(); ++kind) severities[kind] = kFindingKinds[kind].severity;
  return severities;
}

}  // namespace fakenpu
