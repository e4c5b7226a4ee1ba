#include "tools/importer/facts.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace fakenpu::importer {
namespace {

using Json = nlohmann::ordered_json;

// Thrown where a declaration turns out to need more than the catalogue holds.
struct Unsupported {
  const char* what;
};

bool IsTag(CXCursor cursor) { return IsRecord(cursor) || cursor.kind == CXCursor_EnumDecl; }

bool HasChild(CXCursor cursor, CXCursorKind kind) {
  const std::vector<CXCursor> children = ChildrenOf(cursor);
  return std::any_of(children.begin(), children.end(), [&](const CXCursor& child) { return child.kind == kind; });
}

// What follows "=" or stands in braces; empty if there is nothing.
std::string InitializerOf(CXCursor cursor) {
  const std::string text = Printed(cursor);
  const size_t start = text.find_first_of("={");
  if (start == std::string::npos) return "";
  return text.substr(text[start] == '=' ? start + 2 : start);
}

// The type beneath any pointers and arrays.
CXType Innermost(CXType type) {
  if (type.kind == CXType_Pointer) return Innermost(clang_getPointeeType(type));
  const CXType element = clang_getArrayElementType(type);
  return element.kind == CXType_Invalid ? type : Innermost(element);
}

bool Uses(CXType type, CXCursor tag) { return clang_equalCursors(clang_getTypeDeclaration(Innermost(type)), tag) != 0; }

// The pointers and array bounds of a type, such as "[4]".
std::string DeclaratorOf(CXType type) {
  const std::string rest = SpellingOf(type).substr(SpellingOf(Innermost(type)).size());
  return rest.substr(std::min(rest.find_first_not_of(' '), rest.size()));
}

std::string TypeText(CXType type) {
  const CXCursor tag = clang_getTypeDeclaration(Innermost(type));
  if (!IsTag(tag) || !NameOf(tag).empty()) return SpellingOf(type);
  if (clang_Cursor_isAnonymous(tag) != 0) throw Unsupported{"a use of a type that has no name"};
  // In `typedef struct {} A, *B`, clang would spell B as "struct A *".
  return SpellingOf(clang_getCursorType(tag)) + " " + DeclaratorOf(type);
}

Json Number(int64_t value, CXType type) { return IsUnsigned(type) ? Json(static_cast<uint64_t>(value)) : Json(value); }

std::string NamespaceOf(CXCursor cursor) {
  std::string path;
  for (CXCursor scope = clang_getCursorSemanticParent(cursor); clang_isDeclaration(scope.kind) != 0;
       scope = clang_getCursorSemanticParent(scope)) {
    if (scope.kind == CXCursor_Namespace) path.insert(0, NameOf(scope) + (path.empty() ? "" : "::"));
  }
  return path;
}

// The `#pragma pack` in force, where it shows: the record, or one within it, is less aligned than a field. Else 0.
int64_t PackingOf(CXCursor record) {
  const int64_t alignment = clang_Type_getAlignOf(clang_getCursorType(record));
  const bool by_attribute = HasChild(record, CXCursor_PackedAttr);
  for (const CXCursor& child : ChildrenOf(record)) {
    if (const int64_t inner = IsRecord(child) ? PackingOf(child) : 0; inner != 0) return inner;
    if (!by_attribute && child.kind == CXCursor_FieldDecl && !NameOf(child).empty() &&
        !HasChild(child, CXCursor_PackedAttr) && clang_Type_getAlignOf(clang_getCursorType(child)) > alignment) {
      return alignment;
    }
  }
  return 0;
}

Json EnumFacts(CXCursor cursor) {
  Json facts = {{"enum", NameOf(cursor)}};
  const CXType base = clang_getEnumDeclIntegerType(cursor);
  if (clang_EnumDecl_isScoped(cursor) != 0) facts["scoped"] = true;
  if (HasFixedBase(cursor)) facts["base"] = SpellingOf(base);
  if (HasChild(cursor, CXCursor_PackedAttr)) facts["packed"] = true;
  if (clang_isCursorDefinition(cursor) == 0) return facts;
  Json& values = facts["values"] = Json::object();
  for (const CXCursor& child : ChildrenOf(cursor)) {
    if (child.kind == CXCursor_EnumConstantDecl) values[NameOf(child)] = Number(EnumeratorValue(child), base);
  }
  return facts;
}

Json ParametersOf(CXCursor cursor) {
  Json parameters = Json::array();
  for (int i = 0; i < clang_Cursor_getNumArguments(cursor); ++i) {
    const CXCursor argument = clang_Cursor_getArgument(cursor, i);
    Json parameter = Json::array({ParameterName(cursor, i), TypeText(clang_getCursorType(argument))});
    if (const std::string value = InitializerOf(argument); !value.empty()) parameter.push_back({{"default", value}});
    parameters.push_back(parameter);
  }
  return parameters;
}

// Whether the member is a constructor that does nothing but give the fields their values.
bool OnlySetsFields(CXCursor member) {
  if (member.kind != CXCursor_Constructor || !HasChild(member, CXCursor_MemberRef)) return false;
  return ChildrenOf(ChildrenOf(member).back()).empty();
}

Json ConstructorFacts(CXCursor cursor) {
  const std::string text = Printed(cursor);
  Json facts = {{"parameters", ParametersOf(cursor)}, {"sets", Json::object()}};
  if (text.rfind("constexpr ", 0) == 0) facts["constexpr"] = true;
  // It is printed as "name(int a) : x(a), y({0}) {}", with parentheses that braces must not have.
  for (size_t start = text.find(" : ") + 3;; start += 2) {
    const size_t value = text.find_first_of("({", start);
    size_t end = value + 1;
    for (int depth = 1; depth > 0; ++end) {
      const char c = text.at(end);
      depth += static_cast<int>(c == '(' || c == '{') - static_cast<int>(c == ')' || c == '}');
    }
    const size_t extra = text.compare(value, 2, "({") == 0 ? 1 : 0;
    facts["sets"][text.substr(start, value - start)] = text.substr(value + extra, end - value - 2 * extra);
    if (text.at(end) != ',') return facts;
    start = end;
  }
}

Json FunctionFacts(CXCursor cursor, bool seen_by_c) {
  if (clang_isCursorDefinition(cursor) != 0 || clang_getCursorLinkage(cursor) != CXLinkage_External) {
    throw Unsupported{"an inline function"};
  }
  Json facts = {{"function", NameOf(cursor)}, {"returns", TypeText(clang_getCursorResultType(cursor))}};
  facts["parameters"] = ParametersOf(cursor);
  if (clang_Cursor_isVariadic(cursor) != 0) facts["variadic"] = true;
  if (Printed(cursor).find("__attribute__((weak))") != std::string::npos) facts["weak"] = true;
  // A C header need not say `extern "C"`.
  if (const std::string symbol = Take(clang_Cursor_getMangling(cursor)); !seen_by_c && symbol != NameOf(cursor)) {
    facts["linkage"] = "c++";
    facts["symbol"] = symbol;
  }
  return facts;
}

Json VariableFacts(CXCursor cursor) {
  const CXType type = clang_getCursorType(cursor);
  const std::string initializer = InitializerOf(cursor);
  if (clang_Cursor_hasVarDeclExternalStorage(cursor) != 0 && initializer.empty()) {
    return {{"variable", NameOf(cursor)}, {"type", TypeText(type)}};
  }
  const CXType canonical = clang_getCanonicalType(type);
  if (initializer.empty() || clang_isConstQualifiedType(canonical) == 0) throw Unsupported{"a variable's definition"};
  Json facts = {{"constant", NameOf(cursor)}, {"type", TypeText(type)}, {"value", initializer}};
  if (const auto value = IntegerOf(cursor); value && canonical.kind != CXType_Enum) {
    facts["value"] = Number(*value, type);
  }
  if (Printed(cursor).find("constexpr ") != std::string::npos) facts["constexpr"] = true;
  return facts;
}

class Reader {
 public:
  Reader(const std::set<std::string>* seen_by_c, std::vector<std::string>& skipped)
      : seen_by_c_(seen_by_c), skipped_(skipped) {}

