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

// The names of libraries that are not to be found, and a file in which a process that seeks one sets the byte at that
// name's place in the list.
inline constexpr const char* kMissingVariable = "FAKENPU_MISSING";
inline constexpr const char* kSoughtVariable = "FAKENPU_SOUGHT";

// Names of our libraries, each followed by the path of an altered copy that is loaded in its place. That path is at
// least as long as the library's own, so that the loader's record of it can be overwritten.
inline constexpr const char* kCopiesVariable = "FAKENPU_COPIES";

// Set by users: libraries that may be loaded although they have the name of a real one.
inline constexpr const char* kAllowVariable = "FAKENPU_ALLOW";

}  // namespace fakenpu::loader
