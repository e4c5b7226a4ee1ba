#include "harness/sweep/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <system_error>

#include "harness/launch/files.h"
#include "stubs/ascend/roles.h"
#include "stubs/core/apis.h"
#include "stubs/core/describe.h"
#include "stubs/core/site.h"

namespace fakenpu::harness {
namespace {

constexpr int kLinesAround = 4;
constexpr size_t kLongestExcerptLine = 200;
constexpr size_t kFramesKept = 16;

struct Site {
  uint32_t function;
  uint64_t id;
  uint64_t build_id;
  std::vector<SourceLine> lines;
  std::vector<std::string> names;
  uint64_t index = 0;
  uint64_t calls = 0;
  uint64_t most_calls_in_a_process = 0;
  int64_t task_failure = 0;
  bool gives_status = true;
};

// A plugin's tasks are all kernels.
int64_t TaskFailureAt(const Site& site) {
  return TaskFailureOf(IsOfPlugin(site.function) ? "kernel" : Functions()[site.function].name);
}

// In order of first use.
std::vector<Site> ReadSites(const Ledger& census) {
  std::vector<Site> sites;
  std::map<std::pair<uint32_t, uint64_t>, size_t> places;
  std::map<std::tuple<int, uint32_t, std::vector<std::string>>, uint64_t> namesakes;
  std::set<uint32_t> counters;
  for (const Ledger::Entry& entry : census.Entries()) {
    const Note& note = entry.note;
    if (note.kind != NoteKind::kSite) continue;
    const uint64_t id = SiteId(note.stacks[0].stack);
    const auto [place, added] = places.try_emplace({note.function, id}, sites.size());
    if (added) {
      std::vector<SourceLine> lines = Symbolize(note.stacks[0].stack);
      std::vector<std::string> names = SiteNames(lines);
      sites.push_back({note.function, id, BuildId(note.stacks[0].stack), std::move(lines), std::move(names)});
    }
    Site& site = sites[place->second];
    const auto subject = static_cast<SiteNote>(note.subject);
    if (subject == SiteNote::kTask) site.task_failure = TaskFailureAt(site);
    if (subject == SiteNote::kCount) counters.insert(site.function);
    if (subject == SiteNote::kCodeOrCount) site.gives_status = false;
    if (subject != SiteNote::kCall) continue;
    const uint64_t index = ++namesakes[{entry.pid, site.function, site.names}];
    if (added) site.index = index;
    site.calls += entry.times;
    site.most_calls_in_a_process = std::max(site.most_calls_in_a_process, entry.times);
  }
  for (Site& site : sites) site.gives_status &= counters.count(site.function) == 0;
  return sites;
}

bool IsWanted(const Site& site, const PlanOptions& options) {
  const auto is_call = [&](const std::string& glob) { return GlobMatches(glob, Functions()[site.function].name); };
  const auto is_source = [&](const std::string& glob) {
    return std::any_of(site.lines.begin(), site.lines.end(), [&](const SourceLine& line) {
      // From any folder of the path on, and a folder stands for all that is in it.
      const std::string path = "/" + line.file + "/";
      const std::string middle = glob.substr(glob.front() == '/' ? 1 : glob.rfind("./", 0) == 0 ? 2 : 0);
      return !line.file.empty() && GlobMatches("*/" + middle + (glob.back() == '/' ? "*" : "/*"), path.c_str());
    });
  };
  return (options.calls.empty() || std::any_of(options.calls.begin(), options.calls.end(), is_call)) &&
         (options.sources.empty() || std::any_of(options.sources.begin(), options.sources.end(), is_source));
}

// A function that only reads a field of the host's own data cannot fail.
bool FailsWithNull(const catalog::Function& function) {
  const std::string_view name = function.name;
  return name == "aclrtGetSocName" ||
         (function.result->kind == catalog::Kind::kPointer && name.find("Get") == std::string_view::npos);
}

std::string CodeAsJson(const catalog::Function& function, int64_t code) {
  const char* name = function.convention != nullptr ? NameOfValue(function.convention->codes, code) : nullptr;
  return name != nullptr ? fmt::format("\"{}\"", name) : std::to_string(code);
}

class Excerpts {
 public:
  void AddTo(Point& point) {
    const auto [file, added] = files_.try_emplace(point.file);
    if (added && point.line != 0) file->second = ReadLines(point.file);
    const std::vector<std::string>& lines = file->second;
    point.excerpt_start = std::max(1, point.line - kLinesAround);
    for (int line = point.excerpt_start; line <= point.line + kLinesAround && line <= static_cast<int>(lines.size());
         ++line) {
      point.excerpt.push_back(lines[line - 1]);
    }
  }

