// What a sweep or a suite found. Every form of report is made from this, and report.json holds all of it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace fakenpu::harness {

// Worst first. The last two are a suite's.
enum class Ending : uint8_t {
  kCrash,
  kHang,
  kMisuse,
  kLeak,
  kUnreached,
  kAborted,
  kIgnored,
  kRecovered,
  kReported,
  kFailed,
  kPassed
};

struct EndingInfo {
  std::string_view name;
  std::string_view meaning;
};

inline constexpr std::array<EndingInfo, 11> kEndings{{
    {"crash", "the program died of a memory fault"},
    {"hang", "the program did not end"},
    {"misuse", "the error path misuses the runtime"},
    {"leak", "the program carried on, and left something unreleased"},
    {"unreached", "the site did not come up again, so nothing was tested"},
    {"aborted", "the program chose to abort"},
    {"ignored", "the program exited with 0 as though nothing had failed"},
    {"recovered", "the call was made again and worked"},
    {"reported", "a clean failure"},
    {"failed", "the run failed"},
    {"passed", "the run passed"},
}};

constexpr const EndingInfo& InfoOf(Ending ending) { return kEndings[static_cast<size_t>(ending)]; }

// Throws for a word that is none.
Ending EndingNamed(std::string_view name);

struct StackLine {
  std::string function;
  std::string file;
  int line = 0;
};

// One run: a point of a sweep, or a scenario of a suite.
struct Point {
  std::string name;  // "aclrtMalloc, call 2 of 9, returns 207001 (...)", or the scenario's.
  std::string call;
  std::string fault;  // "return" or "task".
  std::string file;   // Or, with no debug information, the module and offset.
  int line = 0;
  std::vector<StackLine> stack;
  std::vector<std::string> site;  // See SiteNames.
  int excerpt_start = 0;
  std::vector<std::string> excerpt;  // The source around the line.

  Ending ending = Ending::kPassed;
  bool fails = false;
  bool known = false;    // The baseline has it.
  std::string scenario;  // Relative to the report's folder, in a sweep.
  std::string replay;    // A shell command.
  std::string details;   // As `run` would print them.
  std::string output;
  double seconds = 0;

  // "transfer.cpp:24"; in a suite, nothing.
  std::string Where() const;
};

struct Results {
  std::string kind;  // "sweep" or "suite".
  std::vector<std::string> command;
  uint64_t shards = 1;
  std::vector<uint64_t> shards_covered{0};  // From 0.
  uint64_t planned = 0;                     // More than there are points, if it was interrupted.
  std::vector<Point> points;

  size_t Failures() const;
  bool Complete() const { return points.size() == planned; }

  // By source line, the lines with the worst points first.
  void Sort();

  // "2 crash, 14 reported".
  std::string Tally() const;
};

// Bytes that are not UTF-8 are replaced.
std::string ResultsAsJson(const Results& results);

// Throws, naming the file.
Results ReadResults(const std::string& path);

// These show the points in the order that they have.
std::string ResultsAsJunit(const Results& results);
std::string ResultsAsHtml(const Results& results);
std::string ResultsAsSummary(const Results& results);

// Sorts them, and writes report.json, junit.xml and index.html.
void WriteResults(Results& results, const std::string& folder);

// For XML and HTML, in an element or in a quoted attribute.
std::string Escaped(std::string_view text);

// As one word for a shell.
std::string ShellWord(const std::string& word);
std::string ShellLine(const std::vector<std::string>& words);

}  // namespace fakenpu::harness
