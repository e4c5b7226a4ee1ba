// What every ACL handler needs. As in the real stack, a handler checks its arguments and then calls its RT twin.
#pragma once

#include "stubs/rt/rt.h"

namespace fakenpu::model {

// A check of ACL's own, which has its own code.
inline void RequireValid(bool holds, const char* reason) {
  Require(holds, reason, static_cast<Status>(ACL_ERROR_INVALID_PARAM));
}

template <typename... Pointers>
void RequireGiven(Pointers... pointers) {
  RequireValid((... && (pointers != nullptr)), "a pointer or handle argument is null");
}

inline void RequireUnused(const void* reserved) {
  RequireValid(reserved == nullptr, "a reserved argument is not null");
}

// Whether aclInit is in force.
bool IsInitialised();

// The text of a configuration file; empty for no path.
std::string ReadConfig(const char* path);

// Hands a configuration file's text to the dump library.
void ApplyDumpConfig(const std::string& text, const char* path);

}  // namespace fakenpu::model
