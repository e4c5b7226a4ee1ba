// The rings in which a framework describes each launch's arguments, for an exception dump to read.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "stubs/core/mapping.h"

namespace fakenpu::adx {

class Ring {
 public:
  struct Unit {
    uint64_t serial;
    uint64_t cursor;
    uint64_t index;  // As the program was given it.
    uint64_t* words;
    uint32_t space;
  };

  // A unit has `head` words before its own. `slack` words follow the ring, so that none has to wrap.
  Ring(uint32_t size, uint32_t slack, uint32_t head) : size_(size), slack_(slack), head_(head) {}

  void Open();
  uint64_t* data() const { return reinterpret_cast<uint64_t*>(memory_.data()); }
  uint32_t size() const { return size_; }

  // The ring must be open. The caller sets the index.
  Unit& Take(uint32_t space);

  // Those that have not been overwritten, oldest first.
  const std::deque<Unit>& units() const { return units_; }

 private:
  uint32_t size_;
  uint32_t slack_;
  uint32_t head_;
  Mapping memory_;
  uint64_t cursor_ = 0;
  std::deque<Unit> units_;
};

struct Rings {
  Rings();
  ~Rings();

  // Those for exception dumps; that of sizes is always there.
  void Open();

  Ring sizes;
  Ring dynamic;
  Ring fixed;
  uint32_t next_size_index = 0x2000;
};

// The current machine's.
Rings& TheRings();

// Points the library's exported variables at the rings of the machine that calls now go to. With the model locked.
void PublishRings();

}  // namespace fakenpu::adx
