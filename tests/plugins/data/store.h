/* What real headers are like: C only, in parts, and with all that does not fit a word. */
#include <stdarg.h>
#include <unistd.h>

#include "store_part.h"

#define STORE_BEGIN {
#define STORE_OK 0
#define STORE_FULL (-2)
#define STORE_NOMEM (-3)
#define STORE_MAX_ITEMS (1 << 4)

struct store_pair {
  int first;
  double second;
};

extern int store_generation;

#ifdef __cplusplus
void* store_new(int);
#else
void* store_new(int class);
#endif
int store_put(const char* key, size_t len);
int store_put_twice(const char* key);
int store_count(void);
int store_weigh(int grams);
size_t store_room(void);
double store_sum(const char* kinds, ...);
float store_blend(struct store_pair pair, float factor);
struct store_pair store_split(int number);
int store_each(int (*visit)(void));
int store_sync(void);
static inline int store_twice(int number) { return 2 * number; }
