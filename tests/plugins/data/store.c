#include "store.h"

#include <errno.h>
#include <stdlib.h>

int store_generation = 7;
static int items;

void* store_new(int class) { return malloc(class); }
int store_put(const char* key, size_t len) {
  return key != NULL && len != 0 ? ++items, ++store_generation, 0 : STORE_FULL;
}
int store_put_twice(const char* key) { return store_put(key, 1) != 0 ? STORE_FULL : store_put(key, 1); }
int store_count(void) { return items; }
int store_weigh(int grams) { return grams; }
size_t store_room(void) { return 0; }
float store_blend(struct store_pair pair, float factor) { return (pair.first + pair.second) * factor; }
struct store_pair store_split(int number) {
  return (struct store_pair){number, 0.5};
}
int store_each(int (*visit)(void)) { return visit(); }
int store_sync(void) { return errno = EROFS, -1; }
part_status store_part(int* out) { return *out = 5, PART_OK; }
int store_undeclared(void) { return 42; }

double store_sum(const char* kinds, ...) {
  va_list rest;
  va_start(rest, kinds);
  double sum = 0;
  for (; *kinds != '\0'; ++kinds) sum = 2 * sum + (*kinds == 'i' ? va_arg(rest, int) : va_arg(rest, double));
  va_end(rest);
  return sum;
}
