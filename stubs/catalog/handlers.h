// Finds the model of a function. To give it one, define the function that "stubs/catalog/model.h" declares for it, in
// a library with `alwayslink`: each has a weak default here, so nothing would pull it out of an archive.
#pragma once

#include <cstdint>

#include "stubs/catalog/word.h"

namespace fakenpu::catalog {

// Null if no model of the function with this id in BuiltInApi() is linked.
Handler BuiltInHandler(uint32_t id);

}  // namespace fakenpu::catalog
