#include "tools/generator/interface.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <map>
#include <set>
#include <stdexcept>
#include <tuple>

#include "tools/generator/types.h"
#include "tools/importer/syntax_tree.h"

namespace fakenpu::generator {
namespace {

using importer::NameOf;
using importer::SpellingOf;
using importer::SyntaxTree;
using importer::Take;

// Starts the name of a variable that holds a macro's value.
constexpr std::string_view kProbe = "fakenpu_value_of_";

std::string SymbolOf(CXCursor function) { return Take(clang_Cursor_getMangling(function)); }

class Reader {
 public:
  Reader(const Headers& headers, const std::string& include_folder, Annotations& annotations)
      : headers_(headers), folder_(std::filesystem::canonical(include_folder)), annotations_(annotations) {}

  Interface Run() {
    std::string source;
    for (const auto& [name, text] : headers_.texts) source += "#include \"" + name + "\"\n";
    const SyntaxTree tree = Parse(source, 1);
    if (const auto errors = tree.Errors(); !errors.empty()) {
      throw std::runtime_error("the catalogue does not compile: " + errors.front());
    }
    // Macros that are not values make errors here, which do no harm.
    for (const std::string& macro : headers_.macros)
      source += fmt::format("const auto {0}{1} = ({1});\n", kProbe, macro);
    const SyntaxTree probed = Parse(source, 0);

    std::vector<CXCursor> old_abi_functions;
    for (const CXCursor& cursor : OwnDeclarations(probed)) {
      if (cursor.kind == CXCursor_FunctionDecl) old_abi_functions.push_back(cursor);
      AddConstants(cursor);
    }
    for (const auto& [name, value] : constants_) interface_.constants.push_back({name, value});
    for (Annotations::Convention& convention : annotations_.conventions) AddConvention(convention);
    for (const Annotations::Library& library : annotations_.libraries) interface_.libraries.push_back(library.name);

    size_t functions = 0;
    for (const CXCursor& cursor : OwnDeclarations(tree)) {
      if (cursor.kind == CXCursor_FunctionDecl) AddFunction(cursor, SymbolOf(old_abi_functions.at(functions++)));
      if (cursor.kind == CXCursor_VarDecl && clang_Cursor_getStorageClass(cursor) == CX_SC_Extern) AddVariable(cursor);
      if (importer::IsRecord(cursor) && clang_isCursorDefinition(cursor) != 0) CheckSize(cursor);
    }
    std::sort(interface_.functions.begin(), interface_.functions.end(), [](const Function& a, const Function& b) {
      return std::tie(a.name, a.symbol) < std::tie(b.name, b.symbol);
    });
    for (const auto& [name, text] : headers_.texts) interface_.headers.push_back(name);
    annotations_.RequireAllUsed();
    return interface_;
  }

 private:
  SyntaxTree Parse(const std::string& source, int string_abi) const {
    return {source,
            {"-xc++", "-std=gnu++17", "-I" + folder_.string(), fmt::format("-D_GLIBCXX_USE_CXX11_ABI={}", string_abi)}};
  }

  static std::vector<CXCursor> OwnDeclarations(const SyntaxTree& tree) {
    std::vector<CXCursor> own;
    for (const CXCursor& cursor : tree.Declarations()) {
      if (clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)) == 0) own.push_back(cursor);
    }
    return own;
  }

  void AddConstants(CXCursor cursor) {
    if (cursor.kind == CXCursor_EnumConstantDecl) {
      constants_.emplace(NameOf(cursor), importer::EnumeratorValue(cursor));
    } else if (cursor.kind == CXCursor_EnumDecl || importer::IsRecord(cursor)) {
      for (const CXCursor& child : importer::ChildrenOf(cursor)) AddConstants(child);
    } else if (const auto value = cursor.kind == CXCursor_VarDecl ? importer::IntegerOf(cursor) : std::nullopt) {
      const std::string name = NameOf(cursor);
      constants_.emplace(name.substr(name.rfind(kProbe, 0) == 0 ? kProbe.size() : 0), *value);
    }
  }

  int64_t ValueOf(const std::string& code) const {
    if (const auto found = constants_.find(code); found != constants_.end()) return found->second;
    int64_t number = 0;
    const auto [end, error] = std::from_chars(code.data(), code.data() + code.size(), number);
    if (error != std::errc() || *end != '\0') throw std::runtime_error("annotations: no constant is named " + code);
    return number;
  }

