// The exported functions that read a record.
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "scenarios/text.h"
#include "stubs/adx/arguments.h"
#include "stubs/core/apis.h"
#include "stubs/core/describe.h"
#include "stubs/core/operand.h"
#include "stubs/testing/bridging.h"
#include "stubs/testing/record.h"

namespace fakenpu::test {
namespace {

using catalog::Kind;
using catalog::Passing;

std::optional<std::string_view> CopyIn(const char* record, size_t parameter, bool output) {
  const RecordHeader header = HeaderOf(record);
  for (size_t at = kHeaderWords + Functions()[header.function].parameters.size; at < header.words;) {
    const auto copy = WordsAt<CopyHeader>(record, at);
    if (copy.parameter == parameter && (copy.output != 0) == output) {
      return std::string_view(record + (at + 1) * sizeof(Word), copy.size);
    }
    at += copy.words();
  }
  return std::nullopt;
}

FakenpuValue ValueOf(const catalog::Type& type, Word word, const char* spelling) {
  FakenpuValue value{FakenpuForm::kInteger, word, word, true, nullptr, 0, spelling};
  if (type.kind == Kind::kPointer) value.form = FakenpuForm::kPointer;
  if (type.kind == Kind::kText || type.kind == Kind::kCharacters) value.form = FakenpuForm::kText;
  if (type.kind == Kind::kStruct || type.kind == Kind::kOpaque) value.form = FakenpuForm::kStruct;
  if (type.kind == Kind::kFloat) {
    value.form = FakenpuForm::kReal;
    if (type.size == sizeof(float)) value.word = ToWord<double>(FromWord<float>(word));
  }
  return value;
}

void SetCopy(FakenpuValue& value, std::optional<std::string_view> copy) {
  value.data = copy ? copy->data() : nullptr;
  value.size = copy ? copy->size() : 0;
}

size_t IndexOfParameter(const catalog::Function& function, const char* name, size_t index) {
  std::vector<std::string_view> names;
  for (const catalog::Parameter& parameter : function.parameters) names.emplace_back(parameter.name);
  if (name != nullptr) index = std::find(names.begin(), names.end(), name) - names.begin();
  if (index < names.size()) return index;
  throw std::runtime_error(name != nullptr
                               ? scenario::UnknownName(function.name + std::string(" parameter"), name, names)
                               : fmt::format("{} has no parameter {}", function.name, index));
}

}  // namespace

FAKENPU_EXPORT FakenpuCallFacts fakenpu_call_facts(const char* record) {
  const RecordHeader header = HeaderOf(record);
  const catalog::Function& function = Functions()[header.function];
  FakenpuValue result = ValueOf(*function.result, header.result, function.result_spelling);
  SetCopy(result, CopyIn(record, function.parameters.size, true));
  return {function.name, static_cast<int>(header.thread), header.injected != 0, result};
}

FAKENPU_EXPORT bool fakenpu_call_value(const char* record, const char* name, size_t index, bool output,
                                       FakenpuValue* value, FakenpuSink problem) {
  return Guarded(problem, [&] {
    const catalog::Function& function = Functions()[HeaderOf(record).function];
    index = IndexOfParameter(function, name, index);
    const catalog::Parameter& parameter = function.parameters[index];
    if (output && parameter.passing != Passing::kOut && parameter.passing != Passing::kInOut) {
      throw std::runtime_error(fmt::format("{} is not an output of {}", parameter.name, function.name));
    }
    const auto passed = WordsAt<Word>(record, kHeaderWords + index);
    const auto copy = CopyIn(record, index, output || parameter.passing == Passing::kOut);
    const bool direct = parameter.passing == Passing::kValue;
    const bool scalar = parameter.type->kind <= Kind::kPointer && parameter.type->kind != Kind::kCharacters;
    const Word word = direct ? passed : copy && scalar ? LoadWord(*parameter.type, copy->data()) : 0;
    *value = ValueOf(*parameter.type, word, parameter.spelling);
    value->passed = passed;
    value->known = direct || copy;
    if (adx::ContentsOf(parameter) != adx::Contents::kNone) value->form = FakenpuForm::kWire;
    if (!direct && parameter.type->kind == Kind::kText) value->form = FakenpuForm::kPointer;
    SetCopy(*value, copy);
  });
}

FAKENPU_EXPORT void fakenpu_call_describe(const char* record, FakenpuSink text) {
  Guarded(text, [&] {
    const RecordHeader header = HeaderOf(record);
    CallRecord brief{static_cast<uint32_t>(header.function), true, header.injected != 0, 0, header.result, {}, {}};
    const catalog::Span<catalog::Parameter> parameters = Functions()[header.function].parameters;
    const Outline& outline = Outlines()[header.function];
    if (outline.first_text >= 0) {
      CopyIn(record, outline.first_text, false).value_or("").copy(brief.text.data(), brief.text.size() - 1);
    }
    for (size_t index = 0; index < parameters.size; ++index) {
      brief.words[index] = WordsAt<Word>(record, kHeaderWords + index);
      const auto copy = CopyIn(record, index, true);
      if (!copy || (outline.plain_outputs >> index & 1) == 0) continue;
      brief.words[index] = LoadWord(*parameters[index].type, copy->data());
      brief.outputs |= 1U << index;
    }
    Put(text, DescribeCall(brief) + (brief.injected ? "  [injected]" : ""));
  });
}

}  // namespace fakenpu::test
