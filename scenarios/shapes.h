// The shapes that a key's value can have. Each has two members, so that the parser and the JSON Schema agree:
//   Read(field, target)  stores the value or throws Error;
//   Schema()             gives the keywords that describe it, without the braces around them.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scenarios/field.h"
#include "scenarios/scenario.h"

namespace fakenpu::scenario::shape {

template <typename Shape, typename T>
void ReadInto(const Shape& shape, const Field& field, T& target) {
  shape.Read(field, target);
}

template <typename Shape, typename T>
void ReadInto(const Shape& shape, const Field& field, std::optional<T>& target) {
  shape.Read(field, target.emplace());
}

// A value with its place, for a check that must wait until all files are read.
template <typename T>
struct Placed {
  Place place;
  T value;
};

template <typename Shape, typename T>
void ReadInto(const Shape& shape, const Field& field, Placed<T>& target) {
  target = {field.place(), {}};
  shape.Read(field, target.value);
}

std::string AnyOf(const std::string& first, const std::string& second);

// The number, if the value is one or is text that spells one.
std::optional<long double> NumberIn(const decltype(Value::data)& data);

struct Flag {
  static void Read(const Field& field, bool& flag);
  static std::string Schema();
};

struct Text {
  static void Read(const Field& field, std::string& text);
  static std::string Schema();
};

// Text that is not empty.
struct Identifier {
  static void Read(const Field& field, std::string& text);
  static void Read(const Field& field, Name& name);
  static std::string Schema();
};

// Text, or a whole number that stands for its digits.
struct TextOrDigits {
  static void Read(const Field& field, std::string& text);
  static std::string Schema();
};

// Anything but a list or an object.
struct Scalar {
  static void Read(const Field& field, Value& value);
  static std::string Schema();
};

struct NumberOrName {
  static void Read(const Field& field, Value& value);
  static std::string Schema();
};

struct Whole {
  uint64_t min = 0;
  uint64_t max = std::numeric_limits<uint64_t>::max();
  std::string_view wanted = {};  // For messages, where the bare range would not help.

  template <typename T>
  void Read(const Field& field, T& number) const {
    number = static_cast<T>(Get(field));
  }
  uint64_t Get(const Field& field) const;
  std::string Schema() const;
};

struct Real {
  double min;
  double max;

  void Read(const Field& field, double& number) const;
  std::string Schema() const;
};

struct Time {
  static void Read(const Field& field, Duration& duration);
  static std::string Schema();
};

struct Signal {
  static void Read(const Field& field, int& signal);
  static std::string Schema();
};

// One of some words, stored as the enumerator that has its index.
struct Word {
  std::string_view what;
  std::vector<std::string_view> (*words)();

  template <typename Enum>
  void Read(const Field& field, Enum& target) const {
    target = static_cast<Enum>(IndexOf(field));
  }
  size_t IndexOf(const Field& field) const;
  std::string Schema() const;
};

enum class Length : uint8_t { kAny, kNotEmpty };

// Appends to its target.
template <typename Item>
struct List {
  Item item;
  Length length = Length::kAny;

  template <typename T>
  void Read(const Field& field, std::vector<T>& items) const {
    if (!field.is_list()) field.Expected("a list, in [ ]");
    if (length == Length::kNotEmpty && field.node().children.empty()) field.Expected("at least one item");
    for (const Node& child : field.node().children) item.Read(Field(field, child), items.emplace_back());
  }
  std::string Schema() const {
    return fmt::format(R"("type": "array", "minItems": {}, "items": {{{}}})", length == Length::kAny ? 0 : 1,
                       item.Schema());
  }
};

template <typename Item>
struct OneOrList {
  Item item;
  Length length = Length::kNotEmpty;

  template <typename T>
  void Read(const Field& field, std::vector<T>& items) const {
    if (field.is_list()) {
      List<Item>{item, length}.Read(field, items);
    } else {
      item.Read(field, items.emplace_back());
    }
  }
  std::string Schema() const { return AnyOf(item.Schema(), List<Item>{item, length}.Schema()); }
};

// An object whose keys the user chooses. A shape derives from it, and stores the members in its Read.
template <typename Item>
struct Map {
  Item item;

  template <typename T>
  std::vector<std::pair<Name, T>> Members(const Field& field) const {
    if (!field.is_object()) field.Expected("an object, in { }");
    std::vector<std::pair<Name, T>> members;
    for (const Node& child : field.node().children) {
      const Field member(field, child);
      if (child.key.empty()) member.Fail("a name cannot be empty");
      item.Read(member, members.emplace_back(member.key(), T{}).second);
    }
    return members;
  }
  std::string Schema() const {
    return fmt::format(R"("type": "object", "propertyNames": {{"minLength": 1}}, "additionalProperties": {{{}}})",
                       item.Schema());
  }
};

// Throws for the first key of the object that is not among `valid`.
void RefuseUnknownKeys(const Field& object, const std::vector<std::string_view>& valid);

// An object with fixed keys. It changes only what its keys name, so a later file merges into an earlier one.
// `Keys` has a `Target` type and two functions:
//   Declare(key, target)  calls key(name, help, shape, member_of_target) for each key;
//   Check(field, target)  enforces what must hold between keys, once they are read.
template <typename Keys>
struct Object {
  using Target = typename Keys::Target;

  static void Read(const Field& field, Target& target) {
    if (!field.is_object()) field.Expected("an object, in { }");
    size_t known = 0;
    Keys::Declare(
        [&](std::string_view name, std::string_view /*help*/, const auto& shape, auto& member) {
          const Node* child = field.Find(name);
          if (child == nullptr) return;
          ++known;
          ReadInto(shape, Field(field, *child), member);
        },
        target);
    if (known < field.node().children.size()) RefuseUnknownKeys(field, Names());
    Keys::Check(field, target);
  }

  static std::vector<std::string_view> Names() {
    std::vector<std::string_view> names;
    Target unused{};
    Keys::Declare([&](std::string_view name, const auto&... /*rest*/) { names.push_back(name); }, unused);
    return names;
  }

  static std::string Schema() {
    std::string properties;
    Target unused{};
    Keys::Declare(
        [&](std::string_view name, std::string_view help, const auto& shape, const auto& /*member*/) {
          if (!properties.empty()) properties += ", ";
          properties += fmt::format(R"({:?}: {{"description": {:?}, {}}})", name, help, shape.Schema());
        },
        unused);
    return fmt::format(R"("type": "object", "additionalProperties": false, "properties": {{{}}})", properties);
  }
};

}  // namespace fakenpu::scenario::shape
