#include "scenarios/scenario.h"

namespace fakenpu::scenario {
namespace {

// Leaves out the parts that the place lacks.
std::string Prefix(const Place& place) {
  std::string prefix = place.file;
  if (place.line > 0) prefix += ":" + std::to_string(place.line);
  if (!prefix.empty()) prefix += ": ";
  if (!place.path.empty()) prefix += place.path + ": ";
  return prefix;
}

}  // namespace

Error::Error(const Place& place, const std::string& problem) : std::runtime_error(Prefix(place) + problem) {}

}  // namespace fakenpu::scenario
