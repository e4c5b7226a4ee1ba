#include "harness/trace/golden.h"

#include <fmt/core.h>

#include <algorithm>
#include <dtl/dtl.hpp>
#include <functional>
#include <map>
#include <unordered_map>

#include "harness/launch/files.h"
#include "scenarios/syntax_error.h"
#include "scenarios/text.h"
#include "stubs/ascend/roles.h"
#include "stubs/core/apis.h"
#include "stubs/core/describe.h"
#include "stubs/core/symbolizer.h"
#include "stubs/core/wording.h"

namespace fakenpu::harness {
namespace {

using Kind = TracedValue::Kind;
using Lines = std::vector<std::string>;

constexpr std::string_view kHeader = "# fakenpu golden file, version 1";
constexpr std::string_view kThreadLine = "thread";
constexpr size_t kContext = 3;
constexpr size_t kMostLinesCompared = 2000;
constexpr size_t kMostLinesShown = 60;
constexpr size_t kMostThreadsShown = 5;

// Parameters that hold times, ids which the system or the order of threads decides, or what other threads have left.
bool Varies(const std::string& name) {
  constexpr std::string_view kNames[] = {"ms",          "timeinterval",    "timestamp", "free",     "freesize",
                                         "streamid",    "eventid",         "evtid",     "notifyid", "taskid",
                                         "qid",         "shareablehandle", "tid",       "threadid", "pid",
                                         "devpid",      "hostpid",         "tgid",      "reserved", "internal",
                                         "streamcount", "eventcount"};
  return std::any_of(std::begin(kNames), std::end(kNames), [&](std::string_view one) {
    return one.size() == name.size() && strcasecmp(one.data(), name.c_str()) == 0;
  });
}

bool IsNotYet(int64_t status) {
  const auto is = [&](const char* name) { return ConstantValues(name).front() == status; };
  return status != 0 &&
         (is("ACL_ERROR_RT_QUEUE_EMPTY") || is("ACL_ERROR_RT_QUEUE_FULL") || is("ACL_ERROR_RT_REPORT_TIMEOUT"));
}

class ThreadWriter {
 public:
  void Add(const TracedCall& call) {
    const std::string asked = fmt::format("{}({})", call.name, Members(*call.inputs));
    std::string line = asked;
    if (!call.finished) {
      line += " never returned";
    } else {
      line += " = " + Value("", *call.result);
      if (!call.outputs->items.empty()) line += " -> " + Members(*call.outputs);
    }
    if (call.injected) line += " [injected]";
    // Of the polls between two other calls only each one's last answer counts, since timing decides how many there are.
    if (!call.injected && IsNotYet(call.number.value_or(0))) return;
    if (call.injected || !Polls(call.name)) {
      polls_.clear();
    } else if (const auto [poll, added] = polls_.try_emplace(asked, lines.size()); !added) {
      lines[poll->second] = std::move(line);
      return;
    }
    lines.push_back(line);  // A copy has no spare room.
  }

  Lines lines;

 private:
  // The name that this thread's own order of things gives to `whole`, which is `kind` and a number.
  std::string Renumbered(const std::string& kind, const std::string& whole) {
    const auto [name, added] = names_.try_emplace(whole);
    if (added) name->second = fmt::format("{}#{}", kind, ++counts_[kind]);
    return name->second;
  }

  std::string Text(const std::string& key, const std::string& text) {
    const size_t mark = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz");
    if (mark != std::string::npos && text[mark] == '#' &&
        text.find_first_not_of("0123456789+", mark + 1) == std::string::npos) {
      const size_t offset = std::min(text.size(), text.find('+'));
      return Renumbered(text.substr(0, mark), text.substr(0, offset)) + text.substr(offset);
    }
    if (text.rfind("fakenpu-", 0) == 0) return Renumbered("name", text);
    if (text.rfind("0x", 0) == 0) return "address";
    const bool is_path = key.find("Path") != std::string::npos || key == "path" || key == "file";
    return Shown(is_path ? std::string(BaseName(text)) : text);
  }

  static std::string Shown(const std::string& text) {
    const bool plain = !text.empty() && std::all_of(text.begin(), text.end(), [](unsigned char letter) {
      return std::isalnum(letter) != 0 || letter == '_';
    });
    if (plain) return text;
    std::string quoted;
    AppendJsonText(quoted, text);
    return quoted;
  }

  std::string Value(const std::string& key, const TracedValue& value) {
    constexpr int64_t kSmallestAddress = int64_t{1} << 46;
    if (value.kind != Kind::kNull && Varies(key)) return "*";
    if (value.kind == Kind::kObject) return "{" + Members(value) + "}";
    if (value.kind == Kind::kText) return Text(key, value.text);
    if (value.integer >= kSmallestAddress && value.integer / 4 < kSmallestAddress) return "address";
    std::string text;
    if (value.kind != Kind::kList) {
      value.AppendAsJson(text);
      return text;
    }
    for (const TracedValue& item : value.items) text.append(text.empty() ? "" : ", ").append(Value(key, item));
    return "[" + text + "]";
  }

  std::string Members(const TracedValue& object) {
    std::string text;
    for (const TracedValue& member : object.items) {
      text.append(text.empty() ? "" : ", ").append(member.key).append("=").append(Value(member.key, member));
    }
    return text;
  }

