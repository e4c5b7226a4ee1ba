#include "stubs/device/number.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace fakenpu::device {
namespace {

// A binary floating-point format of at most 32 bits.
struct Layout {
  explicit Layout(const NumberType& type)
      : fraction_bits(type.size == sizeof(float)              ? 23
                      : type.form == NumberType::Form::kFloat ? 10
                                                              : 7),
        sign(uint64_t{1} << (8 * type.size - 1)),
        one(uint64_t{1} << fraction_bits),
        infinity(sign - one),
        least_exponent(1 - static_cast<int>(infinity >> (fraction_bits + 1))) {}

  int fraction_bits;
  uint64_t sign;
  uint64_t one;  // The leading bit that is not stored.
  uint64_t infinity;
  int least_exponent;
};

}  // namespace

uint64_t NumberType::LoadInteger(const char* bytes) const {
  uint64_t value = 0;
  std::memcpy(&value, bytes, size);
  const uint64_t sign = form == Form::kSigned ? uint64_t{1} << (8 * size - 1) : 0;
  return (value ^ sign) - sign;
}

void NumberType::StoreInteger(char* bytes, uint64_t value) const { std::memcpy(bytes, &value, size); }

double NumberType::Load(const char* bytes) const {
  const uint64_t bits = LoadInteger(bytes);
  if (form == Form::kSigned) return static_cast<double>(static_cast<int64_t>(bits));
  if (form == Form::kUnsigned) return static_cast<double>(bits);
  const Layout layout(*this);
  const uint64_t magnitude = bits & ~layout.sign;
  if (magnitude > layout.infinity) return NAN;
  const uint64_t scale = std::max<uint64_t>(magnitude >> layout.fraction_bits, 1) - 1;
  const double value = magnitude == layout.infinity
                           ? INFINITY
                           : std::ldexp(static_cast<double>(magnitude - scale * layout.one),
                                        static_cast<int>(scale) + layout.least_exponent - layout.fraction_bits);
  return (bits & layout.sign) != 0 ? -value : value;
}

void NumberType::Store(char* bytes, double value) const {
  if (integer()) return StoreInteger(bytes, static_cast<int64_t>(value));
  const Layout layout(*this);
  uint64_t magnitude = std::isnan(value) ? layout.infinity + layout.one / 2 : layout.infinity;
  if (std::isfinite(value)) {
    const int exponent = value == 0 ? layout.least_exponent : std::max(std::ilogb(value), layout.least_exponent);
    // If this rounds up to the next power of two, it carries into the exponent.
    const double digits = std::nearbyint(std::ldexp(std::fabs(value), layout.fraction_bits - exponent));
    magnitude = std::min(magnitude, (exponent - layout.least_exponent) * layout.one + static_cast<uint64_t>(digits));
  }
  StoreInteger(bytes, magnitude | (std::signbit(value) ? layout.sign : 0));
}

}  // namespace fakenpu::device
