#include "harness/launch/process_tree.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <cstdlib>

#include "harness/launch/descendants.h"
#include "stubs/core/descriptor.h"

namespace fakenpu::harness {
namespace {

// Orders reach the keeper as the value of a queued signal. Any other value is a signal for the command.
constexpr int kKillAll = 0;
constexpr int kStopLingering = -1;

int OrderSignal() { return SIGRTMIN; }

// Lives in the keeper process, with every signal blocked.
class Keeper {
 public:
  Keeper(ProcessTree::Ending& ending, Clock::duration linger) : ending_(ending), linger_(linger) {}

  void Start(const Command& command, const Environment& environment, const Streams& streams, const Signals& signals) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    std::vector<char*> arguments;
    arguments.reserve(command.arguments.size() + 1);
    for (const std::string& argument : command.arguments) arguments.push_back(const_cast<char*>(argument.c_str()));
    arguments.push_back(nullptr);
    for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
    for (int number = 0; number < static_cast<int>(streams.size()); ++number) {
      if (streams[number] >= 0) dup2(streams[number], number);
    }
    command_ = Spawn(command.program.c_str(), arguments.data(), signals);
    if (command_ < 0) ending_.start_error = errno;
    // The command stays in the harness's process group, for the terminal. We must survive a SIGKILL of that group.
    setpgid(0, 0);
  }

  void Watch() {
    sigset_t events;
    sigemptyset(&events);
    sigaddset(&events, SIGCHLD);
    sigaddset(&events, OrderSignal());
    while (Reap(WNOHANG)) {
      const Clock::time_point deadline = command_ > 0 ? Clock::time_point::max() : command_end_ + linger_;
      if (Clock::now() >= deadline) return KillAll();
      const std::optional<siginfo_t> signal = WaitForSignal(events, deadline);
      if (!signal || signal->si_signo == SIGCHLD) continue;
      const int order = signal->si_code == SI_QUEUE ? signal->si_value.sival_int : kKillAll;
      if (order == kKillAll) return KillAll();
      if (order == kStopLingering) {
        linger_ = {};
      } else if (command_ > 0) {
        kill(command_, order);
      }
    }
  }

 private:
  // Not posix_spawn, which cannot have the command die with its parent.
  [[gnu::noinline]] pid_t Spawn(const char* program, char** arguments, const Signals& signals) {
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork): it makes system calls alone.
    const pid_t child = vfork();
    if (child != 0) return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signals.Restore();
    execvp(program, arguments);
    ending_.start_error = errno;
    _exit(kCannotRun);
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
  }

  // Collects every child that has ended; with 0 for WNOHANG, at least one. Returns whether any is left.
  bool Reap(int options) {
    int status = 0;
    pid_t child = 0;
    while ((child = waitpid(-1, &status, std::exchange(options, WNOHANG) | __WALL)) > 0) {
      if (child != command_) continue;
      ending_.wait_status = status;
      command_ = 0;
      command_end_ = Clock::now();
    }
    return child == 0;
  }

  void KillAll() {
    if (!Reap(WNOHANG)) return;
    ending_.cut_short = command_ > 0;
    std::string names;
    for (const Descendant& process : Descendants()) {
      names += fmt::format("{}{} ({})", names.empty() ? "" : ", ", process.name, process.pid);
    }
    if (!ending_.cut_short) names.copy(ending_.stragglers.data(), ending_.stragglers.size() - 1);
    // Some may fork meanwhile, and some may be beyond our rights.
    bool killed = false;
    do {
      killed = false;
      for (const Descendant& process : Descendants()) killed |= kill(process.pid, SIGKILL) == 0;
    } while (killed && Reap(0));
  }

  ProcessTree::Ending& ending_;
  Clock::duration linger_;
  pid_t command_ = 0;  // Positive while it runs.
  Clock::time_point command_end_;
};

}  // namespace

ProcessTree::ProcessTree(const Command& command, const Environment& environment, const Streams& streams,
                         Clock::duration linger, const Signals& signals)
    : shared_(sizeof(Ending), MAP_SHARED) {
  auto& ending = *reinterpret_cast<Ending*>(shared_.data());
  ending.wait_status = SIGKILL;  // What becomes of the command if the keeper is killed.
  sigset_t all;
  sigset_t earlier;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &earlier);
  const pid_t harness = getpid();
  keeper_ = fork();
  if (keeper_ == 0) {
    prctl(PR_SET_PDEATHSIG, OrderSignal());
    if (getppid() == harness) {
      Keeper keeper(ending, linger);
      keeper.Start(command, environment, streams, signals);
      keeper.Watch();
    }
    _exit(0);
  }
  sigprocmask(SIG_SETMASK, &earlier, nullptr);
  CheckSystem(keeper_, "cannot start a process");
}

ProcessTree::~ProcessTree() {
  Kill();
  if (keeper_ > 0) waitpid(keeper_, nullptr, 0);
}

void ProcessTree::Send(int signal) const { Order(signal); }

void ProcessTree::StopLingering() const { Order(kStopLingering); }

void ProcessTree::Kill() const { Order(kKillAll); }

void ProcessTree::Order(int order) const {
  if (keeper_ > 0) sigqueue(keeper_, OrderSignal(), sigval{order});
}

bool ProcessTree::Ended() {
  if (keeper_ > 0 && waitpid(keeper_, nullptr, WNOHANG) != 0) keeper_ = 0;
  return keeper_ == 0;
}

}  // namespace fakenpu::harness
