// Keeps what a scenario says is missing from the loader of each process of one run.
#pragma once

#include <string>
#include <vector>

#include "harness/launch/environment.h"
#include "harness/launch/library_image.h"
#include "scenarios/scenario.h"
#include "stubs/core/descriptor.h"
#include "stubs/core/verdict.h"

namespace fakenpu::harness {

class Absences {
 public:
  // Adds to an environment from RunEnvironment. `missing` must outlive this, and this the run's processes.
  Absences(const scenario::Missing& missing, Environment& environment);

  // A failure for each entry that no process has looked for, unless it is optional.
  void AddUnsought(Verdict& verdict) const;

 private:
  struct Copy {
    std::string library;
    Descriptor file;
    std::vector<LibraryImage::Hidden> hidden;
  };

  void MakeCopies(const std::string& folder);

  const scenario::Missing& missing_;
  std::vector<std::string> libraries_;  // Each once.
  Descriptor sought_;
  std::vector<Copy> copies_;
};

}  // namespace fakenpu::harness