  Json Read(const std::vector<CXCursor>& cursors) {
    Json entries = Json::array();
    for (size_t i = 0; i < cursors.size(); ++i) {
      const CXCursor cursor = cursors[i];
      if (cursor.kind == CXCursor_StaticAssert) continue;
      // A tag and the typedef that follows it make one entry.
      const bool named_next = IsTag(cursor) && i + 1 < cursors.size() && cursors[i + 1].kind == CXCursor_TypedefDecl &&
                              Uses(clang_getTypedefDeclUnderlyingType(cursors[i + 1]), DefinitionOr(cursor));
      const CXCursor named = named_next ? cursors[++i] : cursor;
      const bool seen_by_c = seen_by_c_ != nullptr && seen_by_c_->count(NameOf(named)) != 0;
      try {
        Json facts = named_next ? TypedefOfTag(named, cursor) : Facts(cursor, seen_by_c);
        if (const int64_t packing = IsRecord(cursor) ? PackingOf(cursor) : 0; packing != 0) facts["pack"] = packing;
        if (const std::string scope = NamespaceOf(cursor); !scope.empty()) facts["namespace"] = scope;
        if (seen_by_c_ != nullptr && !seen_by_c) facts["language"] = "c++";
        if (std::find(entries.begin(), entries.end(), facts) == entries.end()) entries.push_back(facts);
      } catch (const Unsupported& unsupported) {
        skipped_.push_back(NameOf(named) + ": " + unsupported.what);
        skipped_names_.insert(NameOf(named));
      }
    }
    return entries;
  }

