// The only code that runs merely because libfakenpu.so is in a process.
#include <cstdlib>

#include "stubs/core/ending.h"
#include "stubs/core/process.h"

namespace {

[[gnu::constructor]] void Load() { fakenpu::OnLoad(); }

// The library is never unloaded, so this runs at exit. A handler that is registered now runs after every other
// library's destructors, which may still release what they hold, and it learns the exit status.
[[gnu::destructor]] void Unload() {
  on_exit([](int status, void* /*argument*/) { fakenpu::OnExit(status); }, nullptr);
}

}  // namespace
