// A scenario's values against a function's parameters: reading, testing and writing them.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "scenarios/scenario.h"
#include "stubs/catalog/api.h"
#include "stubs/catalog/word.h"
#include "stubs/core/apis.h"

namespace fakenpu {

// The word for the number or pointer at `address`.
inline Word LoadWord(const catalog::Type& type, const void* address) {
  const auto load = [&](auto number) {
    std::memcpy(&number, address, sizeof number);
    return type.kind == catalog::Kind::kSigned
               ? static_cast<Word>(static_cast<std::make_signed_t<decltype(number)>>(number))
               : Word{number};
  };
  if (type.size >= sizeof(Word)) return load(Word{});
  return type.size >= 4 ? load(uint32_t{}) : type.size >= 2 ? load(uint16_t{}) : type.size == 1 ? load(uint8_t{}) : 0;
}

// The text that `word` points to, as far as its parameter lets it be read. None for null or a device address.
std::optional<std::string_view> TextArgument(const catalog::Parameter& parameter, Word word, const Word* arguments);

// Where in a call's arguments a value lies: a parameter, what it points to, or a field of that.
struct Operand {
  uint8_t parameter;
  bool indirect;
  uint32_t offset;
  const catalog::Type* type;
  const catalog::Function* by_member = nullptr;  // If set, `offset` is an index into its backend::MembersOf.

  // Null if the parameter's pointer cannot be followed.
  char* Address(const Word* arguments) const;
};

// The functions here that take parts of a scenario throw scenario::Error.

// What a name such as "size" or "info.size" means.
Operand FindOperand(const catalog::Function& function, const scenario::Name& name);

// One entry of "when".
class Test {
 public:
  Test(const catalog::Function& function, const scenario::Condition& condition);

  bool Holds(const Word* arguments) const {
    return plain_ ? arguments[operand_.parameter] - low_ <= width_ : HoldsSlowly(arguments);
  }

  // The first and last words that pass, if the test is of a parameter's own word.
  std::optional<std::pair<Word, Word>> Words() const {
    return plain_ ? std::optional(std::pair(low_, low_ + width_)) : std::nullopt;
  }

  // What all texts that pass begin with, if the test is of a parameter that is text.
  std::string_view TextPrefix() const { return glob_ && !operand_.indirect ? GlobPrefix(*glob_) : ""; }

  uint8_t parameter() const { return operand_.parameter; }

 private:
  bool HoldsSlowly(const Word* arguments) const;

  Operand operand_;
  bool plain_ = false;
  Word low_ = 0;  // Unsigned arithmetic wraps, so this serves signed ranges too.
  Word width_ = 0;
  double real_low_ = 0;
  double real_high_ = 0;
  std::optional<std::string> glob_;
  const catalog::Parameter* parameter_ = nullptr;  // With a glob.
};

// One entry of "set".
class Store {
 public:
  Store(const catalog::Function& function, const scenario::Assignment& assignment);

  // False if there was nowhere to write it whole.
  bool Apply(const Word* arguments) const;
  uint8_t parameter() const { return operand_.parameter; }

 private:
  Operand operand_;
  int8_t capacity_;
  Word word_ = 0;
  std::string text_;
};

// One value of "return", "sequence" or "task".
Word ResultWord(const catalog::Function& function, const scenario::Value& value);

}  // namespace fakenpu
