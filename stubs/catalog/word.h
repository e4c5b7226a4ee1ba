// Every argument and result crosses the core as one 64-bit word, so that one untyped path serves all functions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

namespace fakenpu {

using Word = uint64_t;

// A function's model, called with the words of its arguments.
using Handler = Word (*)(const Word* arguments);

// `Declared` is the parameter's declared type. Integers are extended by their sign, floating point keeps its bits, and
// references and structs become their address.
template <typename Declared>
Word ToWord(const std::remove_reference_t<Declared>& value) {
  if constexpr (std::is_reference_v<Declared> || std::is_class_v<Declared> || std::is_union_v<Declared>) {
    return reinterpret_cast<Word>(&value);
  } else if constexpr (std::is_pointer_v<Declared>) {
    return reinterpret_cast<Word>(value);
  } else if constexpr (std::is_floating_point_v<Declared>) {
    Word bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    return bits;
  } else if constexpr (std::is_enum_v<Declared>) {
    // Callers pass values outside the enumeration, which must not be loaded as one.
    std::underlying_type_t<Declared> number;
    std::memcpy(&number, &value, sizeof number);
    return static_cast<Word>(number);
  } else {
    return static_cast<Word>(value);
  }
}

template <typename Declared>
Declared FromWord(Word word) {
  if constexpr (std::is_reference_v<Declared> || std::is_class_v<Declared> || std::is_union_v<Declared>) {
    return *reinterpret_cast<std::remove_reference_t<Declared>*>(word);
  } else if constexpr (std::is_pointer_v<Declared>) {
    return reinterpret_cast<Declared>(word);
  } else if constexpr (std::is_floating_point_v<Declared>) {
    std::remove_cv_t<Declared> value;
    std::memcpy(&value, &word, sizeof value);
    return value;
  } else {
    return static_cast<Declared>(word);
  }
}

template <typename Result, typename... Parameters, size_t... kIndex>
Word CallWithWords(Result (*function)(Parameters...), [[maybe_unused]] const Word* arguments,
                   std::index_sequence<kIndex...> /*indices*/) {
  if constexpr (std::is_void_v<Result>) {
    function(FromWord<Parameters>(arguments[kIndex])...);
    return 0;
  } else {
    return ToWord<Result>(function(FromWord<Parameters>(arguments[kIndex])...));
  }
}

template <typename Result, typename... Parameters>
Word CallWithWords(Result (*function)(Parameters...), const Word* arguments) {
  return CallWithWords(function, arguments, std::index_sequence_for<Parameters...>());
}

}  // namespace fakenpu

// The core's entry: what every exported function calls, with its id in the API.
extern "C" [[gnu::visibility("default")]] fakenpu::Word fakenpu_call(uint32_t function, const fakenpu::Word* arguments);
