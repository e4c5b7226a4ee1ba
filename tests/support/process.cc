#include "tests/support/process.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace fakenpu::test {
namespace {

std::string TemporaryFolder() {
  const char* folder = std::getenv("TEST_TMPDIR");
  return folder != nullptr ? folder : "/tmp";
}

// In a cross-build, puts the emulator before our own programs: the command, and the one that follows its "--".
Words Emulated(const Words& command, Variables& variables) {
  const char* emulator = std::getenv("TEST_EMULATOR");
  if (emulator == nullptr) return command;
  for (const char* name : {"TEST_EMULATOR", "QEMU_LD_PREFIX", "QEMU_PAGESIZE"}) {
    if (const char* value = std::getenv(name)) variables.emplace(name, value);
  }
  Words words;
  for (const std::string& word : command) {
    const bool is_program = words.empty() || words.back() == "--";
    if (is_program && word.find("/bazel-out/") != std::string::npos) words.emplace_back(emulator);
    words.push_back(word);
  }
  return words;
}

[[noreturn]] void Become(Words command, Variables variables) {
  command = Emulated(command, variables);
  variables.insert(
      {{"PATH", "/usr/local/bin:/usr/bin:/bin"}, {"HOME", TemporaryFolder()}, {"TMPDIR", TemporaryFolder()}});
  // With this glibc, LeakSanitizer can misjudge where a thread's variables are, and crash.
  variables.emplace("LSAN_OPTIONS", "intercept_tls_get_addr=0");
  // Programs that fail on purpose leave threads behind, and the default is to wait a second for them. A host access
  // is described in the handler of its fault, which the program's own code has raised.
  variables.emplace("TSAN_OPTIONS", "atexit_sleep_ms=0:report_thread_leaks=0:report_signal_unsafe=0");
  clearenv();
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  // A test runner may have been started with some ignored.
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  execvp(command.at(0).c_str(), arguments.data());
  std::perror(arguments[0]);
  _exit(EXIT_FAILURE);
}

}  // namespace

std::string DataPath(const std::string& path) {
  char absolute[PATH_MAX];
  if (realpath(path.c_str(), absolute) == nullptr) throw std::runtime_error(path + " is not among the test's data");
  return absolute;
}

std::string FreshPath(const std::string& name) {
  std::string folder = TemporaryFolder() + "/XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("cannot make " + folder);
  return folder + "/" + name;
}

std::string ReadFile(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::string WriteFile(const std::string& path, const std::string& text) {
  if (!(std::ofstream(path) << text << std::flush)) throw std::runtime_error("cannot write " + path);
  return path;
}

bool Eventually(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 6000; ++tries) {
    if (condition()) return true;
    usleep(5000);
  }
  return false;
}

std::ostream& operator<<(std::ostream& stream, const Result& result) {
  return stream << "status " << result.status << "\n-- stdout:\n" << result.out << "-- stderr:\n" << result.err;
}

Process::Process(const Words& command, const Variables& variables, const std::string& terminal)
    : out_path_(FreshPath("stdout")), err_path_(out_path_ + ".stderr"), pid_(fork()) {
  if (pid_ < 0) throw std::runtime_error("cannot fork");
  if (pid_ > 0) return;
  setsid();
  dup2(open(terminal.empty() ? "/dev/null" : terminal.c_str(), O_RDWR | O_CLOEXEC), STDIN_FILENO);
  dup2(creat(out_path_.c_str(), 0600), STDOUT_FILENO);
  dup2(creat(err_path_.c_str(), 0600), STDERR_FILENO);
  Become(command, variables);
}

Process::~Process() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

bool Process::WaitForOutput(const std::string& text) const {
  return Eventually([&] { return ReadFile(out_path_).find(text) != std::string::npos; });
}

Result Process::Wait() {
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return {WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status), ReadFile(out_path_), ReadFile(err_path_)};
}

Result Execute(const Words& command, const Variables& variables) { return Process(command, variables).Wait(); }

}  // namespace fakenpu::test
