// Reads a trace file a call at a time.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>

namespace fakenpu::cli {

struct TracedCall {
  int64_t pid = 0;
  int64_t tid = 0;
  std::string name;
  std::string inputs;   // "size=4096, policy=ACL_MEM_MALLOC_HUGE_FIRST".
  std::string outputs;  // "devPtr=mem#1".
  std::string result;
  std::optional<int64_t> number;  // The result, if it is an integer.
  bool finished = false;
  bool injected = false;
};

// Throws, naming the file and the line, for one that is damaged, is no trace, or has a newer format.
class TraceReader {
 public:
  // "-" is stdin.
  explicit TraceReader(std::string path);

  std::optional<TracedCall> Next();

  // As the file has it: at first the header, then the last call read.
  const std::string& line() const { return line_; }

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  bool ReadLine();
  [[noreturn]] void Fail(const std::string& problem) const;

  std::string path_;
  std::unique_ptr<std::FILE, Close> file_;
  std::string line_;
  uint64_t line_number_ = 0;
};

}  // namespace fakenpu::cli
