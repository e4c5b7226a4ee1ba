// subject CASE NUMBER: small programs for the harness to run. Allocations print a character each: "." for success,
// "M" for out of memory, "D" for a driver error, "?" for anything else.
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>

#include "acl/acl.h"
#include "runtime/rt.h"

namespace {

void Start(int device = 0) {
  aclInit(nullptr);
  aclrtSetDevice(device);
}

void Allocate(size_t size = 1024) {
  void* memory = nullptr;
  const aclError status = aclrtMalloc(&memory, size, ACL_MEM_MALLOC_HUGE_FIRST);
  std::putchar(status == ACL_SUCCESS                       ? '.'
               : status == ACL_ERROR_RT_MEMORY_ALLOCATION  ? 'M'
               : status == ACL_ERROR_RT_DRV_INTERNAL_ERROR ? 'D'
                                                           : '?');
  if (status == ACL_SUCCESS) aclrtFree(memory);
}

// 1 KiB, 2 KiB, ...
void AllocateSeries(int count) {
  for (int index = 1; index <= count; ++index) Allocate(size_t{1024} * index);
}

void Allocations(int count) {
  Start();
  AllocateSeries(count);
}

void Exit(int status) {
  Allocations(1);
  std::exit(status);
}

void LoadWeights() { Allocate(); }

void Callers(int /*number*/) {
  Start();
  Allocate();
  LoadWeights();
  Allocate();
}

void Devices(int count) {
  for (int device = 0; device < count; ++device) {
    Start(device);
    Allocate();
  }
}

void AroundAWait(int /*number*/) {
  Allocations(2);
  aclrtSynchronizeDevice();
  AllocateSeries(2);
}

// Each child in turn, and then the parent.
void Forks(int count) {
  for (int index = 0; index < count; ++index) {
    if (fork() == 0) {
      setenv("RANK", std::to_string(index).c_str(), 1);
      Allocations(2);
      std::putchar(' ');
      std::exit(0);
    }
    wait(nullptr);
  }
  Allocations(2);
}

void ForkInUse(int /*number*/) {
  Allocations(2);
  if (fork() == 0) {
    AllocateSeries(2);
    _exit(0);
  }
  wait(nullptr);
  AllocateSeries(2);
}

void Threads(int count) {
  Start();
  std::thread other([count] {
    aclrtSetDevice(0);
    AllocateSeries(count);
  });
  AllocateSeries(count);
  other.join();
}

void Copy(int /*number*/) {
  Start();
  char text[] = "abcd";
  void* memory = nullptr;
  aclrtMalloc(&memory, sizeof text, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(memory, sizeof text, text, sizeof text, ACL_MEMCPY_HOST_TO_DEVICE);
  aclrtMemcpy(text, sizeof text, memory, sizeof text, ACL_MEMCPY_DEVICE_TO_HOST);
  aclrtFree(memory);
  std::printf("%s", text);
}

void Count(int /*number*/) {
  uint32_t count = 0;
  aclInit(nullptr);
  const aclError status = aclrtGetDeviceCount(&count);
  std::printf("%d %u", status, count);
}

void Chip(int /*number*/) {
  Start();
  const char* name = aclrtGetSocName();
  std::printf("%s", name != nullptr ? name : "none");
}

// Fails unless the allocation took that many milliseconds.
void AtLeast(int milliseconds) {
  const auto start = std::chrono::steady_clock::now();
  Allocations(1);
  std::exit(std::chrono::steady_clock::now() - start >= std::chrono::milliseconds(milliseconds) ? 0 : 1);
}

void Empty(int /*number*/) {
  Start();
  Allocate(0);
}

void Leak(int /*number*/) {
  Start();
  void* memory = nullptr;
  aclrtMalloc(&memory, 64, ACL_MEM_MALLOC_HUGE_FIRST);
}

void Unmodelled(int status) {
  std::printf("%d", rtDebugSetDumpMode(1));
  std::exit(status);
}

void StaticDestructor(int /*number*/) {
  static const struct Holder {
    ~Holder() { aclrtFree(memory); }
    mutable void* memory = nullptr;
  } holder;
  Start();
  aclrtMalloc(&holder.memory, 64, ACL_MEM_MALLOC_HUGE_FIRST);
}

void WildPointer(int /*number*/) {
  Start();
  void* memory = nullptr;
  aclrtMalloc(&memory, 64, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(memory, 64, reinterpret_cast<void*>(0x10000), 64, ACL_MEMCPY_HOST_TO_DEVICE);
}

void Deadlock(int /*number*/) {
  Start();
  aclrtStream stream = nullptr;
  aclrtCreateStream(&stream);
  aclrtLaunchHostFunc(
      stream, [](void* own) { aclrtSynchronizeStream(own); }, stream);
  aclrtSynchronizeStream(stream);
}

// Prints "ready", and then the number of each SIGINT or SIGUSR1 until SIGTERM comes.
void TakeSignals(int /*number*/) {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : {SIGINT, SIGUSR1, SIGTERM}) sigaddset(&set, number);
  sigprocmask(SIG_BLOCK, &set, nullptr);
  std::printf("ready");
  for (int number = 0; sigwait(&set, &number) == 0 && number != SIGTERM;) std::printf(" %d", number);
}

void SmallStack(int kibibytes) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{1024} * kibibytes);
  pthread_t thread{};
  const auto work = [](void* /*argument*/) -> void* {
    Allocations(1);
    return nullptr;
  };
  if (pthread_create(&thread, &attributes, work, nullptr) == 0) pthread_join(thread, nullptr);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  const std::map<std::string, void (*)(int)> cases = {
      {"allocations", Allocations},
      {"around-a-wait", AroundAWait},
      {"at-least", AtLeast},
      {"callers", Callers},
      {"chip", Chip},
      {"copy", Copy},
      {"count", Count},
      {"deadlock", Deadlock},
      {"devices", Devices},
      {"empty", Empty},
      {"exit", Exit},
      {"fork-in-use", ForkInUse},
      {"forks", Forks},
      {"leak", Leak},
      {"small-stack", SmallStack},
      {"static-destructor", StaticDestructor},
      {"take-signals", TakeSignals},
      {"threads", Threads},
      {"unmodelled", Unmodelled},
      {"wild-pointer", WildPointer},
  };
  cases.at(argv[1])(std::stoi(argv[2]));
  return 0;
}
