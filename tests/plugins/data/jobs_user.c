#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "acl/acl.h"
#include "jobs.h"

int main(int argc, char** argv) {
  if (argc != 2 || aclrtSetDevice(0) != 0) return 2;
  if (strcmp(argv[1], "wait") == 0) return job_wait(NULL);
  if (strcmp(argv[1], "size") == 0) return (int)job_size(NULL);
  if (strcmp(argv[1], "throw") == 0) return job_throw() == 0;
  const long page = sysconf(_SC_PAGESIZE);
  char* pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + page, page, PROT_NONE);
  // NOLINTNEXTLINE(bugprone-not-null-terminated-result): that is the point.
  return job_name(memcpy(pages + page - 3, "key", 3), 0, 3) || job_finish((struct job*)pages);
}
