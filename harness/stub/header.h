// A library's headers, as clang reads them.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>

#include "harness/stub/options.h"
#include "tools/generator/interface.h"
#include "tools/importer/syntax_tree.h"

namespace fakenpu::stub {

// -I and -D, for clang and for the user's compilers.
Strings PreprocessorFlags(const Options& options);

class Header {
 public:
  struct Declaration {
    CXCursor cursor;
    std::string symbol;
    bool own;  // By its file: the library's, and not that of the C library or another that it includes.
  };

  // Throws std::runtime_error.
  explicit Header(const Options& options);

  // Source that includes the headers, and the language in which it compiles: "c" or "c++".
  const std::string& includes() const { return includes_; }
  const std::string& language() const { return language_; }

  // Functions and variables, each once.
  const std::vector<Declaration>& declarations() const { return declarations_; }

  // The library's own integer macros and then its enumerators, each in the order of the text.
  const std::vector<generator::Constant>& constants() const { return constants_; }

  // Those of other headers that scenarios may want: enumerators, and errno's values.
  const std::vector<generator::Constant>& foreign_constants() const { return foreign_constants_; }

 private:
  importer::SyntaxTree Parse(const std::string& source) const;
  void ChooseLanguage(const std::string& includes);
  void FindOwnFiles(const std::vector<CXCursor>& cursors);
  bool IsOwn(CXCursor cursor) const;
  void AddMacros(const std::vector<CXCursor>& cursors);
  void AddEnumerators(CXCursor cursor);

  const Options& options_;
  std::string includes_;
  std::string language_;
  std::optional<importer::SyntaxTree> tree_;
  std::set<CXFile> own_files_;
  std::vector<Declaration> declarations_;
  std::vector<generator::Constant> constants_;
  std::vector<generator::Constant> foreign_constants_;
};

}  // namespace fakenpu::stub
