// What frameworks tell the library of each task's operator, so that a failed task can be given a name.
#pragma once

#include <cstdint>
#include <vector>

#include "fakenpu/internal/dump_wire.h"

namespace fakenpu::adx {

void WatchForTaskFailures();

// For a test to see an operator whose call never reached the model. No failed task will match it.
void KeepUndeliveredOperator(Adx::OperatorInfoV2 info);

// In the order in which they came.
std::vector<Adx::OperatorInfoV2> OperatorsSince(uint64_t serial);

}  // namespace fakenpu::adx
