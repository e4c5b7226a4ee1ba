// How the core reaches the handlers of a plugin's library, or the real library beneath it.
#pragma once

#include <cstdint>

#include "stubs/catalog/word.h"

namespace fakenpu {

// What HandlerOf gives for a plugin's functions. They go by the thread's call.
Word CallPluginHandler(const Word* arguments);
Word CallRealLibrary(const Word* arguments);

}  // namespace fakenpu
