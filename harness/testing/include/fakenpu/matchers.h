// Matchers for what return codes cannot show. They look at the machine that calls go to, and change nothing.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>
#include <initializer_list>
#include <iterator>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "fakenpu/call.h"

namespace fakenpu {
inline namespace FAKENPU_ABI {

// The state of the machine, and of this thread, when it was made.
class Checkpoint {
 public:
  Checkpoint() : context_(fakenpu_current_context(internal::Into(context_name_))), live_(Live()) {}

  // These say how the state differs now; nothing if it does not.
  std::string ChangeOfContext() const {
    std::string name;
    if (fakenpu_current_context(internal::Into(name)) == context_) return "";
    return "the thread had " + context_name_ + ", and now has " + name;
  }

  std::string NewlyLive() const {
    constexpr size_t kMostShown = 10;
    std::string text;
    size_t count = 0;
    for (const Word identity : Live()) {
      if (std::binary_search(live_.begin(), live_.end(), identity) || ++count > kMostShown) continue;
      fakenpu_describe_live(identity, internal::Into(text += "\n  "));
    }
    return count == 0 ? text : std::to_string(count) + " made since and still held:" + text;
  }

  friend std::ostream& operator<<(std::ostream& out, const Checkpoint& /*checkpoint*/) { return out << "a checkpoint"; }

 private:
  static std::vector<Word> Live() {
    std::string bytes;
    fakenpu_live(internal::Into(bytes));
    std::vector<Word> identities(bytes.size() / sizeof(Word));
    bytes.copy(reinterpret_cast<char*>(identities.data()), bytes.size());
    std::sort(identities.begin(), identities.end());
    return identities;
  }

  std::string context_name_;
  Word context_;
  std::vector<Word> live_;
};

namespace internal {

// `Fault` says why a value does not match; nothing if it does.
template <typename Fault>
class Explained {
 public:
  Explained(std::string claim, Fault fault) : claim_(std::move(claim)), fault_(std::move(fault)) {}

  template <typename T>
  bool MatchAndExplain(const T& value, ::testing::MatchResultListener* listener) const {
    const std::string fault = fault_(value);
    *listener << fault;
    return fault.empty();
  }
  void DescribeTo(std::ostream* out) const { *out << claim_; }
  void DescribeNegationTo(std::ostream* out) const { *out << "not: " << claim_; }

 private:
  std::string claim_;
  Fault fault_;
};

template <typename Fault>
auto Matching(std::string claim, Fault fault) {
  return ::testing::MakePolymorphicMatcher(Explained<Fault>(std::move(claim), std::move(fault)));
}

inline std::string FaultInOrder(const std::vector<RecordedCall>& calls, const std::vector<std::string>& functions) {
  auto call = calls.begin();
  for (size_t step = 0; step < functions.size(); ++step, ++call) {
    const char* glob = functions[step].c_str();
    call = std::find_if(call, calls.end(), [&](const RecordedCall& one) {
      return fakenpu_function_matches(glob, one.name().c_str(), {});
    });
    if (call == calls.end()) return "with no " + functions[step] + (step == 0 ? "" : " after " + functions[step - 1]);
  }
  return "";
}

inline std::string FaultInBytes(const void* address, const std::string& wanted) {
  std::string held;
  std::string problem;
  if (!fakenpu_peek(address, wanted.size(), Into(held), Into(problem))) return problem;
  const auto differs = std::mismatch(held.begin(), held.end(), wanted.begin());
  if (differs.first == held.end()) return "";
  const auto hex = [](char byte) {
    constexpr const char* kDigits = "0123456789abcdef";
    return std::string{'0', 'x', kDigits[byte >> 4 & 0xf], kDigits[byte & 0xf]};
  };
  return "where byte " + std::to_string(differs.first - held.begin()) + " is " + hex(*differs.first) + ", not " +
         hex(*differs.second);
}

}  // namespace internal

// For npu.Calls(): these were called in this order, with any others between. Globs will do.
template <typename Names = std::initializer_list<std::string>>
auto CalledInOrder(const Names& names, Where where = Where()) {
  const std::vector<std::string> functions(std::begin(names), std::end(names));
  std::string claim = "has, in this order, calls of";
  for (const std::string& function : functions) {
    internal::CheckFunction(function, where);
    claim += " " + function;
  }
  return internal::Matching(
      claim, [functions](const std::vector<RecordedCall>& calls) { return internal::FaultInOrder(calls, functions); });
}

// For a stream: the program has waited for all that it queued there.
inline auto IsIdle() {
  return internal::Matching("is an idle stream", [](const auto& stream) {
    std::string why_not;
    fakenpu_stream_is_idle(stream, internal::Into(why_not));
    return why_not;
  });
}

// For a Checkpoint.
inline auto ContextIsUnchanged() {
  return internal::Matching("the current context is unchanged",
                            [](const auto& checkpoint) { return checkpoint.ChangeOfContext(); });
}

inline auto NothingNewIsLive() {
  return internal::Matching("nothing new is live", [](const auto& checkpoint) { return checkpoint.NewlyLive(); });
}

// For a pointer to device or pinned memory. Queued work may not have run until the program has waited for it.
template <typename Byte>
auto HoldsBytes(const Byte* data, size_t size) {
  return internal::Matching("holds the " + std::to_string(size) + " bytes given",
                            [wanted = std::string(reinterpret_cast<const char*>(data), size)](const void* address) {
                              return internal::FaultInBytes(address, wanted);
                            });
}

// The bytes of a vector, an array, a string or a list in braces.
template <typename Values = std::initializer_list<uint8_t>>
auto HoldsBytes(const Values& values) {
  return HoldsBytes(std::data(values), std::size(values) * sizeof(*std::data(values)));
}

}  // namespace FAKENPU_ABI
}  // namespace fakenpu
