// What host programs do to the libraries that they hold. `guest CASE` prints "done" if all went well.
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "acl/acl.h"

#define HOLDS(condition) Holds(condition, #condition, __LINE__)

static void Holds(int holds, const char* text, int line) {
  if (holds) return;
  printf("line %d: %s\n", line, text);
  fflush(stdout);
  _exit(1);
}

static void Mark(void* flag) { *(int*)flag = 1; }

// Touches memory, a stream and a thread of the runtime's.
static void Work(void) {
  void* memory = NULL;
  aclrtStream stream = NULL;
  char back[64] = {0};
  int marked = 0;
  HOLDS(aclrtSetDevice(0) == 0 && aclrtCreateStream(&stream) == 0);
  HOLDS(aclrtMalloc(&memory, sizeof back, ACL_MEM_MALLOC_HUGE_FIRST) == 0);
  HOLDS(aclrtMemsetAsync(memory, sizeof back, 7, sizeof back, stream) == 0);
  HOLDS(aclrtLaunchHostFunc(stream, Mark, &marked) == 0 && aclrtSynchronizeStream(stream) == 0 && marked);
  HOLDS(aclrtMemcpy(back, sizeof back, memory, sizeof back, ACL_MEMCPY_DEVICE_TO_HOST) == 0 && back[63] == 7);
  HOLDS(aclrtFree(memory) == 0 && aclrtDestroyStream(stream) == 0 && aclrtResetDevice(0) == 0);
}

static void ChildSucceeds(void) {
  int status = 0;
  HOLDS(wait(&status) > 0 && status == 0);
}

static atomic_int stop;

static void* KeepWorking(void* unused) {
  while (!stop) Work();
  return unused;
}

static void ForkAmongThreads(void) {
  pthread_t threads[3];
  for (int index = 0; index < 3; ++index) pthread_create(&threads[index], NULL, KeepWorking, NULL);
  for (int round = 0; round < 50; ++round) {
    if (fork() == 0) {
      Work();
      _exit(0);
    }
    ChildSucceeds();
  }
  stop = 1;
  for (int index = 0; index < 3; ++index) pthread_join(threads[index], NULL);
}

static void* WorkOnce(void* unused) {
  Work();
  return unused;
}

// Each round is a process in which nothing has been set up yet.
static void ForkDuringTheFirstCall(void) {
  for (int round = 0; round < 300; ++round) {
    if (fork() == 0) {
      pthread_t thread;
      pthread_create(&thread, NULL, WorkOnce, NULL);
      usleep(round);
      if (fork() == 0) {
        alarm(30);
        Work();
        _exit(0);
      }
      ChildSucceeds();
      _exit(pthread_join(thread, NULL));
    }
    ChildSucceeds();
  }
}

static void ManyThreadsAndProcesses(void) {
  for (int child = 0; child < 16; ++child) {
    if (fork() != 0) continue;
    pthread_t threads[64];
    for (int index = 0; index < 64; ++index) pthread_create(&threads[index], NULL, WorkOnce, NULL);
    for (int index = 0; index < 64; ++index) pthread_join(threads[index], NULL);
    _exit(0);
  }
  for (int child = 0; child < 16; ++child) ChildSucceeds();
}

static void* AskOnce(void* unused) {
  HOLDS(aclrtGetSocName() != NULL);
  return unused;
}

static void ShortLivedThreads(void) {
  for (int round = 0; round < 3000; ++round) {
    pthread_t thread;
    HOLDS(pthread_create(&thread, NULL, AskOnce, NULL) == 0 && pthread_join(thread, NULL) == 0);
  }
}

// What the old image held is given back.
static void Exec(void) {
  void* most = NULL;
  HOLDS(aclrtSetDevice(0) == 0 && aclrtMalloc(&most, (size_t)40 << 30, ACL_MEM_MALLOC_HUGE_FIRST) == 0);
  if (getenv("AGAIN") == NULL) {
    setenv("AGAIN", "1", 1);
    execl("/proc/self/exe", "guest", "Exec", NULL);
  }
  HOLDS(aclrtFree(most) == 0);
}

static void ClosesEveryDescriptor(void) {
  for (int round = 0; round < 3; ++round) {
    closefrom(3);
    Work();
  }
}

static void WorkInKeyDestructor(void* unused) { WorkOnce(unused); }

static void* LeaveWorkBehind(void* key) {
  Work();
  pthread_setspecific(*(pthread_key_t*)key, key);
  return NULL;
}

static int work_in_destructor;

__attribute__((destructor)) static void Destructor(void) {
  if (work_in_destructor) Work();
}

static void CallsWhileEnding(void) {
  atexit(Work);
  work_in_destructor = 1;
  Work();
  pthread_key_t key;
  pthread_t thread;
  pthread_key_create(&key, WorkInKeyDestructor);
  HOLDS(pthread_create(&thread, NULL, LeaveWorkBehind, &key) == 0 && pthread_join(thread, NULL) == 0);
}

static void ExitsAmongThreads(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, KeepWorking, NULL);
  usleep(20000);
}

static sigjmp_buf recovery;

static void Recover(int number) { siglongjmp(recovery, number); }

static void OwnFaultHandler(void) {
  signal(SIGSEGV, Recover);
  Work();
  for (volatile int round = 0; round < 100; ++round) {
    if (sigsetjmp(recovery, 1) == 0) HOLDS(*(volatile int*)(uintptr_t)(round + 8) == 12345);
  }
  Work();
}

static void LeavesErrnoAndSignalsAlone(void) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGUSR1);
  errno = EDOM;
  Work();
  HOLDS(aclInit("/no/such/file") == ACL_ERROR_INVALID_FILE && errno == EDOM);
  // Our threads are running by now, and would die of this if they took it.
  int number = 0;
  sigprocmask(SIG_BLOCK, &set, NULL);
  HOLDS(kill(getpid(), SIGUSR1) == 0 && sigwait(&set, &number) == 0);
}

static void BeyondTheAddressSpace(void) {
  void* memory = NULL;
  Work();
  HOLDS(aclrtSetDevice(0) == 0);
  HOLDS(aclrtMalloc(&memory, (size_t)32 << 30, ACL_MEM_MALLOC_HUGE_FIRST) == ACL_ERROR_RT_MEMORY_ALLOCATION);
  HOLDS(strstr(aclGetRecentErrMsg(), "address space") != NULL);
  for (int round = 0; round < 100; ++round) {
    HOLDS(aclrtMalloc(&memory, 64 << 20, ACL_MEM_MALLOC_HUGE_FIRST) == 0 && aclrtFree(memory) == 0);
  }
  Work();
}

int main(int argc, char** argv) {
#define CASE(name) \
  if (argc > 1 && strcmp(argv[1], #name) == 0 && (name(), 1)) puts("done")
  CASE(Work);
  CASE(ForkAmongThreads);
  CASE(ForkDuringTheFirstCall);
  CASE(ManyThreadsAndProcesses);
  CASE(ShortLivedThreads);
  CASE(Exec);
  CASE(ClosesEveryDescriptor);
  CASE(CallsWhileEnding);
  CASE(ExitsAmongThreads);
  CASE(OwnFaultHandler);
  CASE(LeavesErrnoAndSignalsAlone);
  CASE(BeyondTheAddressSpace);
}
