#include "harness/trace/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "stubs/core/descriptor.h"
#include "stubs/core/recorder.h"

namespace fakenpu::harness {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kLongestLine = size_t{16} << 20;
constexpr int kDeepest = 64;

// Not an object if the line is bad.
Json Parse(const std::string& line) {
  bool too_deep = false;  // To copy or print, which is recursive.
  const auto keep = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    return !(too_deep |= depth > kDeepest);
  };
  Json parsed = Json::parse(line, keep, /*allow_exceptions=*/false);
  return too_deep ? Json() : parsed;
}

// Names such as mem#1+64 need no quotes.
std::string Shown(const Json& value) {
  const auto* text = value.get_ptr<const std::string*>();
  const bool is_name =
      text != nullptr && !text->empty() && std::all_of(text->begin(), text->end(), [](char letter) {
        return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '#' || letter == '+';
      });
  return is_name ? *text : value.dump();
}

std::string Members(const Json& object) {
  std::string text;
  for (const auto& [name, value] : object.get_ref<const Json::object_t&>()) {
    text += fmt::format("{}{}={}", text.empty() ? "" : ", ", name, Shown(value));
  }
  return text;
}

TracedCall ToCall(const Json& entry) {
  TracedCall call;
  entry.at("pid").get_to(call.pid);
  entry.at("tid").get_to(call.tid);
  entry.at("call").get_to(call.name);
  call.inputs = Members(entry.at("args"));
  call.start_ns = entry.value("start_ns", int64_t{0});
  call.duration_ns = entry.value("duration_ns", int64_t{0});
  call.queued_on = entry.value("queued_on", "");
  for (const Json& argument : entry.at("args")) {
    if (argument.is_string() && argument.get_ref<const std::string&>().rfind("stream#", 0) == 0) call.stream = argument;
  }
  call.injected = entry.value("injected", false);
  call.finished = !entry.value("unfinished", false);
  if (!call.finished) return call;
  call.outputs = Members(entry.at("out"));
  const Json& result = entry.at("result");
  call.result = Shown(result);
  if (result.is_number_integer()) call.number = result.get<int64_t>();
  return call;
}

}  // namespace

TraceReader::TraceReader(std::string path)
    : path_(std::move(path)), file_(path_ == "-" ? stdin : std::fopen(path_.c_str(), "re")) {
  CheckSystem(file_ != nullptr ? 0 : -1, "cannot read " + path_);
  if (!ReadLine()) throw std::runtime_error(path_ + " is empty, so it is not a trace");
  Json header = Parse(line_);
  if (!header.is_object() || header["format"] != "fakenpu-trace" || !header["version"].is_number_unsigned()) {
    Fail("this is not a trace: the first line is not the header that \"fakenpu run --trace\" writes");
  }
  if (header["version"] > kTraceVersion) {
    Fail(fmt::format("this trace has version {}, and this fakenpu reads only up to {}; use a newer one",
                     header["version"].dump(), kTraceVersion));
  }
}

std::optional<TracedCall> TraceReader::Next() {
  while (ReadLine()) {
    entry_ = std::make_shared<Json>(Parse(line_));
    const Json& entry = *entry_;
    if (!entry.is_object()) Fail(std::feof(file_.get()) != 0 ? "the trace is cut short" : "the trace is damaged here");
    try {
      if (entry.contains("call")) return ToCall(entry);
    } catch (const Json::exception& error) {
      Fail(fmt::format("the trace is damaged here: {}", error.what()));
    }
  }
  return std::nullopt;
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
