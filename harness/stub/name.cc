#include "harness/stub/name.h"

#include <algorithm>
#include <cctype>

namespace fakenpu::stub {
namespace {

bool IsIn(const std::string& word, std::string_view list) {
  return (" " + std::string(list) + " ").find(" " + word + " ") != std::string::npos;
}

}  // namespace

Name::Name(std::string_view text) {
  const auto at = [&](size_t index) -> unsigned char { return index < text.size() ? text[index] : ' '; };
  for (size_t index = 0; index < text.size(); ++index) {
    if (std::isalpha(at(index)) == 0) continue;
    const bool hump =
        std::isupper(at(index)) != 0 && (std::islower(at(index - 1)) != 0 || std::islower(at(index + 1)) != 0);
    if (hump || std::isalpha(at(index - 1)) == 0) words_.emplace_back();
    words_.back() += static_cast<char>(std::tolower(at(index)));
  }
}

bool Name::Has(std::string_view list) const {
  return std::any_of(words_.begin(), words_.end(), [&](const std::string& word) { return IsIn(word, list); });
}

bool Name::HasOnly(std::string_view list) const {
  return std::all_of(words_.begin(), words_.end(), [&](const std::string& word) { return IsIn(word, list); });
}

bool Name::LastIs(std::string_view list) const { return !words_.empty() && IsIn(words_.back(), list); }

bool Name::EndsWith(std::string_view list) const {
  for (size_t start = 0; !words_.empty() && start < words_.back().size(); ++start) {
    if (IsIn(words_.back().substr(start), list)) return true;
  }
  return false;
}

}  // namespace fakenpu::stub
