// The few things to try on a call of one function.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "scenarios/scenario.h"
#include "stubs/core/call.h"
#include "stubs/core/operand.h"
#include "stubs/core/range_index.h"

namespace fakenpu {

// A rule or an expectation, as it applies to one function.
struct Watch {
  enum class Role : uint8_t { kRule, kExpectedCall, kOrder, kAfter, kCensus };

  Role role = Role::kRule;
  bool by_arguments_alone = true;  // The selector has no device, process, caller, site or after.
  bool every_time = true;          // The rule needs no count of its calls.
  bool result_only = true;         // The rule does nothing but return a result.
  uint32_t tally = 0;
  const scenario::Selector* selector = nullptr;
  const scenario::Rule* rule = nullptr;
  std::vector<Test> tests;
  std::vector<Word> results;
  std::optional<Word> replacement;  // The only result, if the model does not run before it.
  std::vector<Store> stores;
  int64_t task_code = 0;
  std::vector<uint32_t> steps;  // The places in an expected order that the function fills.
};

// Its lists are in order of precedence, which is that of the watches' addresses.
class Route {
 public:
  using WordIndex = RangeIndex<Word, const Watch*>;
  using TextIndex = RangeIndex<std::string, const Watch*>;

  Route(const catalog::Function& function, std::vector<const Watch*> watches);

  // Those besides `always` that the call may match. So many rules on one parameter cost little more than a few.
  catalog::Span<const Watch*> ByArgument(const Call& call) const {
    if (!by_word_.empty()) return by_word_.Near(call.arguments[key_]);
    return by_text_.empty() ? catalog::Span<const Watch*>() : ByText(call);
  }

  std::vector<const Watch*> always;
  const Watch* takes_all = nullptr;  // The only watch, if it is a rule that fires on every call.

 private:
  catalog::Span<const Watch*> ByText(const Call& call) const;

  size_t key_ = 0;  // The parameter of whichever index is not empty.
  WordIndex by_word_;
  TextIndex by_text_;
};

}  // namespace fakenpu
