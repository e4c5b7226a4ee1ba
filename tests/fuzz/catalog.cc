// A file of the catalogue, or of its annotations.
#include <stdexcept>

#include "tests/fuzz/fuzz.h"
#include "tools/generator/annotations.h"
#include "tools/generator/headers.h"

bool fakenpu::fuzz::Read(const std::string& bytes) try {
  if (bytes.find("\"declarations\"") != std::string::npos) {
    generator::RenderHeaders({FileOf(bytes)});
  } else {
    generator::ReadAnnotations({FileOf(bytes)});
  }
  return true;
} catch (const std::runtime_error&) {
  return false;
}
