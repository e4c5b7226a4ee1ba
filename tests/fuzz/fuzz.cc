#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <iterator>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace fakenpu::fuzz {
namespace {

// clang-format off
constexpr std::string_view kEdgeValues[] = {
    "0", "1", "-1", "3", "9", "24", "255", "4294967296", "9223372036854775807", "-9223372036854775808",
    "18446744073709551615", "0.5", "1e300", "null", "true", "[]", "[0]", "{}", R"("")", R"("*")", R"("\n")"};
// clang-format on

// Every text, number, word, list and object. The text need not be well-formed.
std::vector<std::string_view> ValuesIn(std::string_view text) {
  constexpr std::string_view kPunctuation = "[]{}\",: \n";
  std::vector<std::string_view> values;
  std::vector<size_t> open;
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    end = at + 1;
    if (text[at] == '[' || text[at] == '{') {
      open.push_back(at);
    } else if ((text[at] == ']' || text[at] == '}') && !open.empty()) {
      values.push_back(text.substr(open.back(), end - open.back()));
      open.pop_back();
    } else if (text[at] == '"' || kPunctuation.find(text[at]) == std::string_view::npos) {
      end = text[at] == '"' ? std::min(text.find('"', end), text.size() - 1) + 1
                            : std::min(text.find_first_of(kPunctuation, end), text.size());
      values.push_back(text.substr(at, end - at));
    }
  }
  return values;
}

}  // namespace

std::string FileOf(const std::string& bytes) {
  static const int file = memfd_create("fuzz", MFD_CLOEXEC);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) != static_cast<ssize_t>(bytes.size())) {
    throw std::logic_error("cannot write the input to a file");
  }
  return "/proc/self/fd/" + std::to_string(file);
}

std::string Mutated(std::string text, std::mt19937& random) {
  const auto any_of = [&](const auto& values) { return std::string(values[random() % std::size(values)]); };
  do {
    const std::vector<std::string_view> values = ValuesIn(text);
    if (values.empty()) break;
    const std::string_view old = values[random() % values.size()];
    const std::string choices[] = {any_of(kEdgeValues), any_of(kEdgeValues), any_of(values), any_of(values),
                                   std::string(old) + ", " + std::string(old)};
    text.replace(old.data() - text.data(), old.size(), any_of(choices));
  } while (random() % 3 == 0);
  return text;
}

}  // namespace fakenpu::fuzz
