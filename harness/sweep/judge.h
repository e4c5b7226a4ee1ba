// What a run with one fault says about the program, given what its clean run showed.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/launch/batch.h"
#include "harness/sweep/plan.h"

namespace fakenpu::harness {

struct Judged {
  Ending ending;
  std::vector<Finding> findings;  // That the clean run lacks, and that count against the point.
  std::string details;
};

bool TimedOutInACall(const Finished& run);

class PointJudge {
 public:
  PointJudge(const Outcome& clean, bool every_leak);

  // The fault is the first rule of the run's script.
  Judged Judge(const Fault& fault, const Finished& run) const;

 private:
  std::vector<uint64_t> clean_calls_;
  std::map<std::string, uint64_t> clean_findings_;  // How often, by kind and site.
  bool every_leak_;
};

}  // namespace fakenpu::harness
