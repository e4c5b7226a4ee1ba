#include "stubs/adx/arguments.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>

#include "stubs/core/dispatch.h"
#include "stubs/core/services.h"

namespace fakenpu::adx {
namespace {

struct Unreadable {};

bool IsMapped(Word address) {
  unsigned char resident = 0;
  const Word page = address & ~static_cast<Word>(getpagesize() - 1);
  return backend::IsHostAddress(address) && (mincore(FromWord<void*>(page), 1, &resident) == 0 || errno != ENOMEM);
}

std::string_view Checked(const char* text, size_t size, size_t capacity) {
  if (size > capacity || capacity >= size_t{1} << 40 || text[size] != '\0') throw Unreadable();
  return {text, size};
}

// _GLIBCXX_USE_CXX11_ABI=0: the length, the capacity and a count of owners lie before the characters.
struct OldString {
  const char* text;

  operator std::string_view() const {  // NOLINT(google-explicit-constructor): it stands in for a std::string.
    if (!backend::IsHostAddress(ToWord<const char*>(text))) throw Unreadable();
    std::array<size_t, 3> header{};
    std::memcpy(header.data(), text - sizeof header, sizeof header);
    return Checked(text, header[0], header[1]);
  }
};

struct NewString {
  const char* text;
  size_t size;
  std::array<size_t, 2> capacity_or_text;

  operator std::string_view() const {  // NOLINT(google-explicit-constructor): it stands in for a std::string.
    if (!backend::IsHostAddress(ToWord<const char*>(text))) throw Unreadable();
    const bool in_place = static_cast<const void*>(text) == capacity_or_text.data();
    return Checked(text, size, in_place ? sizeof capacity_or_text - 1 : capacity_or_text[0]);
  }
};

template <typename String>
struct DeviceLayout {
  String name;
  void* addr;
  uint64_t length;
};

template <typename String>
struct OperatorLayout {
  bool agingFlag;
  uint32_t taskId;
  uint32_t streamId;
  uint32_t deviceId;
  uint32_t contextId;
  String opType;
  String opName;
  std::vector<Adx::TensorInfoV2> tensorInfos;
  std::vector<DeviceLayout<String>> deviceInfos;
  std::map<String, String> additionalInfo;
};
static_assert(sizeof(OperatorLayout<std::string>) == sizeof(Adx::OperatorInfoV2));
static_assert(sizeof(Adx::OperatorInfo) == sizeof(Adx::OperatorInfoV2));
constexpr size_t kOperatorStringsAt = 24;

template <typename String>
struct ConfigLayout {
  String dumpPath;
  String dumpMode;
  String dumpStatus;
  String dumpData;
  uint64_t dumpSwitch;
  std::vector<String> dumpStatsItem;
};
static_assert(sizeof(ConfigLayout<std::string>) == sizeof(Adx::DumpConfig));

// The symbols that take these structs do not show the layout, but each struct has two strings in a row. The word after
// the first pointer is then either that string's length or the second's pointer, and no address is so small.
std::optional<int> AbiOfTwoStrings(Word address) {
  constexpr Word kLowestAddress = 1 << 16;
  std::array<Word, 2> words{};
  std::memcpy(words.data(), FromWord<const void*>(address), sizeof words);
  if (!IsMapped(words[0])) return std::nullopt;
  if (words[1] < kLowestAddress || std::strlen(FromWord<const char*>(words[0])) == words[1]) return 1;
  return IsMapped(words[1]) ? std::optional(0) : std::nullopt;
}

template <typename String>
std::string CaptureAs(Contents contents, Word address) {
  if (contents == Contents::kText) return wire::Encode(FromWord<const String&>(address));
  if (contents == Contents::kConfig) return wire::Encode(FromWord<const ConfigLayout<String>&>(address));
  return wire::Encode(FromWord<const OperatorLayout<String>&>(address));
}

}  // namespace

Contents ContentsOf(const catalog::Parameter& parameter) {
  if (parameter.type->kind != catalog::Kind::kOpaque || parameter.passing != catalog::Passing::kIn) {
    return Contents::kNone;
  }
  for (const auto& [word, contents] : {std::pair("std::string", Contents::kText),
                                       {"vector<TensorInfo", Contents::kTensors},
                                       {"Adx::OperatorInfo", Contents::kOperator},
                                       {"Adx::DumpConfig", Contents::kConfig}}) {
    if (std::strstr(parameter.spelling, word) != nullptr) return contents;
  }
  return Contents::kNone;
}

std::optional<int> StringAbiOf(const catalog::Function& function, const Word* arguments) {
  for (size_t index = 0; index < function.parameters.size; ++index) {
    const Contents contents = ContentsOf(function.parameters[index]);
    if (contents == Contents::kNone || !backend::IsHostAddress(arguments[index])) continue;
    // Such a function has a symbol for each layout, whose facade adds a word to say which it is.
    if (contents == Contents::kText) return static_cast<int>(arguments[function.parameters.size]);
    if (contents == Contents::kConfig) return AbiOfTwoStrings(arguments[index]);
    if (contents == Contents::kOperator) return AbiOfTwoStrings(arguments[index] + kOperatorStringsAt);
  }
  return std::nullopt;
}

std::optional<std::string> Capture(const catalog::Function& function, const Word* arguments, size_t parameter) {
  const Contents contents = ContentsOf(function.parameters[parameter]);
  const Word address = arguments[parameter];
  if (contents == Contents::kNone || !backend::IsHostAddress(address)) return std::nullopt;
  if (contents == Contents::kTensors) return wire::Encode(FromWord<const std::vector<Adx::TensorInfoV2>&>(address));
  const std::optional<int> abi = StringAbiOf(function, arguments);
  if (!abi) return std::nullopt;
  try {
    return *abi == 0 ? CaptureAs<OldString>(contents, address) : CaptureAs<NewString>(contents, address);
  } catch (const Unreadable&) {
    return std::nullopt;
  }
}

std::string CaptureArgument(size_t parameter) {
  Call& call = *CurrentThread().call;
  if (std::optional<std::string> bytes = Capture(call.function, call.arguments, parameter)) return std::move(*bytes);
  FailCall(call, fmt::format("{} cannot read {}: its strings fit neither std::string ABI of libstdc++ "
                             "(_GLIBCXX_USE_CXX11_ABI=0 or 1); check the caller's headers and C++ library",
                             call.function.name, call.function.parameters[parameter].name));
  throw Refusal{Adx::ADUMP_FAILED, "an argument cannot be read"};
}

}  // namespace fakenpu::adx
