// Lines on their way to the trace file. This lies in the journal, so a process that is killed loses none.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "stubs/core/robust_mutex.h"

namespace fakenpu {

// The lines of the calls that one thread is in, as they stand if it never returns from them.
struct OpenLines {
  std::atomic<uint32_t> size;
  std::array<char, 16 << 10> text;
};

class TraceBuffer {
 public:
  // `path` is a seekable file, which each process opens only while it writes: programs close descriptors at will.
  void Start(const std::string& path);
  bool started() const { return start_ns_ != 0; }

  // Nanoseconds since Start.
  int64_t Now() const;

  // Appends a finished call's lines and, in the same step, cuts the thread's open lines back to `open_size`.
  void Append(std::string_view lines, OpenLines* open = nullptr, uint32_t open_size = 0);

  // For a thread that has ended.
  void AppendOpen(OpenLines& open);

  // Writes what is held. Returns the errno of the first write that failed, in any process, or 0.
  int Finish();

 private:
  void Write(std::string_view text, uint64_t offset);
  void Flush();

  int64_t start_ns_;
  RobustMutex mutex_;
  int error_;
  std::array<char, 64> path_;
  std::atomic<uint64_t> written_;  // Offsets in the file. One store moves each, so a killed writer leaves them whole.
  std::atomic<uint64_t> end_;
  std::array<char, 256 << 10> held_;
};

}  // namespace fakenpu
