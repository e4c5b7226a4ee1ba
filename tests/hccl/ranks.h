// What a program of several ranks needs, whether they are threads or processes.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "hccl/hccl.h"

#define CHECK(condition) ::fakenpu::test::Check((condition), #condition, __LINE__)
#define OK(call) CHECK((call) == 0)

namespace fakenpu::test {

inline void Check(bool holds, const char* text, int line) {
  if (holds) return;
  std::fprintf(stderr, "line %d: %s\n", line, text);
  _exit(1);
}

inline void Say(const std::string& what, int number) { dprintf(STDOUT_FILENO, "%s %d\n", what.c_str(), number); }

template <typename T>
class Buffer {
 public:
  explicit Buffer(const std::vector<T>& values) : size_(values.size() * sizeof(T)) {
    OK(aclrtMalloc(&data_, size_, ACL_MEM_MALLOC_HUGE_FIRST));
    OK(aclrtMemcpy(data_, size_, values.data(), size_, ACL_MEMCPY_HOST_TO_DEVICE));
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { OK(aclrtFree(data_)); }

  T* get() const { return static_cast<T*>(data_); }

  std::vector<T> Read() const {
    std::vector<T> values(size_ / sizeof(T));
    OK(aclrtMemcpy(values.data(), size_, data_, size_, ACL_MEMCPY_DEVICE_TO_HOST));
    return values;
  }

 private:
  size_t size_;
  void* data_ = nullptr;
};

// A device with a stream, and the communicator once there is one.
struct Rank {
  Rank(int id, int size) : id(id), size(size) {
    OK(aclrtSetDevice(id));
    OK(aclrtCreateStream(&stream));
  }
  Rank(const Rank&) = delete;
  Rank& operator=(const Rank&) = delete;
  ~Rank() {
    OK(aclrtSetDevice(id));
    if (comm != nullptr) OK(HcclCommDestroy(comm));
    OK(aclrtDestroyStream(stream));
  }

  aclError Wait() const { return aclrtSynchronizeStream(stream); }

  const int id;
  const int size;
  aclrtStream stream = nullptr;
  HcclComm comm = nullptr;
};

// One process tells another that it has come so far.
class Signal {
 public:
  Signal() { OK(pipe(ends_)); }
  void Give() const { CHECK(write(ends_[1], "", 1) == 1); }
  void Await() const {
    char byte = 0;
    CHECK(read(ends_[0], &byte, 1) == 1);
  }

 private:
  int ends_[2] = {};
};

// Rank 0 is the caller. The others are processes with $RANK set, which may be killed, or with $THREADS threads.
inline void Spawn(int size, const std::function<void(Rank&)>& body) {
  const auto run = [&](int id) {
    Rank rank(id, size);
    body(rank);
  };
  std::vector<std::thread> threads;
  for (int id = 1; id < size; ++id) {
    if (std::getenv("THREADS") != nullptr) {
      threads.emplace_back(run, id);
    } else if (fork() == 0) {
      setenv("RANK", std::to_string(id).c_str(), 1);
      run(id);
      _exit(0);
    }
  }
  run(0);
  for (std::thread& thread : threads) thread.join();
  for (int status = 0; wait(&status) > 0;) CHECK(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
}

// The same, with root info that rank 0 gets by `make` and sends to the others through a pipe.
inline void Meet(int size, HcclResult (*make)(HcclRootInfo*), const std::function<void(Rank&, HcclRootInfo&)>& body) {
  std::vector<int> pipes(2 * static_cast<size_t>(size));
  for (size_t end = 0; end < pipes.size(); end += 2) OK(pipe(&pipes[end]));
  Spawn(size, [&](Rank& rank) {
    HcclRootInfo info;
    if (rank.id == 0) OK(make(&info));
    for (size_t end = 1; rank.id == 0 && end < pipes.size(); end += 2)
      CHECK(write(pipes[end], &info, sizeof info) == sizeof info);
    CHECK(read(pipes[2 * static_cast<size_t>(rank.id)], &info, sizeof info) == sizeof info);
    body(rank, info);
  });
}

// The same, with a communicator.
inline void Team(int size, const std::function<void(Rank&)>& body) {
  Meet(size, HcclGetRootInfo, [&](Rank& rank, HcclRootInfo& info) {
    OK(HcclCommInitRootInfo(size, &info, rank.id, &rank.comm));
    body(rank);
  });
}

}  // namespace fakenpu::test