  std::unordered_map<std::string, std::string> names_;
  std::map<std::string, uint64_t> counts_;
  std::map<std::string, size_t> polls_;  // Clearing a hash table would cost as much as it ever held.
};

size_t CommonStart(const Lines& first, const Lines& second) {
  return std::mismatch(first.begin(), first.end(), second.begin(), second.end()).first - first.begin();
}

// From a little before the first difference.
std::string Diff(const Lines& golden, const Lines& run) {
  const size_t same = CommonStart(golden, run);
  const size_t start = same - std::min(same, kContext);
  const auto window = [&](const Lines& lines) {
    return Lines(lines.begin() + static_cast<ptrdiff_t>(start),
                 lines.begin() + static_cast<ptrdiff_t>(std::min(lines.size(), start + kMostLinesCompared)));
  };
  dtl::Diff<std::string, Lines> diff(window(golden), window(run));
  diff.compose();
  auto edits = diff.getSes().getSequence();
  const auto changed = [](const auto& edit) { return edit.second.type != dtl::SES_COMMON; };
  // The lines that end one window may well have their twins just beyond the other.
  if (start + kMostLinesCompared < std::max(golden.size(), run.size())) {
    const auto tail = std::find_if_not(edits.rbegin(), edits.rend(), changed).base();
    if (std::any_of(edits.begin(), tail, changed)) edits.erase(tail, edits.end());
  }
  std::string text = fmt::format("\n  in a thread with {} in the file (-) and {} in this run (+), from call {}:",
                                 Counted(golden.size(), "call"), run.size(), start + 1);
  size_t shown = 0;
  bool skipping = false;
  for (auto edit = edits.begin(); edit != edits.end() && shown < kMostLinesShown; ++edit) {
    const auto reach = static_cast<ptrdiff_t>(kContext);
    const bool near = std::any_of(edit - std::min(reach, edit - edits.begin()),
                                  edit + std::min(reach + 1, edits.end() - edit), changed);
    if (!near && !skipping) text += "\n    ...";
    skipping = !near;
    if (!near) continue;
    text += fmt::format("\n  {} {}",
                        !changed(*edit)                     ? ' '
                        : edit->second.type == dtl::SES_ADD ? '+'
                                                            : '-',
                        edit->first);
    ++shown;
  }
  return shown == kMostLinesShown ? text + "\n    ..." : text;
}

}  // namespace

Threads ThreadsOfTrace(TraceReader& trace) {
  std::map<std::pair<int64_t, int64_t>, ThreadWriter> writers;
  while (const std::optional<TracedCall> call = trace.Next()) writers[{call->pid, call->tid}].Add(*call);
  Threads threads;
  for (auto& [thread, writer] : writers) threads.push_back(std::move(writer.lines));
  std::sort(threads.begin(), threads.end());
  return threads;
}

Threads ReadGolden(const std::string& path) {
  const std::string whole = ReadWholeFile(path);
  scenario::RefuseOtherEncodings(path, whole);
  std::string_view text = whole;
  if (text.substr(0, 3) == "\uFEFF") text.remove_prefix(3);
  Threads threads;
  for (size_t number = 1; !text.empty() || number == 1; ++number) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t")));
    if (number == 1 && line != kHeader) {
      throw std::runtime_error(fmt::format(
          "{} is not a golden file that this fakenpu reads: its first line is {}, not \"{}\"; --update writes one",
          path, scenario::Quote(line), kHeader));
    }
    if (line.empty() || line.front() == '#') continue;
    if (line != kThreadLine && threads.empty())
      throw std::runtime_error(
          fmt::format("{}:{}: a call comes before the first \"{}\" line", path, number, kThreadLine));
    line == kThreadLine ? void(threads.emplace_back()) : void(threads.back().emplace_back(line));
  }
  std::sort(threads.begin(), threads.end());
  return threads;
}

std::string GoldenText(const Threads& threads) {
  std::string text = std::string(kHeader) + "\n";
  for (const Lines& lines : threads) {
    text.append(kThreadLine).append("\n");
    for (const std::string& line : lines) text.append("  ").append(line).append("\n");
  }
  return text;
}

std::string DescribeDifference(const Threads& golden, const Threads& run) {
  if (golden == run) return "";
  const Lines none;
  std::vector<std::reference_wrapper<const Lines>> expected;
  std::vector<std::reference_wrapper<const Lines>> seen;
  std::set_difference(golden.begin(), golden.end(), run.begin(), run.end(), std::back_inserter(expected));
  std::set_difference(run.begin(), run.end(), golden.begin(), golden.end(), std::back_inserter(seen));
  std::string text = golden.size() == run.size() ? ""
                                                 : fmt::format("\n  the file has {}, and this run {}",
                                                               Counted(golden.size(), "thread"), run.size());
  const size_t pairs = std::max(expected.size(), seen.size());
  expected.resize(pairs, none);
  seen.resize(pairs, none);
  for (size_t index = 0; index < std::min(pairs, kMostThreadsShown); ++index) {
    const Lines& lines = expected[index];
    const auto nearest = std::max_element(seen.begin(), seen.end(), [&](const Lines& one, const Lines& other) {
      return CommonStart(lines, one) < CommonStart(lines, other);
    });
    text += Diff(lines, *nearest);
    seen.erase(nearest);
  }
  return pairs > kMostThreadsShown
             ? text + fmt::format("\n  and in {} more", Counted(pairs - kMostThreadsShown, "thread"))
             : text;
}

}  // namespace fakenpu::harness
