// What headers do not say about an API. docs/catalogue.md describes the files.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace fakenpu::generator {

// Globs that remember whether they matched, since one that never does is a mistake.
class Patterns {
 public:
  Patterns() = default;
  explicit Patterns(const std::vector<std::string>& globs);

  // The index of the first glob that matches.
  std::optional<size_t> Find(const std::string& name);
  bool Match(const std::string& name) { return Find(name).has_value(); }

  // Throws if a glob has never matched.
  void RequireUsed(const std::string& what) const;

 private:
  std::vector<std::string> globs_;
  std::vector<bool> used_;
};

// A code below is a constant's name or a number, as text.
struct Annotations {
  struct Library {
    std::string name;  // "ascendcl" for libascendcl.so.
    Patterns headers;
  };
  struct Convention {
    Patterns results;    // Spellings of result types that always hold this status.
    Patterns functions;  // Functions that return it as a plain integer.
    std::string success;
    std::string unsupported;
    Patterns codes;
    std::vector<std::string> harmless;
  };
  struct Errors {
    Patterns functions;
    std::vector<std::string> codes;
  };
  struct Direction {
    std::string name;  // "in", "out", "inout" or "pointer".
    Patterns places;   // "function.parameter", or for a pointer also "struct.field".
  };

  std::vector<Library> libraries;
  std::map<std::string, std::string> header_aliases;
  // In each of these, the first that matches decides.
  std::vector<Convention> conventions;
  std::vector<Errors> errors;
  std::vector<Direction> directions;

  void RequireAllUsed() const;
};

Annotations ReadAnnotations(const std::vector<std::string>& files);

}  // namespace fakenpu::generator
