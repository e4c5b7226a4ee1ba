// Makes headers, tables and facades from a catalogue and its annotations.
#pragma once

#include <string>
#include <vector>

#include "tools/generator/interface.h"

namespace fakenpu::generator {

struct Request {
  std::vector<std::string> catalog_files;
  std::vector<std::string> annotation_files;
  std::string out;
};

// Writes include/, mocks/, model.h, function_id.h, tables.cc, handlers.cc and a LIBRARY_facade.cc for each library
// beneath `out`, and returns what they describe. Throws std::runtime_error.
Interface Generate(const Request& request);

}  // namespace fakenpu::generator
