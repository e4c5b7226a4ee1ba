#include "tools/generator/types.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <string>

#include "tools/importer/syntax_tree.h"

namespace fakenpu::generator {
namespace {

using catalog::Kind;
using catalog::Passing;
using importer::ChildrenOf;
using importer::NameOf;
using importer::SpellingOf;

constexpr int64_t kPointerSize = sizeof(void*);

bool IsCharacter(CXType type) { return type.kind == CXType_Char_S || type.kind == CXType_Char_U; }
bool IsConst(CXType type) { return clang_isConstQualifiedType(type) != 0; }
bool IsReference(CXType type) { return type.kind == CXType_LValueReference || type.kind == CXType_RValueReference; }
bool IsFunction(CXType type) { return type.kind == CXType_FunctionProto || type.kind == CXType_FunctionNoProto; }

bool IsText(CXType type) {
  const CXType pointee = clang_getPointeeType(type);
  return type.kind == CXType_Pointer && IsCharacter(pointee) && IsConst(pointee);
}

// Whether the type is, or holds, a class of the C++ library, whose layout depends on how the caller was built.
bool HoldsContainer(CXType type) {
  type = clang_getCanonicalType(type);
  if (type.kind == CXType_ConstantArray) return HoldsContainer(clang_getArrayElementType(type));
  if (type.kind != CXType_Record) return false;
  if (clang_Type_getNumTemplateArguments(type) > 0) return true;
  const std::vector<CXCursor> members = ChildrenOf(clang_getTypeDeclaration(type));
  return std::any_of(members.begin(), members.end(), [](const CXCursor& member) {
    return member.kind == CXCursor_FieldDecl && HoldsContainer(clang_getCursorType(member));
  });
}

class Classifier {
 public:
  explicit Classifier(Annotations& annotations) : annotations_(annotations) {}

  // `initialized` is false where the caller need not have filled the value in, so text in its fields cannot be read.
  Type TypeOf(CXType declared, bool initialized) {
    const CXType type = clang_getCanonicalType(declared);
    if (type.kind == CXType_Void) return {};
    if (IsReference(type)) return {Kind::kPointer, kPointerSize};
    const int64_t size = clang_Type_getSizeOf(type);
    if (type.kind == CXType_Bool) return {Kind::kBool, size};
    if (type.kind == CXType_Float || type.kind == CXType_Double) return {Kind::kFloat, size};
    if (type.kind == CXType_Pointer) return {IsText(type) ? Kind::kText : Kind::kPointer, size};
    if (type.kind == CXType_ConstantArray && IsCharacter(clang_getArrayElementType(type))) {
      return {Kind::kCharacters, size};
    }
    const CXCursor declaration = clang_getTypeDeclaration(type);
    if ((type.kind == CXType_Enum || (type.kind >= CXType_Char_U && type.kind <= CXType_LongLong)) && size <= 8) {
      Type integer = {importer::IsUnsigned(type) ? Kind::kUnsigned : Kind::kSigned, size};
      for (const CXCursor& child : ChildrenOf(declaration)) {
        if (child.kind != CXCursor_EnumConstantDecl) continue;
        integer.enumerators.push_back({NameOf(child), importer::EnumeratorValue(child)});
      }
      return integer;
    }
    if (declaration.kind != CXCursor_StructDecl || HoldsContainer(type)) return {Kind::kOpaque, size};
    Type record = {Kind::kStruct, size};
    AddFields(declaration, clang_getCursorType(declaration), initialized, record);
    return record;
  }

  Parameter ParameterOf(CXCursor function, int index) {
    const CXType declared = clang_getCursorType(clang_Cursor_getArgument(function, index));
    const CXType type = clang_getCanonicalType(declared);
    Parameter parameter = {importer::ParameterName(function, index), SpellingOf(declared), SpellingOf(declared)};
    // Clang leaves the namespace off a template's arguments.
    if (parameter.spelling.find('<') != std::string::npos) parameter.qualified_spelling = SpellingOf(type);
    const std::string place = NameOf(function) + "." + parameter.name;

    if (type.kind == CXType_Pointer || IsReference(type)) {
      const CXType pointee = clang_getPointeeType(type);
      const bool followable = !IsFunction(pointee) && pointee.kind != CXType_Void && clang_Type_getSizeOf(pointee) > 0;
      const std::string direction = followable ? DirectionOf(place, declared, pointee) : "pointer";
      if (direction == "pointer") {
        parameter.type = {Kind::kPointer, kPointerSize};
      } else if (IsCharacter(pointee) && !IsReference(type)) {
        parameter.type = direction == "in" ? Type{Kind::kText, kPointerSize} : Type{Kind::kCharacters, 0};
        parameter.passing = direction == "in" ? Passing::kValue : Passing::kOut;
      } else {
        parameter.type = TypeOf(pointee, direction == "in");
        parameter.passing = direction == "in" ? Passing::kIn : direction == "out" ? Passing::kOut : Passing::kInOut;
      }
    } else if (clang_getArrayElementType(type).kind != CXType_Invalid || IsFunction(type)) {
      parameter.type = {Kind::kPointer, kPointerSize};
    } else {
      parameter.type = TypeOf(type, true);
      if (type.kind == CXType_Record) {
        parameter.passing = Passing::kIn;
      } else if (parameter.type.kind == Kind::kOpaque) {
        throw std::runtime_error(place + ": a " + parameter.spelling + " does not fit a word");
      }
    }
    return parameter;
  }

