// JSON for assertions, without the JSON library's header.
#pragma once

#include <string>
#include <vector>

namespace fakenpu::test {

// Both members throw if the text is not valid JSON.
struct Json {
  // The value at a JSON pointer such as "/calls/aclInit": a string as it is, anything else as compact JSON, and
  // "(absent)" if there is none.
  std::string operator[](const std::string& pointer) const;

  // The same for `member`, a pointer, of each element of the array at `pointer`.
  std::vector<std::string> Each(const std::string& pointer, const std::string& member = "") const;

  std::string text;
};

}  // namespace fakenpu::test
