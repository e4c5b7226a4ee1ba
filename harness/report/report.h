// A run's outcome, for people and for programs.
#pragma once

#include <string>

#include "harness/launch/outcome.h"

namespace fakenpu::harness {

// Whole lines. A clean run gets one, besides warnings.
std::string ReportAsText(const Outcome& outcome);

// What --report writes. Bytes that are not UTF-8 are replaced.
std::string ReportAsJson(const Outcome& outcome);

}  // namespace fakenpu::harness
