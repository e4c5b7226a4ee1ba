#include "harness/trace/value.h"

#include <fmt/core.h>

#include <array>
#include <iterator>
#include <nlohmann/json.hpp>

#include "stubs/core/describe.h"

namespace fakenpu::harness {
namespace {

using Kind = TracedValue::Kind;

constexpr size_t kDeepest = 64;

// Receives nlohmann's SAX events, whose names it must have.
class Overwriter {
 public:
  explicit Overwriter(TracedValue& root) : root_(root) {}

  bool null() { return AddScalar(Kind::kNull, "null"); }
  bool boolean(bool value) { return AddScalar(Kind::kFlag, value ? "true" : "false"); }
  bool number_integer(int64_t value) { return AddScalar(Kind::kInteger, "", value); }
  bool number_unsigned(uint64_t value) { return AddScalar(Kind::kInteger, "", value); }
  bool number_float(double value, const std::string& /*text*/) {
    return AddScalar(Kind::kReal, nlohmann::json(value).dump());
  }
  bool string(const std::string& value) { return AddScalar(Kind::kText, value); }
  static bool binary(nlohmann::json::binary_t& /*value*/) { return false; }
  bool start_array(size_t /*size*/) { return Open(Kind::kList); }
  bool start_object(size_t /*size*/) { return Open(Kind::kObject); }
  bool end_array() { return Close(); }
  bool end_object() { return Close(); }

  bool key(const std::string& key) {
    Next().key = key;
    return true;
  }

  static bool parse_error(size_t /*position*/, const std::string& /*token*/, const std::exception& /*error*/) {
    return false;
  }

 private:
  struct Level {
    TracedValue* value;
    size_t filled;
  };

  TracedValue& Next() {
    if (depth_ == 0) return root_;
    const auto [parent, filled] = open_[depth_ - 1];
    return filled < parent->items.size() ? parent->items[filled] : parent->items.emplace_back();
  }

  TracedValue& Add(Kind kind, std::string_view text, __int128 integer) {
    TracedValue& value = Next();
    if (depth_ != 0) ++open_[depth_ - 1].filled;
    value.kind = kind;
    value.text = text;
    value.integer = integer;
    return value;
  }

  bool AddScalar(Kind kind, std::string_view text, __int128 integer = 0) {
    Add(kind, text, integer).items.clear();
    return true;
  }

  bool Open(Kind kind) {
    if (depth_ == kDeepest) return false;
    TracedValue& value = Add(kind, "", 0);
    open_[depth_++] = {&value, 0};
    return true;
  }

  bool Close() {
    const auto [value, filled] = open_[--depth_];
    value->items.resize(filled);
    return true;
  }

  TracedValue& root_;
  std::array<Level, kDeepest> open_{};
  size_t depth_ = 0;
};

}  // namespace

bool TracedValue::Parse(std::string_view json) {
  Overwriter overwriter(*this);
  return nlohmann::json::sax_parse(json.begin(), json.end(), &overwriter);
}

const TracedValue* TracedValue::Find(std::string_view name) const {
  if (kind != Kind::kObject) return nullptr;
  for (const TracedValue& item : items) {
    if (item.key == name) return &item;
  }
  return nullptr;
}

void TracedValue::AppendAsJson(std::string& out) const {
  if (kind == Kind::kText) return AppendJsonText(out, text);
  if (kind == Kind::kInteger) return void(fmt::format_to(std::back_inserter(out), "{}", integer));
  if (kind != Kind::kList && kind != Kind::kObject) return void(out += text);
  out += kind == Kind::kList ? '[' : '{';
  for (const TracedValue& item : items) {
    if (&item != items.data()) out += ',';
    if (kind == Kind::kObject) {
      AppendJsonText(out, item.key);
      out += ':';
    }
    item.AppendAsJson(out);
  }
  out += kind == Kind::kList ? ']' : '}';
}

}  // namespace fakenpu::harness
