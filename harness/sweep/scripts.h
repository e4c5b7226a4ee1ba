// The scenarios of a sweep: the one that a point runs under, and the one that users keep to replay it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "harness/sweep/judge.h"
#include "harness/sweep/plan.h"
#include "stubs/core/script.h"

namespace fakenpu::harness {

class PointScripts {
 public:
  // `clean` is the outcome of a run under `base`.
  PointScripts(const scenario::Scenario& base, const Outcome& clean);

  std::unique_ptr<const Script> ScriptFor(const Fault& fault) const;

  // Writes a scenario, in `folder`/scenarios, under which the program fails now and passes once it is fixed. Returns
  // its path from `folder`, and adds to the details what else stands in its way.
  std::string WriteReplay(const Fault& fault, Judged& judged, const std::string& folder) const;

 private:
  // The user's scenario without what a fault would upset: its expectations, and the need for its rules to fire.
  std::vector<scenario::Source> base_;
  std::vector<Finding> clean_findings_;
};

}  // namespace fakenpu::harness