  std::vector<int64_t> ValuesOf(const std::vector<std::string>& codes) const {
    std::vector<int64_t> values;
    values.reserve(codes.size());
    for (const std::string& code : codes) values.push_back(ValueOf(code));
    return values;
  }

  void AddConvention(Annotations::Convention& notes) {
    std::set<std::tuple<int64_t, size_t, std::string>> codes;  // Of two names, the one whose glob is first is shown.
    for (const auto& [name, value] : constants_) {
      if (const auto rank = notes.codes.Find(name)) codes.emplace(value, *rank, name);
    }
    Convention convention = {ValueOf(notes.success), ValueOf(notes.unsupported), {}, ValuesOf(notes.harmless)};
    for (const auto& [value, rank, name] : codes) convention.codes.push_back({name, value});
    interface_.conventions.push_back(convention);
  }

  void CheckSize(CXCursor record) const {
    const CXType type = clang_getCursorType(record);
    const auto stated = headers_.sizes.find(NameOf(record).empty() ? SpellingOf(type) : NameOf(record));
    if (stated != headers_.sizes.end() && stated->second != clang_Type_getSizeOf(type)) {
      throw std::runtime_error(fmt::format("{}: {} has the size {} in the catalogue, but its fields make it {}",
                                           HeaderOf(record), stated->first, stated->second,
                                           clang_Type_getSizeOf(type)));
    }
  }

  std::string HeaderOf(CXCursor cursor) const {
    const std::filesystem::path path = Take(clang_getFileName(importer::FileOf(cursor)));
    return path.lexically_normal().lexically_relative(folder_);
  }

  std::vector<std::string> LibrariesOf(const std::string& header) {
    std::vector<std::string> libraries;
    for (Annotations::Library& library : annotations_.libraries) {
      if (library.headers.Match(header)) libraries.push_back(library.name);
    }
    return libraries;
  }

  void AddVariable(CXCursor cursor) {
    const int64_t size = clang_Type_getSizeOf(clang_getCursorType(cursor));
    if (size <= 0 || !seen_.insert(SymbolOf(cursor)).second) return;
    interface_.variables.push_back({SymbolOf(cursor), size, LibrariesOf(HeaderOf(cursor))});
  }

  void AddFunction(CXCursor cursor, const std::string& old_abi_symbol) {
    Function function;
    function.name = NameOf(cursor);
    function.symbol = SymbolOf(cursor);
    function.header = HeaderOf(cursor);
    if (headers_.symbols.count(function.symbol) == 0) {
      throw std::runtime_error(
          fmt::format("{}: {} needs \"symbol\": \"{}\"", function.header, function.name, function.symbol));
    }
    if (!seen_.insert(function.symbol).second) return;
    if (old_abi_symbol != function.symbol) function.old_abi_symbol = old_abi_symbol;
    function.libraries = LibrariesOf(function.header);
    if (function.libraries.empty()) throw std::runtime_error("annotations: no library exports " + function.header);
    function.result_spelling = SpellingOf(clang_getCursorResultType(cursor));
    function.result = ResultOf(cursor, annotations_);
    function.parameters = ParametersOf(cursor, annotations_);
    function.variadic = clang_Cursor_isVariadic(cursor) != 0;
    AddStatus(function);
    interface_.functions.push_back(function);
  }

  void AddStatus(Function& function) {
    if (function.result.kind != catalog::Kind::kSigned && function.result.kind != catalog::Kind::kUnsigned) return;
    for (size_t i = 0; i < annotations_.conventions.size() && !function.convention; ++i) {
      Annotations::Convention& notes = annotations_.conventions[i];
      if (notes.results.Match(function.result_spelling) || notes.functions.Match(function.name))
        function.convention = i;
    }
    if (!function.convention) return;
    for (Annotations::Errors& errors : annotations_.errors) {
      if (!errors.functions.Match(function.name)) continue;
      function.errors = ValuesOf(errors.codes);
      return;
    }
  }

  const Headers& headers_;
  std::filesystem::path folder_;
  Annotations& annotations_;
  std::map<std::string, int64_t> constants_;
  std::set<std::string> seen_;
  Interface interface_;
};

}  // namespace

Interface ReadInterface(const Headers& headers, const std::string& include_folder, Annotations& annotations) {
  return Reader(headers, include_folder, annotations).Run();
}

}  // namespace fakenpu::generator
