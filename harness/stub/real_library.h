// The library that a plugin forwards to.
#pragma once

#include <optional>
#include <string>

#include "harness/stub/library.h"

namespace fakenpu::stub {

// None if the plugin does not forward.
std::optional<ElfFile> ReadRealLibrary(const Options& options);

// The plugin needs a copy of the real library. Having no SONAME, it cannot be taken for the plugin, and it calls its
// own functions directly. Returns where it sought the libraries that it needs, which the plugin must now say.
std::string CopyRealLibrary(ElfFile real, const Options& options, const Library& library, const std::string& path);

}  // namespace fakenpu::stub
