#include "stubs/core/crash.h"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "stubs/core/ending.h"
#include "stubs/core/layer.h"
#include "stubs/core/process.h"
#include "stubs/core/services.h"

// Present only in a sanitized program.
extern "C" [[gnu::weak, gnu::visibility("default")]] void __sanitizer_set_death_callback(void (*callback)());
extern "C" [[gnu::weak, gnu::visibility("default")]] int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace fakenpu {
namespace {

// Some runtimes take faults as a matter of course; they must not fill the ledger.
constexpr int kMostFaultsNoted = 32;
constexpr unsigned kSecondsToReport = 20;
constexpr size_t kSignalStackSize = 512 << 10;

struct sigaction earlier_segv;
struct sigaction earlier_bus;
std::atomic<int> faults{0};
thread_local bool in_earlier_handler = false;
std::atomic<std::atomic<uint64_t>*> last_crash{nullptr};

void NoteFault(int number, const siginfo_t& info) {
  // Static, since a handler's own stack may be small. A second faulting thread does without a stack.
  static std::array<Frame, kMostFrames> frames;
  static std::atomic_flag busy = ATOMIC_FLAG_INIT;
  if (busy.test_and_set()) return;
  const Stack stack = InterruptedStack(frames);
  const auto address = reinterpret_cast<uintptr_t>(info.si_addr);
  if (!backend::ReportHostAccess(address, stack)) {
    const Call* call = this_thread != nullptr ? this_thread->call : nullptr;
    char text[200];
    const auto end =
        fmt::format_to_n(text, sizeof text, "{} at address {:#x}{}{}", number == SIGSEGV ? "SIGSEGV" : "SIGBUS",
                         address, call != nullptr ? " in " : "", call != nullptr ? call->function.name : "");
    WithdrawCrash();
    last_crash = TopLayerUnlocked()->ledger().Add({NoteKind::kFinding,
                                                   static_cast<uint32_t>(FindingKind::kCrash),
                                                   call != nullptr ? call->id : kNoFunction,
                                                   {text, static_cast<size_t>(end.out - text)},
                                                   {{{"", stack}}}});
    ++layers_version;  // So that the next call, if there is one, withdraws it.
  }
  busy.clear();
}

// Otherwise a shell or a parent would turn a sanitizer's report into a clean failure.
void OnSanitizerDeath() {
  if (in_earlier_handler) return;  // The fault has been noted.
  TopLayerUnlocked()->ledger().Add({NoteKind::kFinding,
                                    static_cast<uint32_t>(FindingKind::kCrash),
                                    kNoFunction,
                                    "a sanitizer ended the process; see its report",
                                    {}});
}

// A thread that overflows its stack has none left for the handler.
void GiveSignalStack(Thread& thread) {
  stack_t stack{};
  if (thread.signal_stack.data() != nullptr || sigaltstack(nullptr, &stack) != 0 || stack.ss_flags != SS_DISABLE)
    return;
  thread.signal_stack = Mapping(kSignalStackSize, MAP_PRIVATE);
  stack = {thread.signal_stack.data(), 0, kSignalStackSize};
  sigaltstack(&stack, nullptr);
}

void OnFault(int number, siginfo_t* info, void* context) {
  const struct sigaction& earlier = number == SIGSEGV ? earlier_segv : earlier_bus;
  const bool handled = earlier.sa_handler != SIG_DFL && earlier.sa_handler != SIG_IGN;
  const bool sent = info->si_code <= 0;
  if (!sent && (!handled || faults++ < kMostFaultsNoted)) NoteFault(number, *info);
  if (!handled) {
    if (sent && earlier.sa_handler == SIG_IGN) return;
    signal(number, SIG_DFL);
    // Printing is not safe here, but the process is lost anyway; the alarm ends it if the printing hangs.
    alarm(kSecondsToReport);
    if (!sent) JudgeOwnScenario(128 + number, true);
    if (sent) raise(number);
    return;
  }
  if ((earlier.sa_flags & SA_RESETHAND) != 0) signal(number, SIG_DFL);
  in_earlier_handler = !sent;
  if ((earlier.sa_flags & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(number, info, context);
  } else {
    earlier.sa_handler(number);
  }
  in_earlier_handler = false;
}

}  // namespace

void WithdrawCrash() {
  if (std::atomic<uint64_t>* times = last_crash.exchange(nullptr)) *times = 0;
}

void DropSignalStack(Thread& thread) {
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) != 0 || stack.ss_sp == nullptr || stack.ss_sp != thread.signal_stack.data()) return;
  stack.ss_flags = SS_DISABLE;
  sigaltstack(&stack, nullptr);
}

void WatchForCrashes() {
  static std::atomic<bool> watching{false};
  if (!IsChecked(FindingKind::kCrash) && !IsChecked(FindingKind::kHostAccess)) return;
  // The sanitizers bring their own.
  if (__sanitizer_set_death_callback == nullptr) GiveSignalStack(CurrentThread());
  if (watching.exchange(true)) return;
  // There is room for one callback, and a fuzzer needs it.
  if (__sanitizer_set_death_callback != nullptr && LLVMFuzzerTestOneInput == nullptr)
    __sanitizer_set_death_callback(OnSanitizerDeath);

  struct sigaction action {};
  action.sa_sigaction = OnFault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &earlier_segv);
  sigaction(SIGBUS, &action, &earlier_bus);
}

}  // namespace fakenpu
