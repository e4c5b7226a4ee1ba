// The types of number that the device's built-in tasks work on.
#pragma once

#include <cstddef>
#include <cstdint>

namespace fakenpu::device {

struct NumberType {
  enum class Form : uint8_t { kSigned, kUnsigned, kFloat, kBrainFloat };

  bool integer() const { return form == Form::kSigned || form == Form::kUnsigned; }

  // An integer, extended to 64 bits as its sign asks.
  uint64_t LoadInteger(const char* bytes) const;
  void StoreInteger(char* bytes, uint64_t value) const;

  // Exact, but for 64-bit integers.
  double Load(const char* bytes) const;

  // An integer wraps around; anything else is rounded to the nearest.
  void Store(char* bytes, double value) const;

  Form form;
  size_t size;
};

}  // namespace fakenpu::device
