// Zeroed memory that costs only what is touched.
#pragma once

#include <sys/mman.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <system_error>
#include <utility>

namespace fakenpu {

class Mapping {
 public:
  Mapping() = default;

  // `flags` is MAP_SHARED or MAP_PRIVATE. Throws std::system_error.
  Mapping(size_t size, int flags, int descriptor = -1, int protection = PROT_READ | PROT_WRITE, uint64_t offset = 0)
      : size_(size) {
    void* data = mmap(nullptr, size, protection, flags | MAP_NORESERVE | (descriptor < 0 ? MAP_ANONYMOUS : 0),
                      descriptor, static_cast<off_t>(offset));
    if (data == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot map memory");
    data_ = static_cast<char*>(data);
  }
  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Mapping() {
    if (data_ != nullptr) munmap(data_, size_);
  }

  char* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  char* data_ = nullptr;
  size_t size_ = 0;
};

constexpr size_t RoundUp(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

}  // namespace fakenpu