 private:
  static std::vector<std::string> ReadLines(std::string_view path) {
    // Bazel records paths beneath this, which stands for its own working folder.
    constexpr std::string_view kWorkingFolder = "/proc/self/cwd/";
    if (path.substr(0, kWorkingFolder.size()) == kWorkingFolder) path.remove_prefix(kWorkingFolder.size());
    std::vector<std::string> lines;
    try {
      const std::string text = ReadWholeFile(std::string(path));
      for (size_t at = 0, end = 0; at < text.size(); at = end + 1) {
        end = std::min(text.size(), text.find('\n', at));
        lines.push_back(text.substr(at, std::min(end - at, kLongestExcerptLine)));
      }
    } catch (const std::system_error&) {
      // The program was built elsewhere; its report does without excerpts.
    }
    return lines;
  }

  std::map<std::string, std::vector<std::string>> files_;
};

Point PointAt(const Site& site, Excerpts& excerpts) {
  Point point;
  point.call = Functions()[site.function].name;
  point.site = site.names;
  point.file = "(unknown)";
  for (const SourceLine& line : site.lines) {
    if (line.IsSystemCode() || point.stack.size() == kFramesKept) continue;
    if (point.stack.empty()) {
      point.file = line.file.empty() ? line.Where() : line.file;
      point.line = line.line;
    }
    point.stack.push_back({line.function.empty() ? line.Where() : line.function, line.file, line.line});
  }
  excerpts.AddTo(point);
  return point;
}

std::set<uint64_t> CallsToTry(uint64_t calls, bool every_call) {
  std::set<uint64_t> chosen{calls};
  for (uint64_t nth = 1; nth < (every_call ? calls : std::min<uint64_t>(calls, 3)); ++nth) chosen.insert(nth);
  return chosen;
}

}  // namespace

std::vector<Fault> PlanFaults(const Ledger& census, const PlanOptions& options, std::set<std::string>& left_out) {
  std::vector<Fault> faults;
  Excerpts excerpts;
  for (const Site& site : ReadSites(census)) {
    if (!IsWanted(site, options)) continue;
    const catalog::Function& function = Functions()[site.function];
    if (!site.gives_status) {
      left_out.insert(function.name);
      continue;
    }
    const Point point = PointAt(site, excerpts);
    const bool gives_address =
        function.result->kind == catalog::Kind::kPointer || function.result->kind == catalog::Kind::kText;
    const auto add = [&](const char* kind, int64_t code, const std::string& words) {
      const std::string result = gives_address && code == 0 ? "null" : CodeAsJson(function, code);
      const uint64_t calls = site.most_calls_in_a_process;
      for (const uint64_t nth : CallsToTry(calls, options.every_call)) {
        Fault& fault = faults.emplace_back(
            Fault{point, site.function, site.id, site.build_id, site.index, nth, site.calls, code, result});
        fault.point.fault = kind;
        fault.point.name =
            fmt::format("{}{} {}", function.name, calls > 1 ? fmt::format(", call {} of {},", nth, calls) : "", words);
      }
    };
    if (function.errors.size != 0 && !gives_address) {
      add("return", function.errors[0], "returns " + DescribeStatus(function, function.errors[0]));
    } else if (IsOfPlugin(site.function) ? function.errors.size != 0 : FailsWithNull(function)) {
      add("return", 0, "returns null");
    }
    if (site.task_failure != 0) {
      add("task", site.task_failure, "queues a task that fails with " + DescribeStatus(function, site.task_failure));
    }
  }
  return faults;
}

uint64_t ShardOf(const Fault& fault, uint64_t shards) {
  // The number of a site's last call may vary from run to run.
  const uint64_t which = fault.nth == fault.clean_calls ? 0 : fault.nth;
  return std::hash<std::string>()(
             fmt::format("{} {} {} {}", fault.point.call, fault.site_id, fault.point.fault, which)) %
         shards;
}

}  // namespace fakenpu::harness
