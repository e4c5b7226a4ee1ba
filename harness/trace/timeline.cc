#include "harness/trace/timeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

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

std::string Microseconds(int64_t ns) {
  return fmt::format("{}{}.{:03}", ns < 0 ? "-" : "", std::abs(ns) / 1000, std::abs(ns) % 1000);
}

}  // namespace

Timeline::Timeline(Writer write) : write_(std::move(write)) {
  write_(R"({"displayTimeUnit": "ns", "traceEvents": [{"ph": "M", "name": "fakenpu", "pid": 0})");
}

void Timeline::Write(int64_t pid, const Slice& slice, int64_t end_ns) const {
  write_(fmt::format(
      ",\n{{\"ph\": \"X\", \"pid\": {}, \"tid\": {}, \"name\": {}, \"ts\": {}, \"dur\": {}, \"args\": {{{}}}}}", pid,
      slice.track, slice.name, Microseconds(slice.start_ns),
      Microseconds(std::max<int64_t>(0, end_ns - slice.start_ns)), slice.arguments));
}

Timeline::Slices::iterator Timeline::Close(Slices::iterator open, int64_t end_ns) {
  Write(open->first.first, open->second, end_ns);
  return open_.erase(open);
}

int64_t Timeline::TrackOf(const Stream& stream) {
  const auto [track, added] = tracks_.try_emplace(stream, kFirstStreamTrack + static_cast<int64_t>(tracks_.size()));
  if (added) {
    write_(fmt::format(
        ",\n{{\"ph\": \"M\", \"pid\": {}, \"tid\": {}, \"name\": \"thread_name\", \"args\": {{\"name\": {}}}}}",
        stream.first, track->second, Quoted(stream.second)));
  }
  return track->second;
}

void Timeline::Add(const TracedCall& call) {
  const int64_t end_ns = call.finished ? call.start_ns + call.duration_ns : std::max(last_ns_, call.start_ns);
  last_ns_ = std::max(last_ns_, end_ns);
  Slice slice{call.tid, Quoted(call.injected ? call.name + " [injected]" : call.name),
              fmt::format(R"("in": {}, "out": {}, "result": {})", Quoted(call.Inputs()), Quoted(call.Outputs()),
                          Quoted(call.finished ? call.Result() : "never returned")),
              call.start_ns};
  Write(call.pid, slice, end_ns);
  const Stream stream{call.pid, call.queued_on.empty() ? call.Stream() : call.queued_on};
  const auto open = open_.find(stream);
  if (!call.queued_on.empty()) {
    if (open != open_.end()) Close(open, call.start_ns);
    slice.track = TrackOf(stream);
    open_.emplace(stream, std::move(slice));
  } else if (open != open_.end()) {
    if (Waits(call.name) || Releases(call.name)) Close(open, end_ns);
  } else if (stream.second.empty() && Waits(call.name) && call.name.find("Event") == std::string::npos) {
    for (auto one = open_.lower_bound(stream); one != open_.end() && one->first.first == call.pid;) {
      one = Close(one, end_ns);
    }
  }
}

void Timeline::Finish() {
  while (!open_.empty()) Close(open_.begin(), last_ns_);
  write_("\n]}\n");
}

}  // namespace fakenpu::harness
