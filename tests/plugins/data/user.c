#include <errno.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "acl/acl.h"
#include "store.h"

int store_undeclared(void);

static jmp_buf back;
static int Leave(void) { longjmp(back, 1); }
static int Visit(void) { return store_put("inner", 5); }

static void JumpOutOfACall(void) {
  if (setjmp(back) == 0) store_each(Leave);
}

static int Everything(void) {
  int part = 0;
  store_put_twice("a");
  store_each(Visit);
  JumpOutOfACall();
  store_part(&part);
  printf("%d %d %d %d %d %g ", store_count(), store_generation, store_undeclared(), part, store_split(9).first,
         store_blend((struct store_pair){1, 0.5}, 2));
  printf("%g ",
         store_sum("idididididididididid", 1, 1., 2, 2., 3, 3., 4, 4., 5, 5., 6, 6., 7, 7., 8, 8., 9, 9., 1, 2.));
  store_sync();
  printf("%d\n", errno);
  return 0;
}

static int Unterminated(void) {
  const long page = sysconf(_SC_PAGESIZE);
  char* pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + page, page, PROT_NONE);
  // NOLINTNEXTLINE(bugprone-not-null-terminated-result): that is the point.
  printf("put %d, last error ", store_put(memcpy(pages + page - 3, "key", 3), 3));
  printf("%d\n", aclGetRecentErrMsg() != NULL);
  return 0;
}

static int Careless(void) {
  char* block = store_new(8);
  *block = 1;
  free(block);
  if (store_count() != 0 || store_room() != 0 || store_weigh(0) != 0 || store_weigh(30) != 30) abort();
  return store_put("a", 1) != STORE_OK;
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  if (strcmp(argv[1], "split") == 0) return store_split(1).first;
  if (strcmp(argv[1], "careless") == 0) return Careless();
  return strcmp(argv[1], "unterminated") == 0 ? Unterminated() : Everything();
}
