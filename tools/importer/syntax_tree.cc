#include "tools/importer/syntax_tree.h"

#include <stdexcept>

namespace fakenpu::importer {
namespace {

void CollectDeclarations(CXCursor scope, std::vector<CXCursor>& found) {
  for (const CXCursor& child : ChildrenOf(scope)) {
    // libclang 14 shows `extern "C"` as an unexposed declaration.
    if (child.kind == CXCursor_Namespace || child.kind == CXCursor_LinkageSpec ||
        child.kind == CXCursor_UnexposedDecl) {
      CollectDeclarations(child, found);
    } else {
      found.push_back(child);
    }
  }
}

}  // namespace

SyntaxTree::SyntaxTree(const std::string& source, const std::vector<std::string>& arguments)
    : index_(clang_createIndex(0, 0), clang_disposeIndex), unit_(nullptr, clang_disposeTranslationUnit) {
  std::vector<const char*> words = {"-w", "-ferror-limit=0"};
  for (const std::string& argument : arguments) words.push_back(argument.c_str());
  CXUnsavedFile file = {"fakenpu-input", source.data(), source.size()};
  unit_.reset(clang_parseTranslationUnit(index_.get(), file.Filename, words.data(), static_cast<int>(words.size()),
                                         &file, 1, CXTranslationUnit_DetailedPreprocessingRecord));
  if (unit_ == nullptr) throw std::runtime_error("clang could not start; check the compiler arguments");
}

std::vector<std::string> SyntaxTree::Errors() const {
  std::vector<std::string> errors;
  for (unsigned i = 0; i < clang_getNumDiagnostics(unit()); ++i) {
    CXDiagnostic diagnostic = clang_getDiagnostic(unit(), i);
    if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
      errors.push_back(Take(clang_formatDiagnostic(diagnostic, CXDiagnostic_DisplaySourceLocation)));
    }
    clang_disposeDiagnostic(diagnostic);
  }
  return errors;
}

std::vector<CXCursor> SyntaxTree::Declarations() const {
  std::vector<CXCursor> found;
  CollectDeclarations(clang_getTranslationUnitCursor(unit()), found);
  return found;
}

std::string Take(CXString text) {
  const char* characters = clang_getCString(text);
  std::string copy = characters == nullptr ? "" : characters;
  clang_disposeString(text);
  return copy;
}

std::string NameOf(CXCursor cursor) { return Take(clang_getCursorSpelling(cursor)); }

std::string SpellingOf(CXType type) { return Take(clang_getTypeSpelling(type)); }

std::vector<CXCursor> ChildrenOf(CXCursor cursor) {
  std::vector<CXCursor> children;
  clang_visitChildren(
      cursor,
      [](CXCursor child, CXCursor /*parent*/, CXClientData list) {
        static_cast<std::vector<CXCursor>*>(list)->push_back(child);
        return CXChildVisit_Continue;
      },
      &children);
  return children;
}

CXFile FileOf(CXCursor cursor) {
  CXFile file = nullptr;
  clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, nullptr, nullptr, nullptr);
  return file;
}

bool IsRecord(CXCursor cursor) { return cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_UnionDecl; }

bool IsUnsigned(CXType type) {
  type = clang_getCanonicalType(type);
  if (type.kind == CXType_Enum) return IsUnsigned(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
  return type.kind >= CXType_Bool && type.kind <= CXType_UInt128;
}

bool HasFixedBase(CXCursor enumeration) {
  const std::string text = Printed(enumeration);
  return text.find(" : ") < text.find('{');
}

std::string Printed(CXCursor cursor) { return Take(clang_getCursorPrettyPrinted(cursor, nullptr)); }

std::optional<int64_t> IntegerOf(CXCursor variable) {
  const std::unique_ptr<void, decltype(&clang_EvalResult_dispose)> result(clang_Cursor_Evaluate(variable),
                                                                          clang_EvalResult_dispose);
  if (result == nullptr || clang_EvalResult_getKind(result.get()) != CXEval_Int) return std::nullopt;
  return clang_EvalResult_getAsLongLong(result.get());
}

int64_t EnumeratorValue(CXCursor enumerator) {
  return IsUnsigned(clang_getEnumDeclIntegerType(clang_getCursorSemanticParent(enumerator)))
             ? static_cast<int64_t>(clang_getEnumConstantDeclUnsignedValue(enumerator))
             : clang_getEnumConstantDeclValue(enumerator);
}

std::string ParameterName(CXCursor function, unsigned index) {
  const std::string name = NameOf(clang_Cursor_getArgument(function, index));
  return name.empty() ? "argument" + std::to_string(index + 1) : name;
}

}  // namespace fakenpu::importer
