// What a function is for, as far as its name tells.
#pragma once

#include <cstdint>
#include <string_view>

namespace fakenpu {

// It frees, destroys, closes or resets something.
bool Releases(std::string_view function);

// It waits for queued work.
bool Waits(std::string_view function);

// It asks whether something has happened yet.
bool Polls(std::string_view function);

// The status with which a task that it has queued can fail on hardware; 0 if there is none.
int64_t TaskFailureOf(std::string_view function);

}  // namespace fakenpu
