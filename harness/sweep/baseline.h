// The bad points that a team knows of. They go by function names and counts, so edits that move lines do not matter.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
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

  // If any of these points still fails, names the entries that excused none: one may be misspelt, or renamed since.
  std::optional<std::string> DescribeUnused(const Results& results) const;

  // The file's text for the points that fail or are known.
  static std::string Of(const std::vector<Point>& points);

 private:
  // The call, the fault, the ending, and the stack's names without their scopes, which one build has and another lacks.
  using Key = std::tuple<std::string, std::string, Ending, std::vector<std::string>>;
  struct Entry {
    std::vector<std::string> stack;
    uint64_t points;
    bool used = false;
  };

  std::map<Key, std::vector<Entry>> entries_;
};

}  // namespace fakenpu::harness
