// The little of a C library that the audit module needs.
#pragma once

#include <sys/syscall.h>

#include <climits>
#include <cstddef>
#include <cstdint>

namespace fakenpu::loader {

// Returns the negated errno on failure.
inline int64_t SystemCall(int64_t number, int64_t first, const void* second = nullptr, int64_t third = 0,
                          int64_t fourth = 0) {
#if defined(__x86_64__)
  register int64_t r10 asm("r10") = fourth;
  asm volatile("syscall" : "+a"(number) : "D"(first), "S"(second), "d"(third), "r"(r10) : "rcx", "r11", "memory");
  return number;
#elif defined(__aarch64__)
  register int64_t x8 asm("x8") = number;
  register int64_t x0 asm("x0") = first;
  register const void* x1 asm("x1") = second;
  register int64_t x2 asm("x2") = third;
  register int64_t x3 asm("x3") = fourth;
  asm volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
  return x0;
#else
#error "CANN runs on x86-64 and AArch64 only"
#endif
}

// What follows `prefix` in `text`, or null if it does not start so.
inline const char* After(const char* prefix, const char* text) {
  for (; *prefix != '\0'; ++prefix, ++text) {
    if (*prefix != *text) return nullptr;
  }
  return text;
}

// Null if the variable is not set.
inline const char* ValueOf(const char* name, char* const* environment) {
  for (; *environment != nullptr; ++environment) {
    const char* rest = After(name, *environment);
    if (rest != nullptr && *rest == '=') return rest + 1;
  }
  return nullptr;
}

// A C string in place, cut short if it grows longer than any path. For static storage, which is zeroed.
class Text {
 public:
  const char* get() const { return characters_; }
  size_t size() const { return size_; }

  Text& Clear() {
    size_ = 0;
    characters_[0] = '\0';
    return *this;
  }

  // Up to `end` or the text's own end. Null counts as empty.
  Text& Append(const char* text, char end = '\0') {
    if (text == nullptr) return *this;
    while (*text != '\0' && *text != end && size_ < PATH_MAX) characters_[size_++] = *text++;
    characters_[size_] = '\0';
    return *this;
  }

  Text& AppendNumber(size_t number) {
    if (number >= 10) AppendNumber(number / 10);
    const char digit[] = {static_cast<char>('0' + number % 10), '\0'};
    return Append(digit);
  }

 private:
  size_t size_;
  char characters_[PATH_MAX + 1];
};

}  // namespace fakenpu::loader
