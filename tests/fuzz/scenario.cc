// A scenario's text, and the binding of its rules to the API. It does not follow "extends", which would open any file.
#include "scenarios/load.h"
#include "stubs/core/script.h"
#include "tests/fuzz/fuzz.h"

bool fakenpu::fuzz::Read(const std::string& bytes) try {
  const Script script(scenario::Parse({{"s.json", bytes}}));
  return true;
} catch (const scenario::Error&) {
  return false;
}
