/* The commonly used bounds-checked functions of libc_sec.so. Its scanf and wide-character families are absent. */
#pragma once

#include <errno.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef EOK
#define EOK 0
#endif

/* With these, the destination has been cleared. */
#define EINVAL_AND_RESET 150
#define ERANGE_AND_RESET 162
#define EOVERLAP_AND_RESET 182

#define SECUREC_MEM_MAX_LEN 0x7fffffffUL
#define SECUREC_STRING_MAX_LEN 0x7fffffffUL

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef int errno_t;

errno_t memset_s(void* dest, size_t capacity, int value, size_t count);
errno_t memcpy_s(void* dest, size_t capacity, const void* source, size_t count);
errno_t memmove_s(void* dest, size_t capacity, const void* source, size_t count);

errno_t strcpy_s(char* dest, size_t capacity, const char* source);
errno_t strncpy_s(char* dest, size_t capacity, const char* source, size_t count);
errno_t strcat_s(char* dest, size_t capacity, const char* source);
errno_t strncat_s(char* dest, size_t capacity, const char* source, size_t count);
char* strtok_s(char* text, const char* delimiters, char** context);

/* Text that does not fit gives -1 and an empty string. */
int sprintf_s(char* dest, size_t capacity, const char* format, ...);
int vsprintf_s(char* dest, size_t capacity, const char* format, va_list arguments);

/* The same, but with count < capacity, longer text gives -1 and its first `count` characters. */
int snprintf_s(char* dest, size_t capacity, size_t count, const char* format, ...);
int vsnprintf_s(char* dest, size_t capacity, size_t count, const char* format, va_list arguments);

/* These keep what fits, and return its length. */
int snprintf_truncated_s(char* dest, size_t capacity, const char* format, ...);
int vsnprintf_truncated_s(char* dest, size_t capacity, const char* format, va_list arguments);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
