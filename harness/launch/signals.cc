#include "harness/launch/signals.h"

#include <algorithm>

namespace fakenpu::harness {

std::optional<siginfo_t> WaitForSignal(const sigset_t& set, Clock::time_point deadline) {
  const std::chrono::nanoseconds left = std::max(deadline - Clock::now(), Clock::duration::zero());
  const timespec time{left / std::chrono::seconds(1), (left % std::chrono::seconds(1)).count()};
  siginfo_t signal{};
  if (sigtimedwait(&set, &signal, &time) < 0) return std::nullopt;
  return signal;
}

// Were SIGCHLD ignored, children would leave no status.
Signals::Signals() : earlier_child_action_(std::signal(SIGCHLD, SIG_DFL)) {
  sigemptyset(&held_);
  for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM}) {
    // What nohup or a shell has us ignore stays ignored.
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&held_, number);
  }
  sigprocmask(SIG_BLOCK, &held_, &earlier_mask_);
}

void Signals::Restore() const {
  std::signal(SIGCHLD, earlier_child_action_);
  sigprocmask(SIG_SETMASK, &earlier_mask_, nullptr);
}

}  // namespace fakenpu::harness
