// A file that a run will write. It is opened early, so that a bad path is refused before the run, and changed late.
#pragma once

#include <string>
#include <string_view>

#include "stubs/core/descriptor.h"

namespace fakenpu::harness {

class OutputFile {
 public:
  // `what` is for messages, such as "the trace". All members throw std::system_error.
  OutputFile(std::string what, std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  // Before Begin, leaves things as they were found.
  ~OutputFile();

  // Whether writing this would destroy the file at `path`.
  bool WouldOverwrite(const std::string& path) const;

  // Empties the file. Returns a seekable descriptor to write to: the file's own, or a spool for a pipe or a terminal.
  const Descriptor& Begin();

  // Passes on what was spooled.
  void Finish();

  // Begin, write and Finish.
  void Write(std::string_view text);

  // By which what has been written can be read back.
  std::string WrittenPath() const { return (spool_.get() >= 0 ? spool_ : file_).PathForOthers(); }

  const std::string& path() const { return path_; }

  // For a failed write to what Begin returns: "cannot write the trace to PATH", or to a temporary file.
  std::string Problem() const;

  // Whether Finish has succeeded.
  bool finished() const { return finished_; }

 private:
  std::string ProblemWithPath() const { return "cannot write " + what_ + " to " + path_; }

  std::string what_;
  std::string path_;
  Descriptor file_;
  Descriptor spool_;
  bool remove_ = false;
  bool finished_ = false;
};

}  // namespace fakenpu::harness
