#include "stubs/core/route.h"

#include <algorithm>

namespace fakenpu {
namespace {

constexpr size_t kBoundsWorthAnIndex = 6;

// The watches that an index on one parameter would hold, and the others.
template <typename Index>
struct Division {
  std::vector<typename Index::Range> ranges;
  std::vector<const Watch*> others;
};

bool AddRanges(const Test& test, const Watch* watch, std::vector<Route::WordIndex::Range>& ranges) {
  const auto words = test.Words();
  if (!words) return false;
  const auto [first, last] = *words;
  const std::optional<Word> end = last != UINT64_MAX ? std::optional(last + 1) : std::nullopt;
  // A signed range may wrap around.
  ranges.push_back({first, first <= last ? end : std::nullopt, watch});
  if (first > last) ranges.push_back({0, end, watch});
  return true;
}

bool AddRanges(const Test& test, const Watch* watch, std::vector<Route::TextIndex::Range>& ranges) {
  const std::string prefix(test.TextPrefix());
  if (prefix.empty()) return false;
  std::string end = prefix;
  ++end.back();  // No UTF-8 has the highest byte.
  ranges.push_back({prefix, end, watch});
  return true;
}

template <typename Index>
Division<Index> Divide(const std::vector<const Watch*>& watches, size_t parameter) {
  Division<Index> division;
  for (const Watch* watch : watches) {
    const auto added = [&](const Test& test) {
      return test.parameter() == parameter && AddRanges(test, watch, division.ranges);
    };
    if (std::none_of(watch->tests.begin(), watch->tests.end(), added)) division.others.push_back(watch);
  }
  return division;
}

}  // namespace

Route::Route(const catalog::Function& function, std::vector<const Watch*> watches) : always(watches) {
  if (const Watch* only = watches.front(); watches.size() == 1 && only->role == Watch::Role::kRule &&
                                           only->every_time && only->by_arguments_alone && only->tests.empty()) {
    takes_all = only;
  }
  size_t most_bounds = kBoundsWorthAnIndex - 1;
  const auto try_index = [&](auto& index, size_t parameter) {
    using Index = std::remove_reference_t<decltype(index)>;
    Division<Index> division = Divide<Index>(watches, parameter);
    const size_t bounds = Index::BoundsOf(division.ranges).size();
    if (bounds <= most_bounds) return;
    most_bounds = bounds;
    by_word_ = {};
    by_text_ = {};
    index = Index(division.ranges);
    always = std::move(division.others);
    key_ = parameter;
  };
  for (size_t parameter = 0; 2 * watches.size() >= kBoundsWorthAnIndex && parameter < function.parameters.size;
       ++parameter) {
    try_index(by_word_, parameter);
    try_index(by_text_, parameter);
  }
}

catalog::Span<const Watch*> Route::ByText(const Call& call) const {
  const auto text = TextArgument(call.function.parameters[key_], call.arguments[key_], call.arguments);
  return text ? by_text_.Near(*text) : catalog::Span<const Watch*>();
}

}  // namespace fakenpu
