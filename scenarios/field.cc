#include "scenarios/field.h"

#include <fmt/core.h>

#include "scenarios/text.h"

namespace fakenpu::scenario {
namespace {

std::string Show(const Field& field) {
  if (field.is_list()) return field.node().children.empty() ? "an empty list" : "a list";
  if (field.is_object()) return field.node().children.empty() ? "an empty object" : "an object";
  if (const auto* text = field.As<std::string>()) return Quote(*text);
  if (const auto* integer = field.As<Integer>()) return fmt::format("{}", *integer);
  if (const auto* real = field.As<double>()) return fmt::format("{}", *real);
  if (const auto* flag = field.As<bool>()) return *flag ? "true" : "false";
  return "null";
}

// Bare, unless Quote has something to escape or cut.
std::string ShowKey(const std::string& key) {
  std::string quoted = Quote(key);
  return !key.empty() && quoted == '"' + key + '"' ? key : quoted;
}

}  // namespace

const Node* Field::Find(std::string_view key) const {
  for (const Node& child : node_->children) {
    if (child.key == key) return &child;
  }
  return nullptr;
}

Place Field::place() const { return {*file_, node_->line, Path()}; }

Name Field::key() const { return {{*file_, node_->key_line, Path()}, node_->key}; }

void Field::Fail(const std::string& problem) const { throw Error(place(), problem); }

void Field::FailAt(std::string_view key, const std::string& problem) const {
  throw Error(Field(*this, *Find(key)).key().place, problem);
}

void Field::Expected(std::string_view wanted) const { Fail(fmt::format("expected {}, not {}", wanted, Show(*this))); }

std::string Field::Path() const {
  if (parent_ == nullptr) return "";
  std::string path = parent_->Path();
  if (parent_->is_list()) return fmt::format("{}[{}]", path, node_ - parent_->node_->children.data());
  if (!path.empty()) path += '.';
  return path + ShowKey(node_->key);
}

}  // namespace fakenpu::scenario
