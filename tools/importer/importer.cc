#include "tools/importer/importer.h"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>
#include <stdexcept>

#include "tools/importer/facts.h"
#include "tools/importer/format.h"
#include "tools/importer/syntax_tree.h"

namespace fakenpu::importer {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr size_t kColumns = 120;

// Lays out JSON in few lines: a value that is too long for one is filled into several, broken between its items.
class Layout {
 public:
  static std::string Of(const Json& value, size_t indent) {
    Layout layout;
    layout.column_ = indent;
    layout.Write("", value, std::min<size_t>(indent, 2) + 2);
    return layout.text_;
  }

 private:
  static std::string Key(const Json& container, const std::string& key) {
    return container.is_object() ? Json(key).dump() + ": " : "";
  }

  static std::string Flat(const Json& value) {
    if (!value.is_structured()) return value.dump();
    std::string text;
    for (const auto& item : value.items()) {
      text += (text.empty() ? "" : ", ") + Key(value, item.key()) + Flat(item.value());
    }
    return value.is_object() ? "{" + text + "}" : "[" + text + "]";
  }

  bool Fits(const std::string& text) const { return column_ + text.size() + 4 <= kColumns; }

  void Append(const std::string& text) {
    text_ += text;
    column_ += text.size();
  }

  void Write(const std::string& key, const Json& value, size_t indent) {
    if (!value.is_structured() || Fits(key + Flat(value))) return Append(key + Flat(value));
    Append(key + (value.is_object() ? "{" : "["));
    bool first = true;
    for (const auto& item : value.items()) {
      if (!first && Fits(", " + Key(value, item.key()) + Flat(item.value()))) {
        Append(", ");
      } else if (!first) {
        text_ += ",\n" + std::string(indent, ' ');
        column_ = indent;
      }
      Write(Key(value, item.key()), item.value(), indent + 2);
      first = false;
    }
    Append(value.is_object() ? "}" : "]");
  }

  std::string text_;
  size_t column_ = 0;
};

std::string Lines(const Json& list) {
  std::string text;
  for (const Json& item : list) text += (text.empty() ? "\n  " : ",\n  ") + Layout::Of(item, 2);
  return "[" + text + (text.empty() ? "]" : "\n ]");
}

class Importer {
 public:
  explicit Importer(const Request& request) : request_(request) {}

  std::vector<ImportedHeader> Run() {
    for (const std::string& header : request_.headers) {
      if (!fs::is_regular_file(header)) throw std::runtime_error(header + ": no such file");
      Want(header);
    }
    std::vector<ImportedHeader> imported;
    while (imported.size() < wanted_.size()) imported.push_back(ImportOne(fs::path(wanted_[imported.size()])));
    return imported;
  }

 private:
  // Queues a header, and returns its name.
  std::string Want(const fs::path& header) {
    const fs::path path = fs::absolute(header).lexically_normal();  // A link keeps its own name.
    std::string name = NameFor(path);
    for (const fs::path& other : wanted_) {
      if (NameFor(other) != name) continue;
      if (fs::equivalent(other, path)) return name;
      throw std::runtime_error(path.string() + " and " + other.string() + " would both be named " + name);
    }
    wanted_.push_back(path);
    return name;
  }

  std::string NameFor(const fs::path& path) const {
    for (const std::string& root : request_.roots) {
      const fs::path relative = path.lexically_relative(fs::absolute(root).lexically_normal());
      if (*relative.begin() != "..") return relative;
    }
    return path.filename();
  }

  SyntaxTree Parse(const fs::path& path, std::vector<std::string> arguments) const {
    for (const std::string& root : request_.roots) arguments.push_back("-I" + root);
    arguments.insert(arguments.end(), request_.compiler_arguments.begin(), request_.compiler_arguments.end());
    return {"#include \"" + path.string() + "\"\n", arguments};
  }

  // Each header is read by itself, so that it keeps what it shares with another under one guard.
  ImportedHeader ImportOne(const fs::path& path) {
    const SyntaxTree tree = Parse(path, {"-xc++", "-std=gnu++17"});
    if (const auto errors = tree.Errors(); !errors.empty()) throw std::runtime_error(errors.front());
    const SyntaxTree as_c = Parse(path, {"-xc", "-std=gnu11"});
    bool is_c = as_c.Errors().empty();
    std::set<std::string> seen_by_c;
    for (const CXCursor& cursor : as_c.Declarations()) {
      seen_by_c.insert(NameOf(cursor));
      // Only clang takes an enumeration with a base type for C.
      if (cursor.kind == CXCursor_EnumDecl) is_c = is_c && !HasFixedBase(cursor);
    }

    Json includes = Json::array();
    std::vector<CXCursor> own;
    CXFile file = clang_getFile(tree.unit(), path.c_str());
    for (const CXCursor& cursor : tree.Declarations()) {
      if (clang_File_isEqual(FileOf(cursor), file) == 0 || cursor.kind == CXCursor_MacroExpansion) continue;
      if (cursor.kind != CXCursor_InclusionDirective) {
        own.push_back(cursor);
        continue;
      }
      CXFile included = clang_getIncludedFile(cursor);
      const bool system = clang_Location_isInSystemHeader(clang_getLocationForOffset(tree.unit(), included, 0)) != 0;
      // C++ library headers that C never sees would make the header invalid there.
      if (system && is_c && seen_by_c.count(NameOf(cursor)) == 0) continue;
      includes.push_back(system ? "<" + NameOf(cursor) + ">" : Want(Take(clang_getFileName(included))));
    }

    ImportedHeader header = {NameFor(path), "", {}};
    const Json declarations = FactsOf(own, is_c ? &seen_by_c : nullptr, header.skipped);
    header.json = "{\"version\": " + std::to_string(kFormatVersion) + ", \"header\": " + Json(header.name).dump() +
                  ", \"language\": " + (is_c ? "\"c\"" : "\"c++\"") + ",\n \"includes\": " + Layout::Of(includes, 13) +
                  ",\n \"declarations\": " + Lines(declarations) + "}\n";
    return header;
  }

  const Request& request_;
  std::vector<fs::path> wanted_;
};

}  // namespace

std::vector<ImportedHeader> Import(const Request& request) { return Importer(request).Run(); }

}  // namespace fakenpu::importer