 private:
  static CXCursor DefinitionOr(CXCursor tag) { return clang_getTypeDeclaration(clang_getCursorType(tag)); }

  Json Facts(CXCursor cursor, bool seen_by_c) {
    if (IsTag(cursor)) return TagFacts(cursor);
    switch (cursor.kind) {
      case CXCursor_MacroDefinition:
        return {{"macro", NameOf(cursor)}, {"value", MacroValue(cursor)}};
      case CXCursor_TypedefDecl:
      case CXCursor_TypeAliasDecl:
        return {{"typedef", NameOf(cursor)}, {"type", TypeText(clang_getTypedefDeclUnderlyingType(cursor))}};
      case CXCursor_FunctionDecl:
        return FunctionFacts(cursor, seen_by_c);
      case CXCursor_VarDecl:
        return VariableFacts(cursor);
      default:
        throw Unsupported{"a class, template or using-declaration"};
    }
  }

  Json TypedefOfTag(CXCursor name, CXCursor tag) {
    Json facts = {{"typedef", NameOf(name)}};
    const std::string declarator = DeclaratorOf(clang_getTypedefDeclUnderlyingType(name));
    if (!declarator.empty()) facts["type"] = declarator;
    facts.update(TagFacts(tag));
    return facts;
  }

  // Keeps constant expressions, other names for things, and attributes.
  std::string MacroValue(CXCursor cursor) const {
    if (clang_Cursor_isMacroFunctionLike(cursor) != 0) throw Unsupported{"a function-like macro"};
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(cursor);
    CXToken* tokens = nullptr;
    unsigned count = 0;
    clang_tokenize(unit, clang_getCursorExtent(cursor), &tokens, &count);
    std::string value;
    const char* problem = nullptr;
    CXTokenKind previous = CXToken_Punctuation;
    for (unsigned i = 1; i < count; ++i) {
      const CXTokenKind kind = clang_getTokenKind(tokens[i]);
      if (kind == CXToken_Comment) continue;
      std::string word = Take(clang_getTokenSpelling(unit, tokens[i]));
      word.erase(0, word.find_first_not_of("\\\r\n"));  // A continued line is part of its first token.
      const bool call = word == "(" && previous == CXToken_Identifier && value.rfind("__attribute__", 0) != 0;
      if (call || word == ";" || word == "{" || skipped_names_.count(word) != 0) problem = "a macro that holds code";
      if (word[0] == '"' && word.find(' ') != std::string::npos) problem = "a macro that holds a sentence";
      const bool joined = value.empty() || value.back() == '(' || word == ")" || value == "-" || value == "(-" ||
                          (word == "(" && previous != CXToken_Punctuation);
      value += (joined ? "" : " ") + word;
      previous = kind;
    }
    clang_disposeTokens(unit, tokens, count);
    if (problem != nullptr) throw Unsupported{problem};
    return value;
  }

