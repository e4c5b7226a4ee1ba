#include "harness/trace/timeline.h"

#include <fmt/core.h>

#include "stubs/ascend/roles.h"
#include "stubs/core/describe.h"

namespace fakenpu::harness {
namespace {

// Above every thread id that Linux gives.
constexpr int64_t kFirstStreamTrack = 1 << 23;

std::string Quoted(std::string_view text) {
  std::string quoted;
  AppendJsonText(quoted, text);
  return quoted;
}

}  // namespace

Timeline::Timeline() {
  fmt::print(R"({{"displayTimeUnit": "ns", "traceEvents": [{{"ph": "M", "name": "fakenpu", "pid": 0}})");
}

void Timeline::Print(int64_t pid, int64_t track, const Slice& slice, int64_t end_ns) {
  fmt::print(
      ",\n{{\"ph\": \"X\", \"pid\": {}, \"tid\": {}, \"name\": {}, \"ts\": {:.3f}, \"dur\": {:.3f}, \"args\": {{{}}}}}",
      pid, track, Quoted(slice.name), static_cast<double>(slice.start_ns) / 1e3,
      static_cast<double>(std::max<int64_t>(0, end_ns - slice.start_ns)) / 1e3, slice.arguments);
}

void Timeline::Close(int64_t pid, Track& track, int64_t end_ns) {
  if (track.open) Print(pid, track.id, *track.open, end_ns);
  track.open.reset();
}

Timeline::Track& Timeline::TrackOf(int64_t pid, const std::string& stream) {
  const auto [entry, added] =
      streams_.try_emplace({pid, stream}, Track{kFirstStreamTrack + static_cast<int64_t>(streams_.size()), {}});
  if (added) {
    fmt::print(",\n{{\"ph\": \"M\", \"pid\": {}, \"tid\": {}, \"name\": \"thread_name\", \"args\": {{\"name\": {}}}}}",
               pid, entry->second.id, Quoted(stream));
  }
  return entry->second;
}

void Timeline::Add(const TracedCall& call) {
  const int64_t end_ns = call.finished ? call.start_ns + call.duration_ns : std::max(last_ns_, call.start_ns);
  last_ns_ = std::max(last_ns_, end_ns);
  const Slice slice{call.injected ? call.name + " [injected]" : call.name,
                    fmt::format(R"("in": {}, "out": {}, "result": {})", Quoted(call.inputs), Quoted(call.outputs),
                                Quoted(call.finished ? call.result : "never returned")),
                    call.start_ns};
  Print(call.pid, call.tid, slice, end_ns);
  const bool ends_work = Waits(call.name) || Releases(call.name);
  if (!call.queued_on.empty()) {
    Track& track = TrackOf(call.pid, call.queued_on);
    Close(call.pid, track, call.start_ns);
    track.open = slice;
  } else if (const auto track = streams_.find({call.pid, call.stream}); ends_work && track != streams_.end()) {
    Close(call.pid, track->second, end_ns);
  } else if (Waits(call.name) && call.stream.empty() && call.name.find("Event") == std::string::npos) {
    for (auto one = streams_.lower_bound({call.pid, ""}); one != streams_.end() && one->first.first == call.pid;
         ++one) {
      Close(call.pid, one->second, end_ns);
    }
  }
}

void Timeline::Finish() {
  for (auto& [key, track] : streams_) Close(key.first, track, last_ns_);
  fmt::print("\n]}}\n");
}

}  // namespace fakenpu::harness
