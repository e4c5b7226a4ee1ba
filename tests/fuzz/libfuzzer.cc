// Drives an entry point from libFuzzer; see tools/fuzz.
#include <cstdint>

#include "tests/fuzz/fuzz.h"

#pragma GCC visibility push(default)
extern "C" {

size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  std::mt19937 random(seed);
  if (random() % 2 == 0) return LLVMFuzzerMutate(data, size, most);
  return fakenpu::fuzz::Mutated({data, data + size}, random).copy(reinterpret_cast<char*>(data), most);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  fakenpu::fuzz::Read({data, data + size});
  return 0;
}
}
#pragma GCC visibility pop
