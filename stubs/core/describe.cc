#include "stubs/core/describe.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "stubs/core/apis.h"
#include "stubs/core/operand.h"

namespace fakenpu {
namespace {

using catalog::Kind;
using catalog::Passing;

constexpr size_t kLongestText = 4096;

class Printer {
 public:
  enum class Style : uint8_t { kJson, kLive, kRecorded };

  Printer(std::string& out, Style style) : out_(out), style_(style) {}

  void Key(const char* name) {
    if (!first_) out_ += ", ";
    first_ = false;
    if (style_ == Style::kJson) {
      out_.append("\"").append(name).append("\": ");
    } else {
      out_.append(name).append("=");
    }
  }

  void Value(const catalog::Type& type, Word word) {
    if (const char* name = NameOfValue(type.enumerators, static_cast<int64_t>(word))) return Name(name);
    switch (type.kind) {
      case Kind::kVoid:
        out_ += "null";
        return;
      case Kind::kBool:
        out_ += (word & 0xff) != 0 ? "true" : "false";
        return;
      case Kind::kSigned:
        return AppendNumber(out_, static_cast<int64_t>(word));
      case Kind::kUnsigned:
        // Some functions pass addresses as numbers.
        if (word <= UINT32_MAX || !OurName(word)) AppendNumber(out_, word);
        return;
      case Kind::kFloat:
        return type.size == sizeof(float) ? Real(FromWord<float>(word)) : Real(FromWord<double>(word));
      case Kind::kText:
        return CanFollow(word) ? Text(FromWord<const char*>(word), kLongestText) : Pointer(word);
      default:
        return Pointer(word);
    }
  }

  // `capacity` bounds a buffer of characters whose type does not.
  void Pointee(const catalog::Type& type, Word pointer, size_t capacity = kLongestText) {
    if (!CanFollow(pointer) || type.kind == Kind::kOpaque) return Pointer(pointer);
    const char* address = FromWord<const char*>(pointer);
    if (type.kind == Kind::kCharacters)
      return Text(address, type.size != 0 ? type.size : std::min(capacity, kLongestText));
    if (type.kind != Kind::kStruct) return Value(type, LoadWord(type, address));
    out_ += '{';
    first_ = true;
    for (const catalog::Field& field : type.fields) {
      if (field.type->kind == Kind::kOpaque) continue;
      Key(field.name);
      // A program need not have set a pointer in a struct that the function does not read.
      field.type->kind == Kind::kText ? Pointer(LoadWord(*field.type, address + field.offset))
                                      : Pointee(*field.type, pointer + field.offset);
    }
    first_ = false;
    out_ += '}';
  }

  void Inputs(const catalog::Function& function, const Word* words, const char* first_text = nullptr) {
    for (size_t index = 0; index < function.parameters.size; ++index) {
      const catalog::Parameter& parameter = function.parameters[index];
      if (parameter.passing == Passing::kOut && words[index] != 0) continue;
      Key(parameter.name);
      if (parameter.type->kind == Kind::kOpaque && CanFollow(words[index]) &&
          backend::AppendContents(out_, function, words, index)) {
        continue;
      }
      if (parameter.passing != Passing::kValue) {
        Pointee(*parameter.type, words[index]);
      } else if (const char* text = parameter.type->kind == Kind::kText ? std::exchange(first_text, nullptr) : nullptr;
                 text != nullptr && words[index] != 0) {
        Text(text, sizeof CallRecord::text);
      } else if (parameter.type->kind == Kind::kText && CanFollow(words[index])) {
        Text(FromWord<const char*>(words[index]), TextLimit(parameter, words, kLongestText));
      } else {
        Value(*parameter.type, words[index]);
      }
    }
  }

  void Result(const catalog::Function& function, Word result) {
    if (function.result->kind == Kind::kVoid) return;
    out_ += " = ";
    if (function.convention == nullptr) return Value(*function.result, result);
    out_ += DescribeStatus(function, static_cast<int64_t>(result));
  }

