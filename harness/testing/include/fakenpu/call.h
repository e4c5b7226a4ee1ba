// A call that the program made, with copies of what its arguments pointed to.
#pragma once

#include <cstring>
#include <ostream>
#include <string>
#include <type_traits>
#include <utility>

#include "fakenpu/internal/sinks.h"
#include "fakenpu/internal/word.h"

namespace fakenpu {
inline namespace FAKENPU_ABI {

// A name or a type that does not fit fails the test, and gives T().
class RecordedCall {
 public:
  explicit RecordedCall(std::string record) : record_(std::move(record)) {}

  std::string name() const { return Facts().function; }
  int thread() const { return Facts().thread; }

  // Whether a rule, SetFuncRet or a mock decided the result.
  bool injected() const { return Facts().injected; }

  // The argument, by its parameter's name or index. For a pointer or reference, T is either a pointer, or the type
  // behind it: then this gives the value as it was at the call. Text is best taken as std::string.
  template <typename T>
  T Arg(const std::string& parameter, Where where = Where()) const {
    return Get<T>(parameter.c_str(), 0, false, where);
  }
  template <typename T>
  T Arg(size_t index, Where where = Where()) const {
    return Get<T>(nullptr, index, false, where);
  }

  // What the call wrote through an output parameter.
  template <typename T>
  T Out(const std::string& parameter, Where where = Where()) const {
    return Get<T>(parameter.c_str(), 0, true, where);
  }

  template <typename T>
  T Result(Where where = Where()) const {
    return As<T>(Facts().result, "the result", where);
  }

  friend std::ostream& operator<<(std::ostream& out, const RecordedCall& call) {
    std::string text;
    fakenpu_call_describe(call.record_.data(), internal::Into(text));
    return out << text;
  }

 private:
  FakenpuCallFacts Facts() const { return fakenpu_call_facts(record_.data()); }

  template <typename T>
  T Get(const char* parameter, size_t index, bool output, Where where) const {
    FakenpuValue value{};
    std::string problem;
    fakenpu_call_value(record_.data(), parameter, index, output, &value, internal::Into(problem));
    if (!internal::Check(problem, where)) return T();
    if constexpr (std::is_pointer_v<T>) {
      // What was passed is a pointer to the value, not the value.
      const bool is_copy_of_text = value.form == FakenpuForm::kText && std::is_same_v<T, const char*>;
      if (!output && !is_copy_of_text && (value.data != nullptr || !value.known)) return FromWord<T>(value.passed);
    }
    const std::string what = parameter != nullptr ? parameter : "parameter " + std::to_string(index);
    if (!value.known) problem = name() + " had no value behind " + what + ": the pointer was null, or the call failed";
    return internal::Check(problem, where) ? As<T>(value, what, where) : T();
  }

  // Which of the dump library's parameters a T can hold.
  template <typename T>
  static constexpr const char* WireName() {
    if (std::is_same_v<T, std::string>) return "std::string";
    if (std::is_same_v<T, Adx::DumpConfig>) return "DumpConfig";
    if (std::is_same_v<T, Adx::OperatorInfo> || std::is_same_v<T, Adx::OperatorInfoV2>) return "OperatorInfo";
    if (std::is_same_v<T, std::vector<Adx::TensorInfo>> || std::is_same_v<T, std::vector<Adx::TensorInfoV2>>) {
      return "TensorInfo";
    }
    return nullptr;
  }

  template <typename T>
  T As(const FakenpuValue& value, const std::string& what, Where where) const {
    const FakenpuForm form = value.form;
    if constexpr (WireName<T>() != nullptr) {
      if (form == FakenpuForm::kWire && std::strstr(value.spelling, WireName<T>()) != nullptr) {
        return wire::Decode<T>(value.data);
      }
    }
    if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, const char*>) {
      if (form == FakenpuForm::kText) return value.data != nullptr ? T(value.data) : T();
    }
    if constexpr (std::is_pointer_v<T>) {
      if (form == FakenpuForm::kPointer || form == FakenpuForm::kText) return FromWord<T>(value.word);
    } else if constexpr (std::is_floating_point_v<T>) {
      if (form == FakenpuForm::kReal) return static_cast<T>(FromWord<double>(value.word));
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      // As in C, -1 and 0xffffffff are one value of 32 bits; but no bit may be lost.
      const Word high = static_cast<Word>(static_cast<int64_t>(value.word) >> (8 * sizeof(T) - 1));
      const bool fits = high <= 1 || high == ~Word{0};
      if ((form == FakenpuForm::kInteger || form == FakenpuForm::kPointer) && fits) return FromWord<T>(value.word);
    } else if constexpr (std::is_trivially_copyable_v<T>) {
      if (form == FakenpuForm::kStruct && value.size == sizeof(T)) {
        T copy;
        std::memcpy(&copy, value.data, sizeof copy);
        return copy;
      }
    }
    internal::Check(what + " of " + name() + " is a " + value.spelling + ", which the type asked for cannot hold",
                    where);
    return T();
  }

  std::string record_;
};

}  // namespace FAKENPU_ABI
}  // namespace fakenpu
