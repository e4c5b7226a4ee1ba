// The environment variables that tell the audit module what to do. Lists are separated by colons.
#pragma once

namespace fakenpu::loader {

// The folder of our libraries, and the names of those that are taken from there wherever a program seeks them.
inline constexpr const char* kFolderVariable = "FAKENPU_LIB64";
inline constexpr const char* kReplacedVariable = "FAKENPU_REPLACED";

// For each name of a plugin's library, that name and then the library's path.
inline constexpr const char* kRedirectsVariable = "FAKENPU_REDIRECTS";

// A file, to which a process that is about to run a real CANN library appends that library's path and a NUL.
inline constexpr const char* kRefusalsVariable = "FAKENPU_REFUSALS";

// Set by users: libraries that may be loaded although they have the name of a real one.
inline constexpr const char* kAllowVariable = "FAKENPU_ALLOW";

}  // namespace fakenpu::loader
