// One line of a trace as a tree. A JSON library's own tree costs more than parsing does, and with its keys kept in
// order, time that grows as the square of their number.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace fakenpu::harness {

struct TracedValue {
  enum class Kind : uint8_t { kNull, kFlag, kInteger, kReal, kText, kList, kObject };

  // Replaces this, and uses its memory again. False if the text is not JSON, or is nested too deep for recursion.
  bool Parse(std::string_view json);

  // Null if there is no such member.
  const TracedValue* Find(std::string_view name) const;

  // With no spaces.
  void AppendAsJson(std::string& out) const;

  Kind kind = Kind::kNull;
  std::string key;   // For a member of an object.
  std::string text;  // Also the spelling of null, a flag or a real.
  __int128 integer = 0;
  std::vector<TracedValue> items;
};

}  // namespace fakenpu::harness
