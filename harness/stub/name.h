// A C name as the words that it is made of, which is all that a header tells of a function's meaning.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fakenpu::stub {

// A `list` has words in lower case, with spaces between them.
class Name {
 public:
  // "XML_GetErrorCode2" has xml, get, error and code.
  explicit Name(std::string_view text);

  const std::vector<std::string>& words() const { return words_; }

  bool Has(std::string_view list) const;
  bool HasOnly(std::string_view list) const;
  bool LastIs(std::string_view list) const;

  // For names whose words are run together, as in "gzeof".
  bool EndsWith(std::string_view list) const;

 private:
  std::vector<std::string> words_;
};

}  // namespace fakenpu::stub
