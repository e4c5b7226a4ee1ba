#include "harness/stub/header.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <stdexcept>

namespace fakenpu::stub {
namespace {

namespace fs = std::filesystem;
using importer::FileOf;
using importer::NameOf;
using importer::Take;

// Starts the name of a variable that holds a macro's value.
constexpr std::string_view kProbe = "fakenpu_value_of_";

// What headers such as jpeglib.h leave to their users.
constexpr const char* kPrelude =
    "#include <stdarg.h>\n#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n#include <stdio.h>\n"
    "#include <sys/types.h>\n";

Strings TokensOf(CXCursor cursor) {
  CXTranslationUnit unit = clang_Cursor_getTranslationUnit(cursor);
  CXToken* tokens = nullptr;
  unsigned count = 0;
  clang_tokenize(unit, clang_getCursorExtent(cursor), &tokens, &count);
  Strings texts;
  for (unsigned index = 0; index < count; ++index) texts.push_back(Take(clang_getTokenSpelling(unit, tokens[index])));
  clang_disposeTokens(unit, tokens, count);
  return texts;
}

fs::path PathOf(CXFile file) { return fs::absolute(Take(clang_getFileName(file))).lexically_normal(); }

// Whether a header that one of the library's includes is the library's too.
bool IsPartOf(CXCursor directive) {
  CXFile file = clang_getIncludedFile(directive);
  const CXSourceLocation start = clang_getLocationForOffset(clang_Cursor_getTranslationUnit(directive), file, 0);
  if (clang_Location_isInSystemHeader(start) == 0) return true;
  const fs::path includer = PathOf(FileOf(directive));
  const fs::path name = NameOf(directive);
  // "zconf.h" beside zlib.h; <openssl/bio.h> beside openssl/ssl.h; <foo/bar.h> and <foo_config.h> from foo.h.
  const bool beside = (includer.parent_path() / name).lexically_normal() == PathOf(file);
  return (beside && TokensOf(directive).back().back() == '"') || *name.begin() == includer.parent_path().filename() ||
         name.string().rfind(includer.stem().string(), 0) == 0;
}

// Tells which macros can be put in parentheses without derailing the parser for those that follow.
class Macros {
 public:
  void Add(CXCursor definition) { definitions_[NameOf(definition)] = definition; }

  bool IsContained(const std::string& name) {
    const auto definition = definitions_.find(name);
    if (definition == definitions_.end()) return true;
    if (const auto [known, added] = contained_.emplace(name, true); !added) return known->second;
    int depth = 0;
    for (const std::string& token : TokensOf(definition->second)) {
      depth += token == "(" || token == "[" ? 1 : token == ")" || token == "]" ? -1 : 0;
      if (depth < 0 || token == "{" || token == "}" || token == ";" || token == "_Pragma" || token == "__DATE__" ||
          token == "__LINE__" || !IsContained(token)) {
        return contained_[name] = false;
      }
    }
    return contained_[name] = depth == 0;
  }

