// File descriptors, and system calls that fail by throwing.
#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace fakenpu {

template <typename Result>
Result CheckSystem(Result result, const std::string& what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int get() const { return number_; }
  int Release() { return std::exchange(number_, -1); }

  // By which other processes open the file while this one lives, even if they have closed all that they inherited.
  std::string PathForOthers() const { return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(number_); }

 private:
  int number_;
};

// Going past this limit would kill the program with SIGXFSZ.
inline bool FileSizeIsAllowed(uint64_t size) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur;
}

inline void ResizeFile(int descriptor, uint64_t size, const std::string& what) {
  if (!FileSizeIsAllowed(size)) throw std::system_error(EFBIG, std::generic_category(), what);
  CheckSystem(ftruncate(descriptor, static_cast<off_t>(size)), what);
}

// Returns false, with errno set, if not all was written.
inline bool WriteAll(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) text.remove_prefix(written);
  }
  return true;
}

// All that is left to read; what came before an error, if there is one.
inline std::string ReadAll(int descriptor) {
  std::string text;
  char block[4096];
  for (ssize_t size = 0; (size = TEMP_FAILURE_RETRY(read(descriptor, block, sizeof block))) > 0;)
    text.append(block, size);
  return text;
}

}  // namespace fakenpu
