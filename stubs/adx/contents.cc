// What traces and rules see of arguments that hold C++ containers.
#include "stubs/adx/arguments.h"
#include "stubs/core/backend.h"
#include "stubs/core/describe.h"

namespace fakenpu::backend {
namespace {

using adx::Contents;
using catalog::Kind;

// `bytes` may be null, for a value with nothing in it.
template <typename Use>
void WithValue(Contents contents, const char* bytes, const Use& use) {
  const auto as = [&](auto value) {
    if (bytes != nullptr) wire::Read(bytes, value);
    use(value);
  };
  if (contents == Contents::kText) as(std::string());
  if (contents == Contents::kTensors) as(std::vector<Adx::TensorInfoV2>());
  if (contents == Contents::kOperator) as(Adx::OperatorInfoV2());
  if (contents == Contents::kConfig) as(Adx::DumpConfig());
}

template <typename T>
void AppendJson(std::string& out, const T& value) {
  const char* separator = "";
  const auto member = [&](std::string_view name, const auto& field) {
    AppendJsonText(out += std::exchange(separator, ", "), name);
    AppendJson(out += ": ", field);
  };
  if constexpr (std::is_same_v<T, bool>) {
    out += value ? "true" : "false";
  } else if constexpr (std::is_pointer_v<T>) {
    std::string name;
    if (!AppendAddressName(name, ToWord<T>(value))) name = "host";
    value == nullptr ? void(out += "null") : AppendJsonText(out, name);
  } else if constexpr (std::is_enum_v<T>) {
    AppendNumber(out, static_cast<int64_t>(ToWord<T>(value)));
  } else if constexpr (std::is_scalar_v<T>) {
    AppendNumber(out, value);
  } else if constexpr (wire::kIsText<T>) {
    AppendJsonText(out, value);
  } else if constexpr (wire::kIsMap<T>) {
    out += '{';
    for (const auto& [key, item] : value) member(key, item);
    out += '}';
  } else if constexpr (wire::kIsRange<T>) {
    out += '[';
    for (const auto& item : value) AppendJson(out += std::exchange(separator, ", "), item);
    out += ']';
  } else {
    out += '{';
    wire::EachField(value, member);
    out += '}';
  }
}

template <typename T>
void AddMembers(std::vector<Member>& members, const char* name, const T& value) {
  if constexpr (std::is_integral_v<T>) {
    static constexpr catalog::Type kType{std::is_same_v<T, bool> ? Kind::kBool : Kind::kUnsigned, sizeof(T), {}, {}};
    members.push_back({name, &kType, value, ""});
  } else if constexpr (wire::kIsText<T>) {
    static constexpr catalog::Type kType{Kind::kText, sizeof(const char*), {}, {}};
    members.push_back({name, &kType, 0, value});
  } else if constexpr (!wire::kIsRange<T>) {
    wire::EachField(value, [&](const char* field, const auto& inner) { AddMembers(members, field, inner); });
  }
}

}  // namespace

bool AppendContents(std::string& out, const catalog::Function& function, const Word* arguments, size_t parameter) {
  const std::optional<std::string> bytes = adx::Capture(function, arguments, parameter);
  if (!bytes) return false;
  WithValue(adx::ContentsOf(function.parameters[parameter]), bytes->data(),
            [&](const auto& value) { AppendJson(out, value); });
  return true;
}

std::vector<Member> MembersOf(const catalog::Function& function, const Word* arguments, size_t parameter) {
  std::vector<Member> members;
  const auto bytes = arguments != nullptr ? adx::Capture(function, arguments, parameter) : std::nullopt;
  if (arguments != nullptr && !bytes) return members;
  WithValue(adx::ContentsOf(function.parameters[parameter]), bytes ? bytes->data() : nullptr,
            [&](const auto& value) { AddMembers(members, "", value); });
  return members;
}

}  // namespace fakenpu::backend
