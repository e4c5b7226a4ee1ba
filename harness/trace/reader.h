// Reads a trace file a call at a time.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

namespace fakenpu::harness {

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
  int64_t start_ns = 0;
  int64_t duration_ns = 0;
  std::string stream;  // The one among its arguments.
  std::string queued_on;
};

// Throws, naming the file and the line, for one that is damaged, is no trace, or has a newer format.
class TraceReader {
 public:
  // "-" is stdin.
  explicit TraceReader(std::string path);

  std::optional<TracedCall> Next();

  // As the file has it: at first the header, then the last call read.
  const std::string& line() const { return line_; }

  // The last call read.
  const nlohmann::ordered_json& entry() const { return *entry_; }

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
  std::shared_ptr<nlohmann::ordered_json> entry_;
};

}  // namespace fakenpu::harness