 private:
  std::map<std::string, CXCursor> definitions_;
  std::map<std::string, bool> contained_;
};

}  // namespace

Strings PreprocessorFlags(const Options& options) {
  // As C++ compilers have it. With it, headers declare their 64-bit variants too.
  Strings flags{"-D_GNU_SOURCE"};
  for (const std::string& folder : options.include_folders) flags.push_back("-I" + folder);
  for (const std::string& define : options.defines) flags.push_back("-D" + define);
  flags.insert(flags.end(), {"-isystem", options.toolkit + "/include"});
  return flags;
}

Header::Header(const Options& options) : options_(options) {
  std::string includes;
  for (const std::string& header : options.headers) {
    if (!fs::is_regular_file(header)) throw std::runtime_error(header + ": no such file");
    const std::string path = fs::absolute(header);
    if (path.find_first_of("\"\n") != std::string::npos) throw std::runtime_error("C cannot include " + path);
    includes += "#include \"" + path + "\"\n";
  }
  ChooseLanguage(includes);
  const std::vector<CXCursor> cursors = tree_->Declarations();
  FindOwnFiles(cursors);
  AddMacros(cursors);
  std::map<std::string, size_t> places;
  for (const CXCursor& cursor : cursors) {
    AddEnumerators(cursor);
    if (cursor.kind != CXCursor_FunctionDecl && cursor.kind != CXCursor_VarDecl) continue;
    const Declaration declaration{cursor, Take(clang_Cursor_getMangling(cursor)), IsOwn(cursor)};
    if (const auto [place, added] = places.emplace(declaration.symbol, declarations_.size()); added) {
      declarations_.push_back(declaration);
    } else {
      declarations_[place->second].own |= declaration.own;
    }
  }
}

importer::SyntaxTree Header::Parse(const std::string& source) const {
  Strings arguments = PreprocessorFlags(options_);
  arguments.insert(arguments.end(), {"-x" + language_, "-std=gnu" + language_.substr(1) + "17", "-fno-builtin"});
  return {source, arguments};
}

void Header::ChooseLanguage(const std::string& includes) {
  Strings fewest;
  for (const auto& [language, prelude] : {std::pair{"c", ""}, {"c", kPrelude}, {"c++", kPrelude}}) {
    language_ = language;
    includes_ = prelude + includes;
    const Strings errors = tree_.emplace(Parse(includes_)).Errors();
    if (errors.empty()) return;
    if (fewest.empty() || errors.size() < fewest.size()) fewest = errors;
  }
  throw std::runtime_error(fewest.front() + "\n  hint: it may need -I, -D, or another header named before it");
}

void Header::FindOwnFiles(const std::vector<CXCursor>& cursors) {
  for (const std::string& header : options_.headers) {
    own_files_.insert(clang_getFile(tree_->unit(), fs::absolute(header).c_str()));
  }
  for (size_t known = 0; known != own_files_.size();) {
    known = own_files_.size();
    for (const CXCursor& cursor : cursors) {
      if (cursor.kind == CXCursor_InclusionDirective && IsOwn(cursor) && IsPartOf(cursor)) {
        own_files_.insert(clang_getIncludedFile(cursor));
      }
    }
  }
}

bool Header::IsOwn(CXCursor cursor) const { return FileOf(cursor) != nullptr && own_files_.count(FileOf(cursor)) != 0; }

void Header::AddMacros(const std::vector<CXCursor>& cursors) {
  Macros macros;
  Strings names;
  std::map<std::string, bool> is_own;
  for (const CXCursor& cursor : cursors) {
    if (cursor.kind == CXCursor_VarDecl && IsOwn(cursor) &&
        clang_isConstQualifiedType(clang_getCursorType(cursor)) != 0) {
      if (const auto value = importer::IntegerOf(cursor)) constants_.push_back({NameOf(cursor), *value});
    }
    if (cursor.kind != CXCursor_MacroDefinition) continue;
    macros.Add(cursor);
    if (clang_Cursor_isMacroFunctionLike(cursor) != 0 || FileOf(cursor) == nullptr) continue;
    const bool wanted = IsOwn(cursor) || PathOf(FileOf(cursor)).filename().string().rfind("errno", 0) == 0;
    if (wanted && is_own.emplace(NameOf(cursor), IsOwn(cursor)).second) names.push_back(NameOf(cursor));
  }
  // Macros that are not values make errors here, which do no harm.
  std::string source = includes_;
  for (const std::string& name : names) {
    if (macros.IsContained(name))
      source += fmt::format("static const __typeof__(({1})) {0}{1} = ({1});\n", kProbe, name);
  }
  const importer::SyntaxTree probed = Parse(source);
  for (const CXCursor& cursor : probed.Declarations()) {
    if (cursor.kind != CXCursor_VarDecl || NameOf(cursor).rfind(kProbe, 0) != 0) continue;
    const std::string name = NameOf(cursor).substr(kProbe.size());
    if (const auto value = importer::IntegerOf(cursor)) {
      (is_own[name] ? constants_ : foreign_constants_).push_back({name, *value});
    }
  }
}

void Header::AddEnumerators(CXCursor cursor) {
  if (cursor.kind == CXCursor_EnumConstantDecl && NameOf(cursor).front() != '_') {
    (IsOwn(cursor) ? constants_ : foreign_constants_).push_back({NameOf(cursor), importer::EnumeratorValue(cursor)});
  } else if (cursor.kind == CXCursor_EnumDecl || importer::IsRecord(cursor)) {
    for (const CXCursor& child : importer::ChildrenOf(cursor)) AddEnumerators(child);
  }
}

}  // namespace fakenpu::stub
