#include "harness/stub/parameters.h"

#include <cstdlib>

#include "harness/stub/name.h"
#include "tools/generator/types.h"

namespace fakenpu::stub {
namespace {

using catalog::Kind;
using importer::NameOf;
using importer::ParameterName;

constexpr const char* kLengthWords = "len length size sz n nb num cb count cnt nbyte nbytes nmemb nitems argc";

bool IsCharacter(CXType type) { return type.kind == CXType_Char_S || type.kind == CXType_Char_U; }

// Whether the parameter `other` may tell how much lies behind the pointer `index`.
bool IsLengthOf(CXCursor function, int index, int other) {
  const bool adjacent = std::abs(other - index) == 1;
  if (other < 0 || other >= clang_Cursor_getNumArguments(function)) return false;
  const CXTypeKind kind = ParameterType(function, other).kind;
  if (kind < CXType_UShort || kind > CXType_LongLong) return false;
  const Name length(NameOf(clang_Cursor_getArgument(function, other)));
  if (length.words().empty()) return adjacent && other > index;
  if (!length.Has(kLengthWords) && !length.EndsWith("len length size count bytes")) return false;
  // Further away, a size or a count is more likely that of the thing which the text names.
  if (!adjacent && !length.EndsWith("len length")) return false;
  // "len" goes with what is before it; "nName" and "keylen" go with their namesakes.
  const Name pointer(ParameterName(function, index));
  for (const std::string& word : length.words()) {
    if (!pointer.words().empty() && word.rfind(pointer.words().back(), 0) == 0) return true;
  }
  const bool general = length.HasOnly(kLengthWords + std::string(" byte bytes max of")) || pointer.Has("argument");
  const bool taken = other > 0 && other < index && ParameterType(function, other - 1).kind == CXType_Pointer;
  return adjacent && general && !taken &&
         (other > index || !IsCharacter(clang_getPointeeType(ParameterType(function, index))));
}

int LengthOf(CXCursor function, int index) {
  for (const int other : {index + 1, index - 1}) {
    if (IsLengthOf(function, index, other)) return other;
  }
  // Text is read to its end, so its length is sought further away too.
  if (!IsCharacter(clang_getPointeeType(ParameterType(function, index)))) return -1;
  for (int other = 0; other < clang_Cursor_getNumArguments(function); ++other) {
    if (IsLengthOf(function, index, other)) return other;
  }
  return -1;
}

// Empty where the catalogue's default will do.
std::string SafeDirection(CXCursor function, int index) {
  const CXType pointee = clang_getPointeeType(ParameterType(function, index));
  const bool is_const = clang_isConstQualifiedType(pointee) != 0;
  const bool releases = Name(NameOf(function)).EndsWith("free destroy delete release close unref dispose") ||
                        Name(NameOf(function)).Has("free destroy delete release close unref dispose realloc");
  if (IsCharacter(pointee)) return releases && !is_const ? "pointer" : "";
  if (pointee.kind == CXType_Record && importer::SpellingOf(pointee).find("_IO_FILE") != std::string::npos)
    return "pointer";
  // A handle before a count is no array, but an array may be empty.
  const int length = LengthOf(function, index);
  const bool is_array = length >= 0 && (pointee.kind != CXType_Record || index != 0 || is_const) &&
                        (pointee.kind != CXType_Pointer || is_const || length < index);
  const bool is_bytes = clang_Type_getSizeOf(pointee) == 1 && pointee.kind != CXType_Bool &&
                        (is_const || Name(ParameterName(function, index)).Has("buf buffer data dest dst bytes"));
  if (is_array || is_bytes || (is_const && pointee.kind == CXType_Pointer)) return "pointer";
  if (releases && !is_const && index == 0 && pointee.kind != CXType_Pointer) return "pointer";
  // These may free their object too, so it is not read afterwards.
  const bool may_release = Name(NameOf(function)).EndsWith("finish fini finalize end drop deinit cleanup term put");
  return may_release && !is_const && index == 0 && pointee.kind == CXType_Record && clang_Type_getSizeOf(pointee) > 0
             ? "in"
             : "";
}

}  // namespace

CXType ParameterType(CXCursor function, unsigned index) {
  return clang_getCanonicalType(clang_getCursorType(clang_Cursor_getArgument(function, index)));
}

std::vector<generator::Parameter> Parameters::Of(CXCursor function) {
  generator::Annotations annotations;
  for (int index = 0; index < clang_Cursor_getNumArguments(function); ++index) {
    if (ParameterType(function, index).kind != CXType_Pointer) continue;
    const std::string place = NameOf(function) + "." + ParameterName(function, index);
    const std::optional<std::string> chosen = chosen_.For(place);
    if (chosen && chosen != "in" && chosen != "out" && chosen != "inout" && chosen != "pointer") {
      throw std::runtime_error("--parameter: " + place + " must be in, out, inout or pointer, not \"" + *chosen + "\"");
    }
    const std::string direction = chosen.value_or(SafeDirection(function, index));
    if (!direction.empty()) annotations.directions.push_back({direction, generator::Patterns({place})});
  }
  std::vector<generator::Parameter> parameters = generator::ParametersOf(function, annotations);
  for (size_t index = 0; index < parameters.size(); ++index) {
    generator::Parameter& parameter = parameters[index];
    if (parameter.type.kind == Kind::kText && parameter.passing == catalog::Passing::kValue) {
      parameter.capacity = LengthOf(function, static_cast<int>(index));
    }
  }
  return parameters;
}

void Parameters::DistrustOutputs(Function& function) {
  if (!forwards_ || function.convention) return;
  for (generator::Parameter& parameter : function.parameters) {
    if (parameter.type.kind == Kind::kText && parameter.passing != catalog::Passing::kValue &&
        !chosen_.For(function.name + "." + parameter.name)) {
      parameter.type.kind = Kind::kPointer;
    }
  }
}

}  // namespace fakenpu::stub
