// What every call needs to know of its function, worked out once.
#pragma once

#include <cstdint>

#include "stubs/catalog/word.h"

namespace fakenpu {

struct Outline {
  Handler handler;
  uint32_t plain_outputs;  // A bit for each parameter through which a number or pointer comes back.
  uint8_t parameters;
  int8_t first_text;  // The first parameter that is text, or -1.
};

// By function id.
const Outline* Outlines();

}  // namespace fakenpu
