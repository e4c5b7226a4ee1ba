// Turns the catalogue's files back into C and C++ headers.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace fakenpu::generator {

struct Headers {
  std::map<std::string, std::string> texts;  // By include path.
  std::set<std::string> macros;              // Those with a value.
  // What the catalogue says that a compiler will make of the texts.
  std::set<std::string> symbols;
  std::map<std::string, int64_t> sizes;  // By the record's tag, or else its typedef.
};

Headers RenderHeaders(const std::vector<std::string>& catalog_files);

// A header named `name` that only includes `target`.
std::string ForwardingHeader(const std::string& name, const std::string& target);

// Puts a name into a type as C wants it: "int (*)(void)" and "f" give "int (*f)(void)".
std::string Declare(const std::string& type, const std::string& name);

}  // namespace fakenpu::generator