 private:
  std::string Annotated(const std::string& place) {
    for (Annotations::Direction& direction : annotations_.directions) {
      if (direction.places.Match(place)) return direction.name;
    }
    return "";
  }

  std::string DirectionOf(const std::string& place, CXType declared, CXType pointee) {
    if (std::string annotated = Annotated(place); !annotated.empty()) return annotated;
    if (IsConst(pointee)) return "in";
    if (declared.kind == CXType_Typedef) return "pointer";  // A pointer with a name of its own is a handle.
    return pointee.kind == CXType_Record ? "inout" : "out";
  }

  // The fields of an anonymous struct count as those of `outer`.
  void AddFields(CXCursor declaration, CXType outer, bool initialized, Type& record) {
    for (const CXCursor& member : ChildrenOf(declaration)) {
      if (member.kind == CXCursor_StructDecl && clang_Cursor_isAnonymousRecordDecl(member) != 0) {
        AddFields(member, outer, initialized, record);
      }
      const CXType type = clang_getCursorType(member);
      if (member.kind != CXCursor_FieldDecl || clang_Cursor_isBitField(member) != 0 ||
          clang_Type_getSizeOf(type) <= 0) {
        continue;
      }
      const std::string name = NameOf(member);
      Type field = TypeOf(type, initialized);
      if (field.kind == Kind::kText && (Annotated(SpellingOf(outer) + "." + name) == "pointer" || !initialized)) {
        field.kind = Kind::kPointer;
      }
      record.fields.push_back({name, clang_Type_getOffsetOf(outer, name.c_str()) / 8, std::make_shared<Type>(field)});
    }
  }

  Annotations& annotations_;
};

bool IsCapacity(const Parameter& parameter) {
  const bool integer = parameter.type.kind == Kind::kSigned || parameter.type.kind == Kind::kUnsigned;
  const char* name = parameter.name.c_str();
  return integer && parameter.passing == Passing::kValue &&
         (strcasestr(name, "len") != nullptr || strcasestr(name, "size") != nullptr);
}

}  // namespace

Type ResultOf(CXCursor function, Annotations& annotations) {
  Type result = Classifier(annotations).TypeOf(clang_getCursorResultType(function), true);
  if (result.kind == Kind::kStruct || result.kind == Kind::kOpaque) {
    throw std::runtime_error(NameOf(function) + ": its result does not fit a word");
  }
  return result;
}

std::vector<Parameter> ParametersOf(CXCursor function, Annotations& annotations) {
  const int count = clang_Cursor_getNumArguments(function);
  if (count > static_cast<int>(catalog::kMostParameters)) {
    throw std::runtime_error(NameOf(function) + ": has more than " + std::to_string(catalog::kMostParameters) +
                             " parameters");
  }
  std::vector<Parameter> parameters;
  parameters.reserve(count);
  for (int i = 0; i < count; ++i) parameters.push_back(Classifier(annotations).ParameterOf(function, i));
  for (int i = 0; i < count; ++i) {
    Parameter& buffer = parameters[i];
    if (buffer.type.kind != Kind::kCharacters || buffer.type.size != 0) continue;
    if (i + 1 < count && IsCapacity(parameters[i + 1])) {
      buffer.capacity = i + 1;
    } else if (i > 0 && IsCapacity(parameters[i - 1])) {
      buffer.capacity = i - 1;
    } else {  // Nothing says how far it is safe to go.
      buffer.type = {Kind::kPointer, kPointerSize};
      buffer.passing = Passing::kValue;
    }
  }
  return parameters;
}

}  // namespace fakenpu::generator
