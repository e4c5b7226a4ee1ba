// Golden files: a run's calls without all that differs between two runs of the same program.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/trace/reader.h"

namespace fakenpu::harness {

// The calls of each thread as lines; the threads in order of their text, since the order in which they start varies.
using Threads = std::vector<std::vector<std::string>>;

Threads ThreadsOfTrace(TraceReader& trace);

// Throws, naming the file, for one that is no golden file.
Threads ReadGolden(const std::string& path);
std::string GoldenText(const Threads& threads);

// Empty if there is no difference.
std::string DescribeDifference(const Threads& golden, const Threads& run);

}  // namespace fakenpu::harness
