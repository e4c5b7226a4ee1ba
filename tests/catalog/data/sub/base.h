/* A comment that must not reach the catalogue. */
#ifndef SAMPLE_BASE_H
#define SAMPLE_BASE_H
#include <stddef.h>
#include <stdint.h>

#define SAMPLE_API __attribute__((visibility("default")))
#define SAMPLE_ONE 1U
#define SAMPLE_FLAGS (SAMPLE_ONE << 4 | /* why */ 3)
// clang-format off
#define SAMPLE_NEGATIVE \
(-7)
// clang-format on
#define SAMPLE_VERSION "1.2"
#define SAMPLE_WORD uint16_t
#define SAMPLE_MAX(a, b) ((a) > (b) ? (a) : (b))
#define SAMPLE_LARGER SAMPLE_MAX(1, 2)
#define SAMPLE_ADVICE "Please use something else"

typedef int32_t Status;
static const Status SAMPLE_OK = 0;
static const Status SAMPLE_ERROR_BUSY = 5;
static const Status SAMPLE_ERROR_AGAIN = 5;
static const uint64_t SAMPLE_ALL = ~0ULL;
typedef struct Session Session;
typedef enum { kLow = -1, kHigh = 0x7fffffff } Level;
enum Wide { kTop = 0xffffffffU };

#ifndef SAMPLE_SHARED
#define SAMPLE_SHARED
typedef struct {
  int shared;
} Shared;
#endif
#endif
