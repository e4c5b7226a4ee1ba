// A scenario's values against a function's parameters: reading, testing and writing them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "scenarios/scenario.h"
#include "stubs/catalog/api.h"
#include "stubs/catalog/word.h"

namespace fakenpu {

// The word for the number or pointer at `address`.
Word LoadWord(const catalog::Type& type, const void* address);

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

// One entry of "when".
class Test {
 public:
  Test(const catalog::Function& function, const scenario::Condition& condition);

  bool Holds(const Word* arguments) const {
    return plain_ ? arguments[operand_.parameter] - low_ <= width_ : HoldsSlowly(arguments);
  }

  // The only word that passes, if the test is of a parameter itself and there is just one.
  std::optional<Word> OnlyWord() const { return plain_ && width_ == 0 ? std::optional(low_) : std::nullopt; }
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
