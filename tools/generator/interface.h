// An API as the generator sees it: stubs/catalog/api.h's tables before they are written down, and how to spell each
// function. A compiler reads it from the generated headers, so the two cannot disagree.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stubs/catalog/api.h"
#include "tools/generator/annotations.h"
#include "tools/generator/headers.h"

namespace fakenpu::generator {

struct Constant {
  std::string name;
  int64_t value;
};

struct Type;

struct Field {
  std::string name;
  int64_t offset;
  std::shared_ptr<const Type> type;
};

struct Type {
  catalog::Kind kind = catalog::Kind::kVoid;
  int64_t size = 0;
  std::vector<Constant> enumerators = {};
  std::vector<Field> fields = {};
};

struct Parameter {
  std::string name;
  std::string spelling;
  std::string qualified_spelling;  // Valid in any namespace.
  Type type = {};
  catalog::Passing passing = catalog::Passing::kValue;
  int capacity = -1;
};

struct Convention {
  int64_t success;
  int64_t unsupported;
  std::vector<Constant> codes;
  std::vector<int64_t> harmless;
};

struct Function {
  std::string name;
  std::string symbol;
  std::string old_abi_symbol;  // With _GLIBCXX_USE_CXX11_ABI=0, if that changes it.
  std::string header;
  std::vector<std::string> libraries;  // Its home comes first.
  std::string result_spelling;
  Type result;
  std::optional<size_t> convention;
  std::vector<Parameter> parameters;
  bool variadic = false;
  std::vector<int64_t> errors;
};

struct Variable {
  std::string symbol;
  int64_t size;
  std::vector<std::string> libraries;
};

struct Interface {
  std::vector<std::string> headers;  // Enough to declare every function.
  std::vector<std::string> libraries;
  std::vector<Function> functions;  // By name, then symbol.
  std::vector<Variable> variables;
  std::vector<Constant> constants;  // By name.
  std::vector<Convention> conventions;
};

// `headers` must have been written beneath `include_folder`.
Interface ReadInterface(const Headers& headers, const std::string& include_folder, Annotations& annotations);

}  // namespace fakenpu::generator
