// One of our libraries, read so that an altered copy of it can be made.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "stubs/core/descriptor.h"

namespace fakenpu::harness {

// Its functions throw if the file cannot be read or is damaged.
class LibraryImage {
 public:
  explicit LibraryImage(std::string path);

  std::vector<std::string> Needs() const;
  void DropNeed(std::string_view library);

  struct Hidden {
    std::string symbol;
    size_t page;  // For WasLookedUp.
  };

  // Makes the loader miss the exported symbols that are `chosen`. Call it at most once.
  std::vector<Hidden> Hide(const std::function<bool(std::string_view)>& chosen);

  Descriptor WriteCopy() const;

 private:
  template <typename T>
  T* Array(size_t offset, size_t count) const;
  template <typename T>
  auto Section(uint32_t type) const;

  std::string path_;
  std::string bytes_;
  size_t size_;  // With the pages that Hide adds.
};

// Whether the loader of any process has looked in the copy for a hidden symbol.
bool WasLookedUp(const Descriptor& copy, size_t page);

}  // namespace fakenpu::harness