  Json TagFacts(CXCursor cursor) {
    if (cursor.kind == CXCursor_EnumDecl) return EnumFacts(cursor);
    Json facts = {{cursor.kind == CXCursor_UnionDecl ? "union" : "struct", NameOf(cursor)}};
    if (clang_isCursorDefinition(cursor) == 0) return facts;
    const CXType type = clang_getCursorType(cursor);
    // The size of anything else depends on the C++ library.
    if (clang_isPODType(type) != 0) facts["size"] = clang_Type_getSizeOf(type);
    if (HasChild(cursor, CXCursor_PackedAttr)) facts["packed"] = true;
    if (HasChild(cursor, CXCursor_AlignedAttr)) facts["align"] = clang_Type_getAlignOf(type);
    facts["fields"] = FieldsOf(cursor);
    for (const CXCursor& member : ChildrenOf(cursor)) {
      if (OnlySetsFields(member)) facts["constructors"].push_back(ConstructorFacts(member));
    }
    return facts;
  }

  Json FieldsOf(CXCursor record) {
    Json fields = Json::array();
    const std::vector<CXCursor> members = ChildrenOf(record);
    CXCursor inner = clang_getNullCursor();  // A type defined in place, which the next field may have.
    for (size_t i = 0; i < members.size(); ++i) {
      const CXCursor member = members[i];
      if (member.kind == CXCursor_CXXBaseSpecifier || clang_CXXMethod_isVirtual(member) != 0) {
        throw Unsupported{"a class with a base or virtual functions"};
      }
      if (member.kind == CXCursor_FieldDecl) {
        fields.push_back(FieldFacts(member, inner));
        if (!NameOf(inner).empty()) inner = clang_getNullCursor();
      } else if (IsTag(member)) {
        if (clang_isCursorDefinition(member) == 0) continue;
        if (i + 1 < members.size() && Uses(clang_getCursorType(members[i + 1]), member)) {
          inner = member;
        } else {
          fields.push_back(Json::array({"", "", TagFacts(member)}));
        }
      } else if (clang_isAttribute(member.kind) == 0 && member.kind != CXCursor_StaticAssert &&
                 !OnlySetsFields(member)) {
        skipped_.push_back(NameOf(record) + "::" + NameOf(member) + ": a member that is not a field");
      }
    }
    return fields;
  }

  Json FieldFacts(CXCursor field, CXCursor inner) {
    const CXType type = clang_getCursorType(field);
    const bool in_place = Uses(type, inner);
    Json details = in_place ? TagFacts(inner) : Json::object();
    if (clang_Cursor_isBitField(field) != 0) details["bits"] = clang_getFieldDeclBitWidth(field);
    if (HasChild(field, CXCursor_PackedAttr)) details["field_packed"] = true;
    if (HasChild(field, CXCursor_AlignedAttr)) {
      // libclang does not give the number, but the largest that fits the offset yields the same layout.
      const int64_t bits = clang_Cursor_getOffsetOfField(field) / 8 |
                           clang_Type_getAlignOf(clang_getCursorType(clang_getCursorSemanticParent(field)));
      details["field_align"] = bits & -bits;
    }
    if (const std::string value = in_place ? "" : InitializerOf(field); !value.empty()) details["default"] = value;
    Json facts = Json::array({NameOf(field), in_place ? DeclaratorOf(type) : TypeText(type)});
    if (!details.empty()) facts.push_back(details);
    return facts;
  }

  const std::set<std::string>* seen_by_c_;
  std::vector<std::string>& skipped_;
  std::set<std::string> skipped_names_;
};

}  // namespace

Json FactsOf(const std::vector<CXCursor>& cursors, const std::set<std::string>* seen_by_c,
             std::vector<std::string>& skipped) {
  return Reader(seen_by_c, skipped).Read(cursors);
}

}  // namespace fakenpu::importer
