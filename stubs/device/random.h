// The device's random numbers. They have the hardware's distributions, not its sequence.
#pragma once

#include <array>

#include "stubs/device/number.h"
#include "stubs/device/stream.h"

namespace fakenpu::device {

struct RandomJob {
  enum class Distribution : uint8_t { kBitmask, kUniform, kNormal, kTruncatedNormal };

  // A value's bytes, or the device address at which the task will find them.
  struct Operand {
    uint64_t word = 0;
    bool is_address = false;
  };

  Distribution distribution;
  NumberType type;
  std::array<Operand, 2> shape;  // The share of bits to drop; the least and the greatest; the mean and the deviation.
  Operand seed;
  Operand count;
  void* counter;  // Where in the seed's sequence to start. The task moves it on.
  void* result;
};

void GenerateLater(Stream& stream, const RandomJob& job);

}  // namespace fakenpu::device
