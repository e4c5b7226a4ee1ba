#include "scenarios/json_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>
#include <utility>

#include "scenarios/limits.h"
#include "scenarios/syntax_error.h"
#include "scenarios/text.h"

namespace fakenpu::scenario {
namespace {

// Feeds the parser and keeps a Cursor on the last character taken, since the parser's events carry no position.
class CursorIterator {
 public:
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  CursorIterator(Cursor& cursor, size_t offset) : cursor_(&cursor), offset_(offset) {}

  reference operator*() const { return cursor_->text[offset_]; }
  bool operator!=(const CursorIterator& other) const { return offset_ != other.offset_; }

  CursorIterator& operator++() {
    cursor_->StepTo(offset_++);
    return *this;
  }

 private:
  Cursor* cursor_;
  size_t offset_;
};

// Receives nlohmann's SAX events, whose names it must have.
class TreeBuilder {
 public:
  TreeBuilder(const std::string& file, const Cursor& cursor) : file_(file), cursor_(cursor) {}

  Node TakeRoot() { return std::move(root_); }

  bool null() { return AddScalar(nullptr); }
  bool boolean(bool value) { return AddScalar(value); }
  bool number_integer(int64_t value) { return AddScalar(Integer{value}); }
  bool number_unsigned(uint64_t value) { return AddScalar(Integer{value}); }
  bool number_float(double value, const std::string& /*text*/) { return AddScalar(value); }
  bool string(std::string& value) { return AddScalar(WithoutNul(value)); }
  static bool binary(nlohmann::json::binary_t& /*value*/) { return false; }
  bool start_array(size_t /*size*/) { return Open(Node::Kind::kList); }
  bool start_object(size_t /*size*/) { return Open(Node::Kind::kObject); }

  bool key(std::string& key) {
    key_ = WithoutNul(key);
    key_line_ = cursor_.line;
    return true;
  }

  bool end_array() {
    open_.pop_back();
    return true;
  }

  bool end_object() {
    RefuseRepeatedKeys();
    open_.pop_back();
    return true;
  }

  bool parse_error(size_t /*position*/, const std::string& /*token*/, const nlohmann::json::exception& error) {
    if (values_ == 0 && std::string_view(error.what()).find("unexpected end of input") != std::string_view::npos) {
      throw Error({file_, 0, ""}, "is empty; a scenario is a JSON object, at the least {}");
    }
    Fail(DescribeSyntaxError(cursor_, error.what(), !open_.empty() && open_.back()->kind == Node::Kind::kList));
  }

 private:
  [[noreturn]] void Fail(const std::string& problem) const { throw Error({file_, cursor_.line, ""}, problem); }

  // Names and globs end up as C strings, which it would cut short.
  std::string WithoutNul(std::string& text) const {
    if (text.find('\0') != std::string::npos) Fail("text cannot hold \\u0000");
    return std::move(text);
  }

  Node& Add() {
    if (++values_ > kMaxValues) Fail(fmt::format("the file has more than {} values, which is the limit", kMaxValues));
    Node& node = open_.empty() ? root_ : open_.back()->children.emplace_back();
    node.line = cursor_.line;
    node.key = std::exchange(key_, {});
    node.key_line = key_line_;
    return node;
  }

  bool AddScalar(decltype(Node::scalar) scalar) {
    Add().scalar = std::move(scalar);
    return true;
  }

  bool Open(Node::Kind kind) {
    if (open_.size() == kMaxNesting) Fail(fmt::format("nested more than {} deep, which is the limit", kMaxNesting));
    open_.push_back(&Add());
    open_.back()->kind = kind;
    return true;
  }

  void RefuseRepeatedKeys() {
    members_.clear();
    for (Node& member : open_.back()->children) members_.emplace_back(member.key, &member);
    std::sort(members_.begin(), members_.end());
    const auto first = std::adjacent_find(members_.begin(), members_.end(),
                                          [](const auto& a, const auto& b) { return a.first == b.first; });
    if (first == members_.end()) return;
    open_.push_back(std::next(first)->second);
    throw Error(PlaceOfLastKey(Field(file_, root_), 1),
                fmt::format("repeated key {}; it is also on line {}", Quote(first->first), first->second->key_line));
  }

  Place PlaceOfLastKey(const Field& field, size_t depth) const {
    return depth == open_.size() ? field.key().place : PlaceOfLastKey(Field(field, *open_[depth]), depth + 1);
  }

  const std::string& file_;
  const Cursor& cursor_;
  Node root_;
  std::vector<Node*> open_;  // From the root to the list or object being read.
  std::vector<std::pair<std::string_view, Node*>> members_;
  std::string key_;
  int key_line_ = 0;
  size_t values_ = 0;
};

}  // namespace

Node ReadJson(const Source& source) {
  RefuseOtherEncodings(source.name, source.text);
  Cursor cursor{source.text};
  TreeBuilder builder(source.name, cursor);
  nlohmann::json::sax_parse(CursorIterator(cursor, 0), CursorIterator(cursor, source.text.size()), &builder,
                            nlohmann::json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
  return builder.TakeRoot();
}

}  // namespace fakenpu::scenario
