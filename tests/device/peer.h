// A second process for a test.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include "tests/device/program.h"

namespace fakenpu::test {

// One end of a line between parent and child, which the checks cannot see.
class Peer {
 public:
  // The child runs `body` and exits.
  explicit Peer(const std::function<void(Peer&)>& body) {
    int down[2];
    int up[2];
    OK(pipe(down) | pipe(up));
    const pid_t parent = getpid();
    pid = fork();
    const bool child = pid == 0;
    in_ = child ? down[0] : up[0];
    out_ = child ? up[1] : down[1];
    close(child ? down[1] : up[1]);
    if (!child) return;
    pid = parent;
    body(*this);
    std::exit(testing::Test::HasFailure() ? 1 : 0);
  }

  template <typename T = char>
  void Send(const T& value = {}) const {
    EXPECT_EQ(write(out_, &value, sizeof value), static_cast<ssize_t>(sizeof value));
  }

  template <typename T = char>
  T Receive() const {
    T value{};
    EXPECT_EQ(read(in_, &value, sizeof value), static_cast<ssize_t>(sizeof value));
    return value;
  }

  int Join() const {
    int status = -1;
    waitpid(pid, &status, 0);
    return status;
  }

  pid_t pid;

 private:
  int in_;
  int out_;
};

}  // namespace fakenpu::test
