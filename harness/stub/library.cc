#include "harness/stub/library.h"

#include <algorithm>
#include <filesystem>

#include "harness/stub/choices.h"
#include "harness/stub/parameters.h"
#include "harness/stub/results.h"
#include "tools/generator/types.h"

namespace fakenpu::stub {
namespace {

using catalog::Backing;
using importer::NameOf;

// For a variable such as `extern const char version[]`.
constexpr int64_t kUnknownSize = 256;

bool IsOurs(const std::string& symbol) {
  const auto functions = catalog::BuiltInApi().functions;
  return std::any_of(functions.begin(), functions.end(), [&](const auto& ours) { return ours.symbol == symbol; });
}

class Reader {
 public:
  Reader(const Options& options, const Header& header, const std::optional<ElfFile>& real,
         const std::set<std::string>& handled)
      : header_(header),
        forwards_(real.has_value()),
        handled_(handled),
        only_("--only", options.only),
        skip_("--skip", options.skip),
        parameters_(options, forwards_),
        results_(options, header, library_) {
    if (!real) return;
    library_.exports = real->Exports();
    library_.versions = real->Versions();
  }

  Library Run() {
    for (const Header::Declaration& declaration : header_.declarations()) {
      if (!declaration.own && library_.exports.count(declaration.symbol) == 0) continue;
      declaration.cursor.kind == CXCursor_FunctionDecl ? AddFunction(declaration) : AddVariable(declaration);
    }
    std::sort(library_.functions.begin(), library_.functions.end(),
              [](const Function& first, const Function& second) { return first.name < second.name; });
    only_.RequireUsed("function");
    skip_.RequireUsed("function");
    parameters_.RequireUsed();
    results_.RequireUsed();
    for (const std::string& name : handled_) {
      const auto has_name = [&](const Function& function) { return function.name == name; };
      if (std::any_of(library_.functions.begin(), library_.functions.end(), has_name)) continue;
      throw std::runtime_error("--handlers: fakenpu::model::" + name + " is no function that is wrapped");
    }
    return std::move(library_);
  }

 private:
  void AddVariable(const Header::Declaration& declaration) {
    const CXCursor cursor = declaration.cursor;
    if (forwards_ || clang_getCursorLinkage(cursor) != CXLinkage_External) return;
    const int64_t size = clang_Type_getSizeOf(clang_getCursorType(cursor));
    const unsigned char type = clang_getCursorTLSKind(cursor) == CXTLS_None ? STT_OBJECT : STT_TLS;
    library_.exports[declaration.symbol] = {type, static_cast<uint64_t>(size > 0 ? size : kUnknownSize)};
    library_.unwrapped.push_back({NameOf(cursor), "a variable, which holds zeros unless a handlers' file defines it"});
  }

  void AddFunction(const Header::Declaration& declaration) {
    const std::string name = NameOf(declaration.cursor);
    const bool skipped = skip_.For(name).has_value();
    const bool wanted = (only_.For(name) || only_.empty()) && !skipped;
    if (const char* reason = WhyAbsent(declaration)) return library_.unwrapped.push_back({name, reason});
    library_.exports.try_emplace(declaration.symbol, Symbol{STT_FUNC});
    std::string reason = wanted ? WhyUnfit(declaration) : "left out by --only or --skip";
    if (reason.empty()) return library_.functions.push_back(Wrap(declaration));
    library_.reasons[declaration.symbol] = reason;
    library_.unwrapped.push_back({name, reason});
  }

  // Null if the plugin is to export the function.
  const char* WhyAbsent(const Header::Declaration& declaration) const {
    if (IsOurs(declaration.symbol)) return "in fakenpu's own libraries";
    if (library_.exports.count(declaration.symbol) != 0) return nullptr;
    if (clang_getCursorLinkage(declaration.cursor) != CXLinkage_External ||
        clang_Cursor_isNull(clang_getCursorDefinition(declaration.cursor)) == 0) {
      return "defined in the header";
    }
    return forwards_ && handled_.count(NameOf(declaration.cursor)) == 0 ? "not in the real library" : nullptr;
  }

  static std::string WhyUnfit(const Header::Declaration& declaration) {
    const CXCursor cursor = declaration.cursor;
    if (declaration.symbol.rfind("_Z", 0) == 0) return "has C++ linkage";
    const CXType result = clang_getCanonicalType(clang_getCursorResultType(cursor));
    if (result.kind == CXType_Record) return "returns a struct or union";
    if (clang_Cursor_getNumArguments(cursor) > static_cast<int>(catalog::kMostParameters)) {
      return "has more than " + std::to_string(catalog::kMostParameters) + " parameters";
    }
    const std::vector<bool> records = RecordsAmong(cursor);
    if (clang_Cursor_isVariadic(cursor) != 0 && std::count(records.begin(), records.end(), true) != 0) {
      return "takes a struct before its \"...\"";
    }
    try {
      generator::Annotations none;
      generator::ResultOf(cursor, none);
      generator::ParametersOf(cursor, none);
    } catch (const std::runtime_error&) {
      return "takes or returns a value that does not fit in 64 bits";
    }
    return "";
  }

  static std::vector<bool> RecordsAmong(CXCursor function) {
    std::vector<bool> records(clang_Cursor_getNumArguments(function));
    for (size_t index = 0; index < records.size(); ++index) {
      records[index] = ParameterType(function, index).kind == CXType_Record;
    }
    return records;
  }

  Function Wrap(const Header::Declaration& declaration) {
    const CXCursor cursor = declaration.cursor;
    generator::Annotations none;
    Function function;
    function.name = NameOf(cursor);
    function.symbol = declaration.symbol;
    function.header = std::filesystem::path(importer::Take(clang_getFileName(importer::FileOf(cursor)))).filename();
    function.result_spelling = importer::SpellingOf(clang_getCursorResultType(cursor));
    function.result = generator::ResultOf(cursor, none);
    function.variadic = clang_Cursor_isVariadic(cursor) != 0;
    function.is_record = RecordsAmong(cursor);
    function.backing = forwards_ ? Backing::kRealLibrary : Backing::kNone;
    if (handled_.count(function.name) != 0) function.backing = Backing::kHandler;
    function.parameters = parameters_.Of(cursor);
    results_.Classify(function);
    parameters_.DistrustOutputs(function);
    return function;
  }

  const Header& header_;
  bool forwards_;
  const std::set<std::string>& handled_;
  Library library_;
  Choices only_;
  Choices skip_;
  Parameters parameters_;
  Results results_;
};

}  // namespace

Library ReadLibrary(const Options& options, const Header& header, const std::optional<ElfFile>& real,
                    const std::set<std::string>& handled) {
  return Reader(options, header, real, handled).Run();
}

}  // namespace fakenpu::stub
