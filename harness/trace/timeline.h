// A trace in the Trace Event format, which Perfetto opens: a track for each thread and for each stream.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "harness/trace/reader.h"

namespace fakenpu::harness {

// Prints as it goes. A task's slice lasts from its call to the next task on its stream, or to the wait that covers it:
// when the fake really ran it says nothing about hardware.
class Timeline {
 public:
  Timeline();
  void Add(const TracedCall& call);
  void Finish();

 private:
  struct Slice {
    std::string name;
    std::string arguments;
    int64_t start_ns;
  };
  struct Track {
    int64_t id;
    std::optional<Slice> open;
  };

  static void Print(int64_t pid, int64_t track, const Slice& slice, int64_t end_ns);
  static void Close(int64_t pid, Track& track, int64_t end_ns);
  Track& TrackOf(int64_t pid, const std::string& stream);

  std::map<std::pair<int64_t, std::string>, Track> streams_;
  int64_t last_ns_ = 0;
};

}  // namespace fakenpu::harness
