// Files and commands, for tests that act as a user would.
#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <ostream>
#include <string>
#include <vector>

namespace fakenpu::test {

using Words = std::vector<std::string>;
using Variables = std::map<std::string, std::string>;

// The absolute path of one of the test's `data`, given as from the workspace's root.
std::string DataPath(const std::string& path);

// A path for `name` in a new, empty folder.
std::string FreshPath(const std::string& name);

// Empty if there is no such file.
std::string ReadFile(const std::string& path);

// Returns the path.
std::string WriteFile(const std::string& path, const std::string& text);

// Whether the condition came to hold, within a time far longer than it should need.
bool Eventually(const std::function<bool()>& condition);

struct Result {
  int status = 0;  // Or the negated signal that killed it.
  std::string out;
  std::string err;
};
std::ostream& operator<<(std::ostream& stream, const Result& result);

// A command in a session of its own. Its environment is `variables` over a PATH, a HOME and a TMPDIR.
class Process {
 public:
  // With `terminal`, the path of a pseudo-terminal, that is its controlling terminal and its stdin.
  explicit Process(const Words& command, const Variables& variables = {}, const std::string& terminal = "");
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }

  // Whether the text appeared on its stdout.
  bool WaitForOutput(const std::string& text) const;

  Result Wait();

 private:
  std::string out_path_;
  std::string err_path_;
  pid_t pid_;
};

Result Execute(const Words& command, const Variables& variables = {});

}  // namespace fakenpu::test
