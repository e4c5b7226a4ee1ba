// Correct until a call fails. Each marked line says what a sweep must find there, unless FIXED is defined.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "acl/acl.h"

#ifndef FIXED
#define FIXED 0
#endif

enum { kSize = 64, kBuffers = 5 };
static const aclrtMemMallocPolicy kPolicy = ACL_MEM_MALLOC_HUGE_FIRST;

static int Retries(void) {
  void* memory = NULL;
  for (int attempt = 0; attempt < 2 && memory == NULL; ++attempt) aclrtMalloc(&memory, kSize, kPolicy);  // recovered
  return aclrtFree(memory);                                                                              // reported
}

static int Leaks(void) {
  void* buffers[kBuffers];
  int made = 0;
  while (made < kBuffers && aclrtMalloc(&buffers[made], kSize, kPolicy) == 0) ++made;  // reported leak leak
  int failed = made < kBuffers;
  if (failed && !FIXED) return 1;
  while (made > 0) failed |= aclrtFree(buffers[--made]);  // reported reported reported
  return failed;
}

static int Crashes(void) {
  void* host = NULL;
  if (aclrtMallocHost(&host, kSize) != 0 && FIXED) return 1;  // crash
  *(volatile char*)host = 1;
  return aclrtFreeHost(host);
}

static int FreesInFlight(void) {
  void* memory = NULL;
  if (aclrtMalloc(&memory, kSize, kPolicy) != 0) return 1;
  int failed = aclrtMemsetAsync(memory, kSize, 1, kSize, NULL);  // misuse reported
  failed |= aclrtMemsetAsync(memory, kSize, 2, kSize, NULL);     // misuse reported
  if (!failed || FIXED) failed |= aclrtSynchronizeStream(NULL);  // reported
  return aclrtFree(memory) | failed;
}

static void* IgnoresOnAThread(void* unused) {
  uint32_t count = 0;
  aclrtGetDeviceCount(&count);  // ignored
  return unused;
}

static int AbortsInAChild(void) {
  if (fork() == 0) _exit(strlen(aclrtGetSocName()) == 0);  // crash
  int status = 0;
  wait(&status);
  if (aclrtSynchronizeDevice() != 0) abort();  // aborted
  return status;
}

static int Hangs(void) {
  aclrtEvent event = NULL;
  if (aclrtCreateEvent(&event) != 0) return FIXED ? 1 : pause();  // hang
  return aclrtDestroyEvent(event);
}

int main(int argc, char** argv) {
  if (argc > 1) puts(argv[1]);
  fflush(stdout);
  if (aclrtSetDevice(0) != 0) return 1;
  pthread_t thread;
  pthread_create(&thread, NULL, IgnoresOnAThread, NULL);
  const int failed =
      Retries() || Leaks() || Crashes() || FreesInFlight() || pthread_join(thread, NULL) || AbortsInAChild() || Hangs();
  aclrtResetDevice(0);
  return failed;
}
