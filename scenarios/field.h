// JSON values that remember where they were written.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/scenario.h"

namespace fakenpu::scenario {

struct Node {
  enum class Kind : uint8_t { kScalar, kList, kObject };

  Kind kind = Kind::kScalar;
  int line = 0;
  int key_line = 0;
  std::string key;  // In the object that holds this node.
  decltype(Value::data) scalar;
  std::vector<Node> children;
};

// A view of a node, with the way to it. Its file's name, its node and its parent must outlive it.
class Field {
 public:
  Field(const std::string& file, const Node& root) : file_(&file), node_(&root) {}
  Field(const Field& parent, const Node& child) : file_(parent.file_), node_(&child), parent_(&parent) {}

  const Node& node() const { return *node_; }
  bool is_list() const { return node_->kind == Node::Kind::kList; }
  bool is_object() const { return node_->kind == Node::Kind::kObject; }

  // Null unless the value is a T.
  template <typename T>
  const T* As() const {
    return node_->kind == Node::Kind::kScalar ? std::get_if<T>(&node_->scalar) : nullptr;
  }

  // Null if this object has no such key.
  const Node* Find(std::string_view key) const;

  Place place() const;
  Name key() const;

  [[noreturn]] void Fail(const std::string& problem) const;
  // Blames the key, which this object has.
  [[noreturn]] void FailAt(std::string_view key, const std::string& problem) const;
  // "expected WANTED, not VALUE".
  [[noreturn]] void Expected(std::string_view wanted) const;

 private:
  std::string Path() const;

  const std::string* file_;
  const Node* node_;
  const Field* parent_ = nullptr;
};

}  // namespace fakenpu::scenario
