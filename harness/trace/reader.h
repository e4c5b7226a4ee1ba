// Reads a trace file a call at a time.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>

#include "harness/trace/value.h"

namespace fakenpu::harness {

// What it points to lasts until the next call is read.
struct TracedCall {
  std::string Inputs() const;   // "size=4096, policy=ACL_MEM_MALLOC_HUGE_FIRST".
  std::string Outputs() const;  // "devPtr=mem#1".
  std::string Result() const;
  std::string Stream() const;  // The one among its arguments.

  int64_t pid = 0;
  int64_t tid = 0;
  std::string name;
  const TracedValue* inputs = nullptr;
  const TracedValue* outputs = nullptr;  // Null, like the result, unless it has finished.
  const TracedValue* result = nullptr;
  std::optional<int64_t> number;  // The result, if it is an integer.
  bool finished = false;
  bool injected = false;
  int64_t start_ns = 0;
  int64_t duration_ns = 0;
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

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  bool ReadLine();
  TracedCall ToCall() const;

  // Each of these is about a member of the line.
  const TracedValue* Optional(const char* key, TracedValue::Kind kind) const;
  const TracedValue& Required(const char* key, std::optional<TracedValue::Kind> kind) const;
  int64_t Count(const TracedValue* member) const;

  [[noreturn]] void Fail(const std::string& problem) const;

  std::string path_;
  std::unique_ptr<std::FILE, Close> file_;
  std::string line_;
  uint64_t line_number_ = 0;
  TracedValue entry_;
};

}  // namespace fakenpu::harness
