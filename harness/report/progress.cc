#include "harness/report/progress.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/launch/files.h"
#include "stubs/core/descriptor.h"
#include "stubs/core/process.h"

namespace fakenpu::harness {
namespace {

constexpr size_t kBarWidth = 30;
constexpr size_t kPlainLines = 10;
constexpr const char* kClearLine = "\r\033[K";

}  // namespace

Progress::Progress(Results results, std::optional<std::string> folder)
    : results_(std::move(results)), folder_(std::move(folder)), terminal_(isatty(STDERR_FILENO) != 0) {
  Save();
}

void Progress::Save() {
  const Clock::time_point start = Clock::now();
  if (folder_) WriteResults(results_, *folder_);
  // Rewriting takes longer as the results grow, and must stay a small part of the whole.
  next_save_ = Clock::now() + std::max<Clock::duration>(std::chrono::milliseconds(500), 20 * (Clock::now() - start));
}

void Progress::Add(Point point) {
  const Point& added = results_.points.emplace_back(std::move(point));
  const size_t done = results_.points.size();
  const size_t total = results_.planned;
  failures_ += added.fails ? 1 : 0;
  if (terminal_) {
    const size_t filled = kBarWidth * done / total;
    WriteAll(STDERR_FILENO, fmt::format("{}[{}{}] {}/{}, {} failed", kClearLine, std::string(filled, '#'),
                                        std::string(kBarWidth - filled, '.'), done, total, failures_));
  } else if (added.fails || kPlainLines * done / total != kPlainLines * (done - 1) / total) {
    WriteAll(STDERR_FILENO, fmt::format("[{}/{}] {}  {}{}{}\n", done, total, InfoOf(added.ending).name, added.Where(),
                                        added.file.empty() ? "" : "  ", added.name));
  }
  if (Clock::now() >= next_save_) Save();
}

Results& Progress::Finish() {
  if (terminal_) WriteAll(STDERR_FILENO, kClearLine);
  return results_;
}

int Conclude(Results& results, const std::optional<std::string>& folder, const std::optional<std::string>& junit_file,
             int signal) {
  results.Sort();
  WriteAll(STDERR_FILENO, ResultsAsSummary(results));
  if (junit_file) ReplaceFile(*junit_file, ResultsAsJunit(results));
  if (folder) {
    WriteResults(results, *folder);
    WriteAll(STDERR_FILENO, fmt::format("fakenpu: see {}/index.html\n", *folder));
  }
  return signal != 0 ? 128 + signal : results.Complete() && results.Failures() == 0 ? 0 : kVerdictFailed;
}

}  // namespace fakenpu::harness
