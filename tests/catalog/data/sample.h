#pragma once
#include "sub/base.h"

#pragma pack(push, 2)
typedef struct {
  char tag;
  uint64_t count;
  union {
    uint32_t word;
    double real;
  } either;
} Tight, *TightHandle;
#pragma pack(pop)

struct __attribute__((packed)) Packed {
  char tag;
  struct {
    char first;
    int second;
  } loose[2];
};

typedef struct Mixed {
  uint8_t low : 3;
  uint8_t : 2;
  uint8_t high : 3;
  char name[5];
  const char* label;
  struct {
    int x;
    int y;
  };
  union {
    int whole;
    float part;
  };
  enum Colour { kRed, kGreen } colour;
  int aligned __attribute__((aligned(32)));
  void (*callbacks[2])(int);
  uint8_t rest[];
} Mixed;

typedef struct Point {
  int x;
  int y;
#ifdef __cplusplus
  constexpr Point(int at = 3) : x(at), y{(2)} {}
#endif
} Point;

SAMPLE_API Status Open(const char* path, Level level, Session** session);
Status Describe(Session* session, char* text, size_t text_size, int flags, char* unbounded);
Status Exchange(const Mixed* in, Mixed* both, TightHandle handle, Tight value, const int* items, int array[], int*);
void Log(void (*sink)(const char*), const char* format, ...);
int Count(void);
static inline int Twice(int x) { return 2 * x; }
#ifdef __cplusplus
int OnlyInCpp(int x = 4);
#endif
