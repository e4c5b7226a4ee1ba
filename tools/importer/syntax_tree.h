// The little of libclang's C interface that needs wrapping: ownership, strings and visitors.
#pragma once

#include <clang-c/Index.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace fakenpu::importer {

class SyntaxTree {
 public:
  // Parses `source`, which usually just includes the headers of interest. `arguments` are a compiler's.
  SyntaxTree(const std::string& source, const std::vector<std::string>& arguments);

  // With file and line.
  std::vector<std::string> Errors() const;

  // Everything outside records and functions, in order, looking through namespaces and `extern "C"`.
  std::vector<CXCursor> Declarations() const;

  CXTranslationUnit unit() const { return unit_.get(); }

 private:
  std::unique_ptr<void, decltype(&clang_disposeIndex)> index_;
  std::unique_ptr<std::remove_pointer_t<CXTranslationUnit>, decltype(&clang_disposeTranslationUnit)> unit_;
};

std::string Take(CXString text);
std::string NameOf(CXCursor cursor);
std::string SpellingOf(CXType type);
std::vector<CXCursor> ChildrenOf(CXCursor cursor);
CXFile FileOf(CXCursor cursor);
bool IsRecord(CXCursor cursor);
bool IsUnsigned(CXType type);
bool HasFixedBase(CXCursor enumeration);

// The declaration with its macros expanded. libclang has no other way to some details.
std::string Printed(CXCursor cursor);

// The initial value of an integer constant. An unsigned one keeps its bits.
std::optional<int64_t> IntegerOf(CXCursor variable);
int64_t EnumeratorValue(CXCursor enumerator);

// A function's parameter's name; "argument2" if the second has none.
std::string ParameterName(CXCursor function, unsigned index);

}  // namespace fakenpu::importer
