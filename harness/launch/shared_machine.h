// The machine of all the runs that are given one folder.
//
// Nothing is written there. Each run holds the machine's nameless file open, and says so with a lock on the folder,
// whose range is the descriptor's number. The kernel takes both away when the run ends, however it ends.
#pragma once

#include <string>

#include "scenarios/scenario.h"
#include "stubs/core/descriptor.h"

namespace fakenpu::harness {

// One a process, which must not open the folder otherwise: closing any descriptor of it would drop the lock.
class SharedMachine {
 public:
  // Makes the folder if there is none. Throws if the runs that are there have another machine, or are out of reach.
  SharedMachine(const std::string& folder, const scenario::Machine& machine);

  // For Journal::SetMachinePath.
  std::string path() const { return file_.PathForOthers(); }

 private:
  Descriptor file_;
  Descriptor folder_;  // Closed first.
};

}  // namespace fakenpu::harness
