#include "harness/trace/reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "scenarios/syntax_error.h"
#include "stubs/core/descriptor.h"
#include "stubs/core/recorder.h"

namespace fakenpu::harness {
namespace {

using Kind = TracedValue::Kind;

constexpr size_t kLongestLine = size_t{16} << 20;
constexpr int64_t kLargestCount = INT64_MAX / 4;  // So that times can be added and subtracted.

// In the order of Kind.
constexpr const char* kKindNames[] = {"null", "true or false", "a whole number", "a number",
                                      "text", "a list",        "an object"};

// Names such as mem#1+64 need no quotes.
void AppendShown(std::string& out, const TracedValue& value) {
  const bool is_name = value.kind == Kind::kText && !value.text.empty() &&
                       std::all_of(value.text.begin(), value.text.end(), [](unsigned char letter) {
                         return std::isalnum(letter) != 0 || letter == '_' || letter == '#' || letter == '+';
                       });
  is_name ? void(out += value.text) : value.AppendAsJson(out);
}

std::string Members(const TracedValue& object) {
  std::string text;
  for (const TracedValue& member : object.items) {
    AppendShown(text.append(text.empty() ? "" : ", ").append(member.key).append("="), member);
  }
  return text;
}

bool IsTrue(const TracedValue* flag) { return flag != nullptr && flag->text == "true"; }

}  // namespace

std::string TracedCall::Inputs() const { return Members(*inputs); }

std::string TracedCall::Outputs() const { return finished ? Members(*outputs) : ""; }

std::string TracedCall::Result() const {
  std::string text;
  if (finished) AppendShown(text, *result);
  return text;
}

std::string TracedCall::Stream() const {
  const auto last = std::find_if(inputs->items.rbegin(), inputs->items.rend(),
                                 [](const TracedValue& input) { return input.text.rfind("stream#", 0) == 0; });
  return last != inputs->items.rend() ? last->text : "";
}

TraceReader::TraceReader(std::string path)
    : path_(std::move(path)), file_(path_ == "-" ? stdin : std::fopen(path_.c_str(), "re")) {
  CheckSystem(file_ != nullptr ? 0 : -1, "cannot read " + path_);
  if (!ReadLine()) throw std::runtime_error(path_ + " is empty, so it is not a trace");
  scenario::RefuseOtherEncodings(path_, line_);
  const TracedValue* format = entry_.Parse(line_) ? entry_.Find("format") : nullptr;
  if (format == nullptr || format->text != "fakenpu-trace") {
    Fail("this is not a trace: the first line is not the header that \"fakenpu run --trace\" writes");
  }
  if (const int64_t version = Count(&Required("version", Kind::kInteger)); version > kTraceVersion) {
    Fail(fmt::format("this trace has version {}, and this fakenpu reads only up to {}; use a newer one", version,
                     kTraceVersion));
  }
}

std::optional<TracedCall> TraceReader::Next() {
  while (ReadLine()) {
    if (!entry_.Parse(line_) || entry_.kind != Kind::kObject) {
      Fail(std::feof(file_.get()) != 0 ? "the trace is cut short"
                                       : "the trace is damaged here: the line is not one JSON object");
    }
    if (entry_.Find("call") != nullptr) return ToCall();
  }
  return std::nullopt;
}

TracedCall TraceReader::ToCall() const {
  TracedCall call;
  call.name = Required("call", Kind::kText).text;
  call.pid = Count(&Required("pid", Kind::kInteger));
  call.tid = Count(&Required("tid", Kind::kInteger));
  call.inputs = &Required("args", Kind::kObject);
  call.start_ns = Count(Optional("start_ns", Kind::kInteger));
  call.duration_ns = Count(Optional("duration_ns", Kind::kInteger));
  if (const TracedValue* stream = Optional("queued_on", Kind::kText)) call.queued_on = stream->text;
  call.injected = IsTrue(Optional("injected", Kind::kFlag));
  call.finished = !IsTrue(Optional("unfinished", Kind::kFlag));
  if (!call.finished) return call;
  call.outputs = &Required("out", Kind::kObject);
  call.result = &Required("result", std::nullopt);
  if (call.result->kind == Kind::kInteger) call.number = static_cast<int64_t>(call.result->integer);
  return call;
}

const TracedValue* TraceReader::Optional(const char* key, Kind kind) const {
  return entry_.Find(key) != nullptr ? &Required(key, kind) : nullptr;
}

const TracedValue& TraceReader::Required(const char* key, std::optional<Kind> kind) const {
  const TracedValue* member = entry_.Find(key);
  if (member == nullptr) Fail(fmt::format("the trace is damaged here: \"{}\" is missing", key));
  if (kind && member->kind != *kind) {
    Fail(fmt::format("the trace is damaged here: \"{}\" is not {}", key, kKindNames[static_cast<size_t>(*kind)]));
  }
  return *member;
}

int64_t TraceReader::Count(const TracedValue* member) const {
  if (member == nullptr) return 0;
  if (member->integer < -kLargestCount || member->integer > kLargestCount) {
    Fail(fmt::format("the trace is damaged here: \"{}\" is out of range", member->key));
  }
  return static_cast<int64_t>(member->integer);
}

// Skips blank lines.
bool TraceReader::ReadLine() {
  while (std::feof(file_.get()) == 0) {
    line_.clear();
    ++line_number_;
    for (int character = 0; (character = getc_unlocked(file_.get())) != EOF && character != '\n';) {
      if (line_.size() == kLongestLine) Fail("the line is longer than 16 MiB, which no call is");
      line_ += static_cast<char>(character);
    }
    if (std::ferror(file_.get()) != 0) CheckSystem(-1, "cannot read " + path_);
    if (line_.find_first_not_of(" \t\r") != std::string::npos) return true;
  }
  return false;
}

void TraceReader::Fail(const std::string& problem) const {
  std::fflush(stdout);
  throw std::runtime_error(fmt::format("{}:{}: {}", path_, line_number_, problem));
}

}  // namespace fakenpu::harness
