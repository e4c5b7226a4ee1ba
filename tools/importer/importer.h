// Reads C and C++ headers and keeps their facts, in the format of docs/catalogue.md.
#pragma once

#include <string>
#include <vector>

namespace fakenpu::importer {

struct Request {
  std::vector<std::string> headers;
  // Include folders. A header is named by its path beneath the first that holds it; with none, by its file name.
  std::vector<std::string> roots;
  std::vector<std::string> compiler_arguments;
};

struct ImportedHeader {
  std::string name;                  // As programs include it.
  std::string json;                  // Its file in the catalogue.
  std::vector<std::string> skipped;  // What the catalogue cannot hold, such as "MAX: a function-like macro".
};

// Imports the headers and all that they include, other than the system's. Each must compile by itself as C++.
// Throws std::runtime_error.
std::vector<ImportedHeader> Import(const Request& request);

}  // namespace fakenpu::importer
