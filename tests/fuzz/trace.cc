// A trace, through all that shows one, or a golden file.
#include <stdexcept>

#include "harness/trace/golden.h"
#include "harness/trace/timeline.h"
#include "tests/fuzz/fuzz.h"

namespace fakenpu::fuzz {
namespace {

void Require(bool holds, const char* fault) {
  if (!holds) throw std::logic_error(fault);
}

harness::Threads ReadTrace(const std::string& path) {
  std::string json;
  harness::Timeline timeline([&](std::string_view text) { json += text; });
  harness::TraceReader reader(path);
  while (const std::optional<harness::TracedCall> call = reader.Next()) timeline.Add(*call);
  timeline.Finish();
  Require(harness::TracedValue().Parse(json), "the timeline is not JSON");
  harness::TraceReader again(path);
  return ThreadsOfTrace(again);
}

}  // namespace

bool Read(const std::string& bytes) {
  harness::Threads threads;
  try {
    const bool is_golden = bytes.find("golden") != std::string::npos;
    threads = is_golden ? harness::ReadGolden(FileOf(bytes)) : ReadTrace(FileOf(bytes));
    if (is_golden)
      Require(harness::ReadGolden(FileOf(harness::GoldenText(threads))) == threads, "the file has changed");
  } catch (const std::runtime_error&) {
    return false;
  }
  const harness::Threads other{{"aclrtSynchronizeDevice() never returned"}};
  Require(harness::DescribeDifference(threads, other).empty() == (threads == other), "a difference is misjudged");
  Require(harness::DescribeDifference(other, threads).empty() == (threads == other), "a difference is misjudged");
  return true;
}

}  // namespace fakenpu::fuzz
