// Tensors and workspaces that the library reads from the device. They are kept for a test to see.
#pragma once

#include <cstdint>
#include <vector>

#include "fakenpu/internal/dump_wire.h"

namespace fakenpu::adx {

// The latest of them, oldest first.
std::vector<TensorDump> TensorDumpsSince(uint64_t serial);

}  // namespace fakenpu::adx
