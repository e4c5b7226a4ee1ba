// Which of a function's pointers may be followed. The catalogue's defaults lean on annotations, which a user's header
// lacks, so these are more careful: reading a byte too many may crash the program.
#pragma once

#include "harness/stub/choices.h"
#include "harness/stub/library.h"

namespace fakenpu::stub {

// Canonical.
CXType ParameterType(CXCursor function, unsigned index);

class Parameters {
 public:
  Parameters(const Options& options, bool forwards) : chosen_("--parameter", options.parameters), forwards_(forwards) {}

  std::vector<generator::Parameter> Of(CXCursor function);

  // With no status, nothing tells whether a real library has set a pointer to text.
  void DistrustOutputs(Function& function);

  void RequireUsed() const { chosen_.RequireUsed("pointer parameter; write FUNCTION.NAME=HOW"); }

 private:
  Choices chosen_;
  bool forwards_;
};

}  // namespace fakenpu::stub
