#include "stubs/core/operand.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <mutex>
#include <set>

#include "scenarios/text.h"
#include "stubs/core/apis.h"
#include "stubs/core/backend.h"
#include "stubs/core/stack.h"

namespace fakenpu {
namespace {

using catalog::Kind;
using catalog::Passing;
using scenario::Error;
using scenario::Integer;

template <typename T>
const T& FindNamed(catalog::Span<T> entries, std::string_view name, const std::string& what,
                   const scenario::Place& place) {
  std::vector<std::string_view> names;
  for (const T& entry : entries) {
    if (entry.name == name) return entry;
    names.emplace_back(entry.name);
  }
  throw Error(place, scenario::UnknownName(what, name, names));
}

Integer Lowest(const catalog::Type& type) {
  return type.kind == Kind::kSigned ? -(Integer{1} << (type.size * 8 - 1)) : 0;
}

Integer Highest(const catalog::Type& type) {
  return type.kind == Kind::kBool ? 1 : Lowest(type) + (Integer{1} << (type.size * 8)) - 1;
}

// `suggestions` are the constants that suit the place best.
int64_t ValueNamed(const std::string& name, catalog::Span<catalog::Constant> suggestions,
                   const scenario::Place& place) {
  const std::vector<int64_t> values = ConstantValues(name);
  if (values.size() == 1) return values[0];
  std::vector<std::string_view> names;
  for (const catalog::Constant& constant : suggestions) {
    if (constant.name == name) return constant.value;
    names.emplace_back(constant.name);
  }
  if (!values.empty()) throw Error(place, fmt::format("libraries give {} different values; write the number", name));
  throw Error(place, scenario::UnknownName("code or constant", name, names.empty() ? ConstantNames() : names));
}

Integer NumberOf(const scenario::Value& value, const catalog::Type& type,
                 catalog::Span<catalog::Constant> suggestions) {
  std::optional<Integer> number;
  if (const auto* integer = std::get_if<Integer>(&value.data)) number = *integer;
  if (const auto* truth = std::get_if<bool>(&value.data)) number = *truth ? 1 : 0;
  const bool pointer = type.kind == Kind::kPointer || type.kind == Kind::kText;
  if (pointer && std::holds_alternative<std::nullptr_t>(value.data)) number = 0;
  if (const auto* text = std::get_if<std::string>(&value.data)) {
    number = scenario::ParseInteger(*text);
    if (!number) number = ValueNamed(*text, suggestions, value.place);
  }
  if (!number)
    throw Error(value.place, pointer ? "wanted null or an address" : "wanted a whole number or a constant's name");
  return *number;
}

// Like C, takes -1 for an unsigned type's highest value, and 0xffffffff for a signed one's -1.
Word FittedWord(Integer number, const catalog::Type& type, const scenario::Place& place) {
  const int bits = static_cast<int>(type.size) * 8;
  if (type.kind == Kind::kBool ? number != 0 && number != 1
                               : number < -(Integer{1} << (bits - 1)) || number >= Integer{1} << bits) {
    throw Error(place, type.kind == Kind::kBool ? "wanted true or false"
                                                : fmt::format("{} does not fit in {} bits", number, bits));
  }
  const auto word = static_cast<Word>(number);
  return LoadWord(type, &word);
}

double RealOf(const scenario::Value& value, const catalog::Type& type) {
  double real = 0;
  if (const auto* written = std::get_if<double>(&value.data)) {
    real = *written;
  } else {
    real = static_cast<double>(NumberOf(value, type, {}));
  }
  return type.size == sizeof(float) ? static_cast<float>(real) : real;
}

// Programs keep the text that they are given, even after its scenario is gone.
const char* Immortal(const std::string& text) {
  const std::lock_guard lock(StackTablesMutex());
  static auto& texts = *new std::set<std::string>;
  return texts.insert(text).first->c_str();
}

Word WordOf(const scenario::Value& value, const catalog::Type& type, catalog::Span<catalog::Constant> suggestions) {
  const bool null = std::holds_alternative<std::nullptr_t>(value.data);
  switch (type.kind) {
    case Kind::kVoid:
      if (null) return 0;
      throw Error(value.place, "the function returns nothing; \"return\": null skips it");
    case Kind::kFloat:
      return type.size == sizeof(float) ? ToWord<float>(static_cast<float>(RealOf(value, type)))
                                        : ToWord<double>(RealOf(value, type));
    case Kind::kText:
      if (const auto* text = std::get_if<std::string>(&value.data)) return ToWord<const char*>(Immortal(*text));
      if (null || NumberOf(value, type, {}) == 0) return 0;
      throw Error(value.place, "wanted text or null");
    case Kind::kCharacters:
    case Kind::kStruct:
    case Kind::kOpaque:
      throw Error(value.place, type.kind == Kind::kStruct
                                   ? "this is a struct; name one of its fields, as in \"info.size\""
                                   : "scenarios cannot reach a value of this type");
    default:
      return FittedWord(NumberOf(value, type, suggestions), type, value.place);
  }
}

}  // namespace

std::optional<std::string_view> TextArgument(const catalog::Parameter& parameter, Word word, const Word* arguments) {
  if (!backend::IsHostAddress(word)) return std::nullopt;
  const char* text = FromWord<const char*>(word);
  return std::string_view(text, strnlen(text, TextLimit(parameter, arguments, PTRDIFF_MAX)));
}

char* Operand::Address(const Word* arguments) const {
  return backend::IsHostAddress(arguments[parameter]) ? FromWord<char*>(arguments[parameter]) + offset : nullptr;
}

Operand FindOperand(const catalog::Function& function, const scenario::Name& name) {
  std::string_view rest = name.text;
  const auto next_part = [&] {
    const std::string_view part = rest.substr(0, rest.find('.'));
    rest.remove_prefix(std::min(rest.size(), part.size() + 1));
    return part;
  };
  const auto& parameter =
      FindNamed(function.parameters, next_part(), function.name + std::string(" parameter"), name.place);
  Operand operand{static_cast<uint8_t>(&parameter - function.parameters.begin()), parameter.passing != Passing::kValue,
                  0, parameter.type};
  if (const auto members = backend::MembersOf(function, nullptr, operand.parameter); !members.empty()) {
    const auto& member = FindNamed<backend::Member>({members.data(), members.size()}, rest, "field", name.place);
    return {operand.parameter, true, static_cast<uint32_t>(&member - members.data()), member.type, &function};
  }
  while (!rest.empty()) {
    if (operand.type->kind != Kind::kStruct)
      throw Error(name.place, fmt::format("there is no field \"{}\" here", rest));
    const catalog::Field& field = FindNamed(operand.type->fields, next_part(), "field", name.place);
    operand.offset += field.offset;
    operand.type = field.type;
  }
  return operand;
}

Test::Test(const catalog::Function& function, const scenario::Condition& condition)
    : operand_(FindOperand(function, condition.parameter)) {
  const scenario::Place& place = condition.parameter.place;
  const bool wants_null = condition.equals && std::holds_alternative<std::nullptr_t>(condition.equals->data);
  if (wants_null && operand_.indirect && condition.parameter.text.find('.') == std::string::npos) {
    plain_ = true;
    return;
  }
  if (function.parameters[operand_.parameter].passing == Passing::kOut) {
    throw Error(place, fmt::format("\"{}\" is an output, so it has no value yet", condition.parameter.text));
  }
  const catalog::Type& type = *operand_.type;
  if ((type.kind == Kind::kText || type.kind == Kind::kCharacters) && !wants_null) {
    const auto* glob = condition.equals ? std::get_if<std::string>(&condition.equals->data) : nullptr;
    if (glob == nullptr) throw Error(place, "this is text; wanted a glob or null");
    glob_ = *glob;
    parameter_ = &function.parameters[operand_.parameter];
    return;
  }
  if (type.kind == Kind::kFloat) {
    const auto& low = condition.equals ? condition.equals : condition.min;
    const auto& high = condition.equals ? condition.equals : condition.max;
    real_low_ = low ? RealOf(*low, type) : -HUGE_VAL;
    real_high_ = high ? RealOf(*high, type) : HUGE_VAL;
    return;
  }
  plain_ = !operand_.indirect;
  if (condition.equals || type.kind == Kind::kStruct || type.kind == Kind::kOpaque) {
    low_ = WordOf(condition.equals.value_or(scenario::Value{place, nullptr}), type, type.enumerators);
    return;
  }
  const Integer low =
      std::max(Lowest(type), condition.min ? NumberOf(*condition.min, type, type.enumerators) : Lowest(type));
  const Integer high =
      std::min(Highest(type), condition.max ? NumberOf(*condition.max, type, type.enumerators) : Highest(type));
  if (low > high) throw Error(place, "no value of the parameter lies in this range");
  low_ = static_cast<Word>(low);
  width_ = static_cast<Word>(high - low);
}

bool Test::HoldsSlowly(const Word* arguments) const {
  const catalog::Type& type = *operand_.type;
  Word word = arguments[operand_.parameter];
  std::vector<backend::Member> members;
  if (operand_.by_member != nullptr) {
    members = backend::MembersOf(*operand_.by_member, arguments, operand_.parameter);
    if (members.empty()) return false;
    word = glob_ ? ToWord<const char*>(members[operand_.offset].text.c_str()) : members[operand_.offset].word;
  } else if (operand_.indirect) {
    const char* address = operand_.Address(arguments);
    if (address == nullptr) return false;
    if (type.kind == Kind::kCharacters) {
      return glob_ && GlobMatches(*glob_, std::string(address, strnlen(address, type.size)).c_str());
    }
    word = LoadWord(type, address);
  }
  if (glob_) {
    const std::optional<std::string_view> text = TextArgument(*parameter_, word, arguments);
    return text && GlobMatches(*glob_, parameter_->capacity < 0 ? text->data() : std::string(*text).c_str());
  }
  if (type.kind != Kind::kFloat) return word - low_ <= width_;
  const double real = type.size == sizeof(float) ? FromWord<float>(word) : FromWord<double>(word);
  return real >= real_low_ && real <= real_high_;
}

Store::Store(const catalog::Function& function, const scenario::Assignment& assignment)
    : operand_(FindOperand(function, assignment.parameter)),
      capacity_(function.parameters[operand_.parameter].capacity) {
  const Passing passing = function.parameters[operand_.parameter].passing;
  if (passing != Passing::kOut && passing != Passing::kInOut) {
    throw Error(assignment.parameter.place,
                fmt::format("\"{}\" is not an output of {}", assignment.parameter.text, function.name));
  }
  const catalog::Type& type = *operand_.type;
  if (type.kind != Kind::kCharacters) {
    word_ = WordOf(assignment.value, type, type.enumerators);
    return;
  }
  const auto* text = std::get_if<std::string>(&assignment.value.data);
  if (text == nullptr) throw Error(assignment.value.place, "wanted text");
  if (type.size != 0 && text->size() >= type.size) {
    throw Error(assignment.value.place, fmt::format("there is room for only {} characters", type.size - 1));
  }
  text_ = *text;
}

bool Store::Apply(const Word* arguments) const {
  char* address = operand_.Address(arguments);
  if (address == nullptr) return false;
  if (operand_.type->kind != Kind::kCharacters) {
    std::memcpy(address, &word_, operand_.type->size);
    return true;
  }
  if (capacity_ >= 0 && static_cast<int64_t>(arguments[capacity_]) <= static_cast<int64_t>(text_.size())) return false;
  std::memcpy(address, text_.c_str(), text_.size() + 1);
  return true;
}

Word ResultWord(const catalog::Function& function, const scenario::Value& value) {
  const catalog::Type& type = *function.result;
  const Word word = WordOf(value, type, function.convention != nullptr ? function.convention->codes : type.enumerators);
  const auto* text = std::get_if<std::string>(&value.data);
  if (type.kind == Kind::kPointer && text != nullptr && !scenario::ParseInteger(*text)) {
    throw Error(value.place, fmt::format("{} returns a pointer, not a code; it fails with null", function.name));
  }
  return word;
}

}  // namespace fakenpu
