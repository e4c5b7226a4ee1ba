#include "harness/launch/batch.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <list>

namespace fakenpu::harness {
namespace {

constexpr off_t kOutputKept = 8 << 10;
constexpr std::chrono::milliseconds kBetweenTrims{100};

// Holds only the end of what is written to it, however much a program prints.
class OutputTail {
 public:
  OutputTail() : file_(CheckSystem(memfd_create("fakenpu-output", MFD_CLOEXEC), "cannot keep the command's output")) {
    fcntl(file_.get(), F_SETFL, O_APPEND);
  }

  int descriptor() const { return file_.get(); }

  off_t Trim() const {
    const off_t start = std::max<off_t>(0, lseek(file_.get(), 0, SEEK_END) - kOutputKept);
    if (start != 0) fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, start);
    return start;
  }

  std::string Read() const {
    const off_t start = lseek(file_.get(), Trim(), SEEK_SET);
    return (start != 0 ? "..." : "") + ReadAll(file_.get());
  }

 private:
  Descriptor file_;
};

}  // namespace

struct Batch::Active {
  Job job;
  OutputTail output;
  Clock::time_point start = Clock::now();
  std::optional<Run> run;
};

Batch::Batch(const std::vector<std::string>& command, size_t at_once)
    : toolkit_(Toolkit::Own()),
      command_(FindCommand(command, RunEnvironment(toolkit_, {})["PATH"])),
      at_once_(at_once),
      no_input_(CheckSystem(open("/dev/null", O_RDONLY | O_CLOEXEC), "cannot open /dev/null")) {}

int Batch::RunAll(size_t count, const std::function<Job(size_t)>& job_at) {
  std::list<Active> active;
  for (size_t next = 0; next < count || !active.empty();) {
    for (; next < count && active.size() < at_once_; ++next) {
      Active& started = active.emplace_back();
      started.job = job_at(next);
      Request request;
      request.script = started.job.script.get();
      request.command = command_;
      request.environment = RunEnvironment(toolkit_, request.script->scenario().machine);
      request.streams = {no_input_.get(), started.output.descriptor(), started.output.descriptor()};
      request.timeout = started.job.timeout;
      started.run.emplace(std::move(request), signals_);
    }
    Clock::time_point deadline = Clock::now() + kBetweenTrims;
    for (const Active& one : active) deadline = std::min(deadline, one.run->deadline());
    // All that are waiting, since Ctrl-C has also ended the commands, whose outcomes then mean nothing.
    for (auto signal = signals_.Wait(deadline); signal; signal = signals_.Wait(Clock::now())) {
      const int number = signal->si_signo;
      if (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT) return number;
    }
    active.remove_if([](Active& one) {
      if (!one.run->Poll()) {
        one.output.Trim();
        return false;
      }
      const double seconds = std::chrono::duration<double>(Clock::now() - one.start).count();
      one.job.on_finish({one.run->Finish(), one.run->journal(), one.output.Read(), seconds});
      return true;
    });
  }
  return 0;
}

}  // namespace fakenpu::harness
