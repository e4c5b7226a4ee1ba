#include "stubs/links/reduction.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <type_traits>

#include "stubs/device/number.h"

namespace fakenpu::links {
namespace {

using Form = device::NumberType::Form;

// A type that the host has.
template <typename T>
struct Native {
  static constexpr size_t kSize = sizeof(T);

  static T Load(const char* bytes) {
    T value;
    std::memcpy(&value, bytes, kSize);
    return value;
  }
  static void Store(char* bytes, T value) { std::memcpy(bytes, &value, kSize); }
};

template <Form kForm>
struct Half {
  static constexpr size_t kSize = 2;

  static double Load(const char* bytes) { return device::NumberType{kForm, kSize}.Load(bytes); }
  static void Store(char* bytes, double value) { device::NumberType{kForm, kSize}.Store(bytes, value); }
};

template <Reduction kReduction, typename T>
T Apply(T one, T other) {
  using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
  if (kReduction == Reduction::kSum) return static_cast<T>(static_cast<Wrapping>(one) + static_cast<Wrapping>(other));
  if (kReduction == Reduction::kProduct)
    return static_cast<T>(static_cast<Wrapping>(one) * static_cast<Wrapping>(other));
  return kReduction == Reduction::kMax ? std::max(one, other) : std::min(one, other);
}

template <typename Type, Reduction kReduction>
void CombineAll(char* to, const char* from, size_t size) {
  for (size_t at = 0; at < size; at += Type::kSize)
    Type::Store(to + at, Apply<kReduction>(Type::Load(to + at), Type::Load(from + at)));
}

template <typename Type>
constexpr std::array<Combine, 4> kByReduction{CombineAll<Type, Reduction::kSum>, CombineAll<Type, Reduction::kProduct>,
                                              CombineAll<Type, Reduction::kMax>, CombineAll<Type, Reduction::kMin>};

}  // namespace

Combine CombineFor(Element element, Reduction reduction) {
  static constexpr std::array kByElement{
      kByReduction<Native<int8_t>>,          kByReduction<Native<int16_t>>,  kByReduction<Native<int32_t>>,
      kByReduction<Native<int64_t>>,         kByReduction<Native<uint64_t>>, kByReduction<Half<Form::kFloat>>,
      kByReduction<Half<Form::kBrainFloat>>, kByReduction<Native<float>>,    kByReduction<Native<double>>};
  return kByElement[static_cast<size_t>(element)][static_cast<size_t>(reduction)];
}

}  // namespace fakenpu::links
