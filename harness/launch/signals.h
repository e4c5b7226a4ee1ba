// Signals as events to wait for, with no handler.
#pragma once

#include <chrono>
#include <csignal>
#include <optional>

namespace fakenpu::harness {

using Clock = std::chrono::steady_clock;

// For one of the blocked signals in `set`. Nothing if the deadline comes first, or the process was stopped meanwhile.
std::optional<siginfo_t> WaitForSignal(const sigset_t& set, Clock::time_point deadline);

// While this lives, SIGCHLD and the signals that a command should get in our place wait to be taken. One serves any
// number of runs. The process must have no other thread.
class Signals {
 public:
  Signals();
  Signals(const Signals&) = delete;
  Signals& operator=(const Signals&) = delete;
  ~Signals() { Restore(); }

  std::optional<siginfo_t> Wait(Clock::time_point deadline) const { return WaitForSignal(held_, deadline); }

  // Puts things back as they were found, as a command must inherit them.
  void Restore() const;

 private:
  sigset_t held_{};
  sigset_t earlier_mask_{};
  sighandler_t earlier_child_action_;
};

// Whether it was a key, such as Ctrl-C. The terminal has then sent it to the command too.
inline bool IsFromKeyboard(const siginfo_t& signal) {
  return signal.si_code == SI_KERNEL && (signal.si_signo == SIGINT || signal.si_signo == SIGQUIT);
}

}  // namespace fakenpu::harness
