#include "stubs/securec/securec.h"

#include <algorithm>
#include <cstdint>

namespace {

bool IsCapacity(size_t capacity) { return capacity != 0 && capacity <= SECUREC_MEM_MAX_LEN; }

bool Overlap(const void* first, size_t first_size, const void* second, size_t second_size) {
  const auto one = reinterpret_cast<uintptr_t>(first);
  const auto other = reinterpret_cast<uintptr_t>(second);
  return one < other ? other - one < first_size : one - other < second_size;
}

errno_t Clear(void* dest, size_t size, errno_t error) {
  memset(dest, 0, size);
  return error;
}

// `cleared` is how many bytes a failure clears.
errno_t CheckArguments(void* dest, size_t capacity, const void* source, size_t cleared) {
  if (!IsCapacity(capacity)) return ERANGE;
  if (dest == nullptr) return EINVAL;
  return source == nullptr ? Clear(dest, cleared, EINVAL_AND_RESET) : EOK;
}

errno_t PutText(char* dest, size_t capacity, const char* source, size_t count, bool append) {
  if (const errno_t error = CheckArguments(dest, capacity, source, 1)) return error;
  if (count > SECUREC_STRING_MAX_LEN) return Clear(dest, 1, ERANGE_AND_RESET);
  const size_t start = append ? strnlen(dest, capacity) : 0;
  if (start == capacity) return Clear(dest, 1, EINVAL_AND_RESET);
  const size_t size = strnlen(source, std::min(count, capacity - start));
  if (start + size == capacity) return Clear(dest, 1, ERANGE_AND_RESET);
  if (size != 0 && (append || dest != source) && Overlap(dest, start + size + 1, source, size + 1)) {
    return Clear(dest, 1, EOVERLAP_AND_RESET);
  }
  memmove(dest + start, source, size);
  dest[start + size] = '\0';
  return EOK;
}

// %n, by which a format writes to memory, is refused.
bool StoresCount(const char* format) {
  while ((format = strchr(format, '%')) != nullptr) {
    format += 1 + strspn(format + 1, "0123456789$#-+ '.*hlLqjzZt");
    if (*format == 'n') return true;
    if (*format != '\0') ++format;
  }
  return false;
}

// Writes at most `room` bytes. Returns the length of the whole text, or -1.
int Print(char* dest, size_t capacity, size_t room, const char* format, va_list arguments) {
  if (CheckArguments(dest, capacity, format, 1) != EOK) return -1;
  const int size = StoresCount(format) ? -1 : vsnprintf(dest, room, format, arguments);
  return size < 0 ? Clear(dest, 1, -1) : size;
}

}  // namespace

errno_t memset_s(void* dest, size_t capacity, int value, size_t count) {
  if (!IsCapacity(capacity)) return ERANGE;
  if (dest == nullptr) return EINVAL;
  memset(dest, value, std::min(count, capacity));
  return count > capacity ? ERANGE_AND_RESET : EOK;
}

errno_t memmove_s(void* dest, size_t capacity, const void* source, size_t count) {
  if (const errno_t error = CheckArguments(dest, capacity, source, capacity)) return error;
  if (count > capacity) return Clear(dest, capacity, ERANGE_AND_RESET);
  memmove(dest, source, count);
  return EOK;
}

errno_t memcpy_s(void* dest, size_t capacity, const void* source, size_t count) {
  if (const errno_t error = CheckArguments(dest, capacity, source, capacity)) return error;
  if (count <= capacity && dest != source && Overlap(dest, count, source, count)) {
    return Clear(dest, capacity, EOVERLAP_AND_RESET);
  }
  return memmove_s(dest, capacity, source, count);
}

errno_t strcpy_s(char* dest, size_t capacity, const char* source) {
  return PutText(dest, capacity, source, SECUREC_STRING_MAX_LEN, /*append=*/false);
}

errno_t strncpy_s(char* dest, size_t capacity, const char* source, size_t count) {
  return PutText(dest, capacity, source, count, /*append=*/false);
}

errno_t strcat_s(char* dest, size_t capacity, const char* source) {
  return PutText(dest, capacity, source, SECUREC_STRING_MAX_LEN, /*append=*/true);
}

errno_t strncat_s(char* dest, size_t capacity, const char* source, size_t count) {
  return PutText(dest, capacity, source, count, /*append=*/true);
}

char* strtok_s(char* text, const char* delimiters, char** context) {
  if (delimiters == nullptr || context == nullptr || (text == nullptr && *context == nullptr)) return nullptr;
  return strtok_r(text, delimiters, context);
}

int vsnprintf_s(char* dest, size_t capacity, size_t count, const char* format, va_list arguments) {
  const size_t room = count < capacity ? count + 1 : capacity;
  const int size = Print(dest, capacity, room, format, arguments);
  if (size < 0 || static_cast<size_t>(size) < room) return size;
  return count < capacity ? -1 : Clear(dest, 1, -1);
}

int vsprintf_s(char* dest, size_t capacity, const char* format, va_list arguments) {
  return vsnprintf_s(dest, capacity, capacity, format, arguments);
}

int vsnprintf_truncated_s(char* dest, size_t capacity, const char* format, va_list arguments) {
  const int size = Print(dest, capacity, capacity, format, arguments);
  return size < 0 ? size : std::min(size, static_cast<int>(capacity - 1));
}

int snprintf_s(char* dest, size_t capacity, size_t count, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int size = vsnprintf_s(dest, capacity, count, format, arguments);
  va_end(arguments);
  return size;
}

int sprintf_s(char* dest, size_t capacity, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int size = vsprintf_s(dest, capacity, format, arguments);
  va_end(arguments);
  return size;
}

int snprintf_truncated_s(char* dest, size_t capacity, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int size = vsnprintf_truncated_s(dest, capacity, format, arguments);
  va_end(arguments);
  return size;
}
