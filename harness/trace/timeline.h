// A trace in the Trace Event format, which Perfetto opens: a track for each thread and for each stream.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "harness/trace/reader.h"

namespace fakenpu::harness {

// Writes as it goes. A task's slice lasts from its call to the next task on its stream, or to the wait that covers it:
// when the fake really ran it says nothing about hardware.
class Timeline {
 public:
  using Writer = std::function<void(std::string_view)>;

  explicit Timeline(Writer write);
  void Add(const TracedCall& call);
  void Finish();

 private:
  using Stream = std::pair<int64_t, std::string>;  // With its process.
  struct Slice {
    int64_t track;
    std::string name;  // As JSON, like the arguments.
    std::string arguments;
    int64_t start_ns;
  };
  using Slices = std::map<Stream, Slice>;

  void Write(int64_t pid, const Slice& slice, int64_t end_ns) const;
  Slices::iterator Close(Slices::iterator open, int64_t end_ns);
  int64_t TrackOf(const Stream& stream);

  Writer write_;
  std::map<Stream, int64_t> tracks_;
  Slices open_;  // Apart from the tracks, so that a wait for a device need not visit every stream that there ever was.
  int64_t last_ns_ = 0;
};

}  // namespace fakenpu::harness
