// The bad points that a team knows of. They go by function names and counts, so edits that move lines do not matter.
#pragma once

#include <string>
#include <vector>

#include "harness/report/results.h"

namespace fakenpu::harness {

class Baseline {
 public:
  Baseline() = default;

  // Throws, naming the file.
  explicit Baseline(const std::string& path);

  // If the point fails and an entry is left for it, uses that up and makes the point known instead.
  void Excuse(Point& point);

  // The file's text for the points that fail or are known.
  static std::string Of(const std::vector<Point>& points);

 private:
  struct Entry {
    std::string call;
    std::string fault;
    std::vector<std::string> stack;
    Ending ending;
    uint64_t points;
  };
  std::vector<Entry> entries_;
};

}  // namespace fakenpu::harness
