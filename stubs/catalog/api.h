// An API as data. The generator writes these tables from the catalogue; everything in them is constant-initialized.
#pragma once

#include <cstddef>
#include <cstdint>

namespace fakenpu::catalog {

template <typename T>
struct Span {
  const T* data = nullptr;
  size_t size = 0;

  constexpr const T* begin() const { return data; }
  constexpr const T* end() const { return data + size; }
  constexpr const T& operator[](size_t index) const { return data[index]; }
};

struct Constant {
  const char* name;
  int64_t value;
};

enum class Kind : uint8_t {
  kVoid,
  kBool,
  kSigned,
  kUnsigned,
  kFloat,
  kText,        // A pointer to a C string.
  kCharacters,  // A C string held in place: an array in a struct, or the buffer behind an output parameter.
  kPointer,     // An address, handle, array or callback. Never followed.
  kStruct,
  kOpaque,  // Bytes that cannot be shown, such as a union or a C++ container.
};

struct Field;

struct Type {
  Kind kind;
  uint32_t size;               // In bytes. 0 for an output buffer, whose size is a parameter.
  Span<Constant> enumerators;  // For an integer that is an enumeration.
  Span<Field> fields;          // For a struct. Bit-fields are left out.
};

struct Field {
  const char* name;
  uint32_t offset;
  const Type* type;
};

// How a parameter's value relates to its word (see word.h).
enum class Passing : uint8_t {
  kValue,  // The word is the value.
  kIn,     // The word points to one value, which the function reads. Structs passed by value are like this too.
  kOut,    // The word points to one value, which the function writes.
  kInOut,
};

struct Parameter {
  const char* name;
  const char* spelling;  // The type as the header declares it.
  const Type* type;      // Of the value, so of the pointee unless `passing` is kValue.
  Passing passing;
  int8_t capacity;  // For text or an output buffer of characters, the index of the parameter with its size; else -1.
};

// How a family of functions reports its status.
struct Convention {
  int64_t success;
  int64_t unsupported;     // What a function with no model returns.
  Span<Constant> codes;    // By value; of two names for one value, the one to show comes first.
  Span<int64_t> harmless;  // Codes that leave the caller with what it asked for, such as "already initialised".
  bool guessed = false;    // The result is a plain int of a plugin's, which may yet be a count.
};

inline constexpr size_t kMostParameters = 24;
inline constexpr size_t kMostFunctions = 4096;  // Ours and all plugins' together.

struct Function {
  const char* name;    // Without namespace or parameters, so overloads share it.
  const char* symbol;  // As exported.
  const char* header;
  const char* library;  // The file name of its home library.
  const char* result_spelling;
  const Type* result;
  const Convention* convention;  // Null if the result is not a status.
  Span<Parameter> parameters;    // Without a trailing "...".
  Span<int64_t> errors;          // Failures that it can really return, the likeliest first.
};

struct Api {
  Span<Function> functions;     // Sorted by name (strcmp). A function's id is its index.
  Span<Constant> constants;     // Every enumerator and integer constant, codes too, sorted by name (strcmp).
  Span<const char*> libraries;  // The file names of the libraries that export the functions.
};

// The Ascend libraries.
const Api& BuiltInApi();

}  // namespace fakenpu::catalog