 private:
  bool CanFollow(Word pointer) const { return style_ != Style::kRecorded && backend::IsHostAddress(pointer); }

  void Quote() {
    if (style_ == Style::kJson) out_ += '"';
  }

  void Name(std::string_view name) {
    Quote();
    out_ += name;
    Quote();
  }

  bool OurName(Word word) {
    const size_t start = out_.size();
    Quote();
    if (backend::AppendHandleName(out_, word) ||
        (style_ != Style::kRecorded && backend::AppendAddressName(out_, word))) {
      Quote();
      return true;
    }
    out_.resize(start);
    return false;
  }

  void Pointer(Word word) {
    if (word == 0) {
      out_ += "null";
    } else if (!OurName(word)) {
      // The program's own addresses change from run to run.
      Name(style_ == Style::kJson && backend::IsHostAddress(word) ? "host" : fmt::format("{:#x}", word));
    }
  }

  template <typename Number>
  void Real(Number number) {
    const std::string text = fmt::format("{}", number);
    std::isfinite(number) ? void(out_ += text) : Name(text);
  }

  void Text(const char* text, size_t most) { AppendJsonText(out_, {text, strnlen(text, most)}); }

  std::string& out_;
  Style style_;
  bool first_ = true;
};

}  // namespace

void AppendInputsAsJson(std::string& out, const Call& call) {
  Printer(out, Printer::Style::kJson).Inputs(call.function, call.arguments);
}

void AppendOutputsAsJson(std::string& out, const Call& call) {
  Printer printer(out, Printer::Style::kJson);
  for (size_t index = 0; index < call.function.parameters.size; ++index) {
    const catalog::Parameter& parameter = call.function.parameters[index];
    const bool output = parameter.passing == Passing::kOut || parameter.passing == Passing::kInOut;
    if (!output || (call.outputs >> index & 1) == 0 || call.arguments[index] == 0) continue;
    printer.Key(parameter.name);
    printer.Pointee(*parameter.type, call.arguments[index],
                    parameter.capacity >= 0 ? call.arguments[parameter.capacity] : kLongestText);
  }
}

void AppendResultAsJson(std::string& out, const Call& call, Word result) {
  if (call.function.convention != nullptr) return AppendNumber(out, static_cast<int64_t>(result));
  Printer(out, Printer::Style::kJson).Value(*call.function.result, result);
}

std::string DescribeStatus(const catalog::Function& function, int64_t status) {
  const catalog::Convention* convention = function.convention;
  const char* name =
      convention != nullptr && status != convention->success ? NameOfValue(convention->codes, status) : nullptr;
  return name != nullptr ? fmt::format("{} ({})", status, name) : std::to_string(status);
}

std::string DescribeCall(const Call& call, const Word* result) {
  std::string text = call.function.name + std::string("(");
  Printer printer(text, Printer::Style::kLive);
  printer.Inputs(call.function, call.arguments);
  text += ')';
  if (result != nullptr) printer.Result(call.function, *result);
  return text;
}

std::string DescribeCall(const CallRecord& record) {
  const catalog::Function& function = Functions()[record.function];
  auto inputs = record.words;
  for (size_t index = 0; index < function.parameters.size; ++index) {
    if ((record.outputs >> index & 1) != 0) inputs[index] = 1;  // There was a pointer, whatever was written through it.
  }
  std::string text = function.name + std::string("(");
  Printer printer(text, Printer::Style::kRecorded);
  printer.Inputs(function, inputs.data(), record.text.data());
  text += ')';
  if (!record.finished) return text;
  printer.Result(function, record.result);
  for (size_t index = 0; index < function.parameters.size; ++index) {
    if ((record.outputs >> index & 1) == 0) continue;
    text.append(", ").append(function.parameters[index].name).append("=");
    printer.Value(*function.parameters[index].type, record.words[index]);
  }
  return text;
}

}  // namespace fakenpu
