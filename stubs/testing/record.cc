#include "stubs/testing/record.h"

#include <algorithm>
#include <cstring>

#include "stubs/adx/arguments.h"
#include "stubs/core/apis.h"
#include "stubs/core/operand.h"

namespace fakenpu::test {
namespace {

using catalog::Kind;
using catalog::Passing;

std::atomic<uint64_t> next_order{0};

}  // namespace

inline Word* RecordWriter::Grow(size_t words) {
  const size_t start = std::exchange(size_, size_ + words);
  if (size_ > small_.size()) {
    if (large_.empty()) large_.assign(small_.begin(), small_.begin() + start);
    large_.resize(size_);
    words_ = large_.data();
  }
  return words_ + start;
}

RecordWriter::RecordWriter(const Call& call) : order_(next_order.fetch_add(1, std::memory_order_relaxed)) {
  const catalog::Span<catalog::Parameter> parameters = call.function.parameters;
  size_ = kHeaderWords + parameters.size;
  for (size_t index = 0; index < parameters.size; ++index) {
    words_[kHeaderWords + index] = call.arguments[index];
    const Passing passing = parameters[index].passing;
    if (passing == Passing::kValue ? parameters[index].type->kind == Kind::kText : passing != Passing::kOut) {
      Copy(call, index, false);
    }
  }
}

void RecordWriter::Copy(const Call& call, size_t parameter, bool output) {
  // The result counts as one more parameter.
  const bool is_result = parameter == call.function.parameters.size;
  const Word address = is_result ? HeaderOf(words_).result : call.arguments[parameter];
  if (!backend::IsHostAddress(address)) return;
  const catalog::Parameter about = is_result ? catalog::Parameter{"", "", call.function.result, Passing::kValue, -1}
                                             : call.function.parameters[parameter];
  const char* start = FromWord<const char*>(address);
  std::string_view bytes(start, about.type->size);
  std::optional<std::string> contents;
  if (about.passing == Passing::kValue) {
    bytes = TextArgument(about, address, call.arguments).value_or("");
  } else if (about.type->kind == Kind::kCharacters) {
    bytes = {start, strnlen(start, about.capacity >= 0 ? call.arguments[about.capacity] : about.type->size)};
  } else if (adx::ContentsOf(about) != adx::Contents::kNone) {
    contents = adx::Capture(call.function, call.arguments, parameter);
    if (!contents) return;
    bytes = *contents;
  }
  const CopyHeader header{bytes.size(), parameter, output};
  Word* at = Grow(header.words());
  at[header.words() - 1] = 0;
  std::memcpy(at, &header, sizeof header);
  std::memcpy(at + 1, bytes.data(), bytes.size());
}

catalog::Span<Word> RecordWriter::Finish(const Call& call, Word result) {
  const catalog::Span<catalog::Parameter> parameters = call.function.parameters;
  words_[offsetof(RecordHeader, result) / sizeof(Word)] = result;
  for (size_t index = 0; call.outputs != 0 && index < parameters.size; ++index) {
    const bool output = parameters[index].passing == Passing::kOut || parameters[index].passing == Passing::kInOut;
    if (output && (call.outputs >> index & 1) != 0) Copy(call, index, true);
  }
  if (call.function.result->kind == Kind::kText) Copy(call, parameters.size, true);
  const RecordHeader header{order_,
                            result,
                            static_cast<uint64_t>(call.thread.slot->tid.load(std::memory_order_relaxed)),
                            call.id,
                            call.firing.watch != nullptr,
                            size_};
  std::memcpy(words_, &header, sizeof header);
  return {words_, size_};
}

}  // namespace fakenpu::test
