#include "scenarios/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <numeric>

namespace fakenpu::scenario {
namespace {

struct Unit {
  std::string_view name;
  uint64_t factor;
};

constexpr std::array<Unit, 5> kBinarySizes{
    {{"B", 1}, {"KiB", 1ULL << 10}, {"MiB", 1ULL << 20}, {"GiB", 1ULL << 30}, {"TiB", 1ULL << 40}}};
constexpr std::array<Unit, 5> kDecimalSizes{
    {{"", 1}, {"KB", 1'000}, {"MB", 1'000'000}, {"GB", 1'000'000'000}, {"TB", 1'000'000'000'000}}};
constexpr std::array<Unit, 5> kTimes{
    {{"ns", 1}, {"us", 1'000}, {"ms", 1'000'000}, {"s", 1'000'000'000}, {"min", 60'000'000'000}}};

constexpr size_t kLongestShown = 80;

// Not std::tolower, which follows the locale of the program that we are in.
char Lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

bool SameLetter(char a, char b) { return Lower(a) == Lower(b); }

std::string_view Trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

bool Consume(std::string_view& text, std::string_view prefix) {
  if (text.size() < prefix.size() || !std::equal(prefix.begin(), prefix.end(), text.begin(), SameLetter)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// The number is whole + fraction / denominator, exactly.
struct Quantity {
  uint64_t whole = 0;
  uint64_t fraction = 0;
  uint64_t denominator = 1;
  std::string_view unit;
};

std::optional<Quantity> ParseQuantity(std::string_view text) {
  Quantity quantity;
  const int base = Consume(text, "0x") ? 16 : 10;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), quantity.whole, base);
  if (error != std::errc{}) return std::nullopt;
  text.remove_prefix(end - text.data());
  if (base == 10 && Consume(text, ".")) {
    const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    if (digits == 0 || digits > std::numeric_limits<uint64_t>::digits10) return std::nullopt;
    std::from_chars(text.data(), text.data() + digits, quantity.fraction);
    for (size_t digit = 0; digit < digits; ++digit) quantity.denominator *= 10;
    text.remove_prefix(digits);
  }
  quantity.unit = Trim(text);
  return quantity;
}

// Rounds down, but refuses a fraction of the smallest unit.
std::optional<Integer> InSmallestUnit(const Quantity& quantity, const std::array<Unit, 5>& units) {
  for (const auto& [name, factor] : units) {
    if (!std::equal(name.begin(), name.end(), quantity.unit.begin(), quantity.unit.end(), SameLetter)) continue;
    if (factor == 1 && quantity.fraction != 0) return std::nullopt;
    return Integer{quantity.whole} * factor + Integer{quantity.fraction} * factor / quantity.denominator;
  }
  return std::nullopt;
}

// Ignores case, and counts a swap of neighbours as one edit. Gives up, with `enough`, once it cannot be less. `b` has
// at most kLongestShown characters.
size_t EditDistance(std::string_view a, std::string_view b, size_t enough) {
  if (std::max(a.size(), b.size()) - std::min(a.size(), b.size()) >= enough) return enough;
  std::array<std::array<size_t, kLongestShown + 1>, 3> rows;
  size_t* before = rows[0].data();
  size_t* previous = rows[1].data();
  size_t* row = rows[2].data();
  std::iota(row, row + b.size() + 1, 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    std::swap(before, previous);
    std::swap(previous, row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (SameLetter(a[i - 1], b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && SameLetter(a[i - 1], b[j - 2]) && SameLetter(a[i - 2], b[j - 1])) {
        row[j] = std::min(row[j], before[j - 2] + 1);
      }
    }
    if (*std::min_element(row, row + b.size() + 1) >= enough) return enough;
  }
  return row[b.size()];
}

}  // namespace

std::optional<Integer> ParseInteger(std::string_view text) {
  text = Trim(text);
  const bool negative = Consume(text, "-");
  if (!negative) Consume(text, "+");
  const std::optional<Quantity> quantity = ParseQuantity(text);
  if (!quantity) return std::nullopt;
  std::optional<Integer> magnitude = InSmallestUnit(*quantity, kDecimalSizes);
  if (!magnitude) magnitude = InSmallestUnit(*quantity, kBinarySizes);
  if (!magnitude) return std::nullopt;
  const Integer value = negative ? -*magnitude : *magnitude;
  if (value < std::numeric_limits<int64_t>::min() || value > std::numeric_limits<uint64_t>::max()) return std::nullopt;
  return value;
}

std::optional<Duration> ParseDuration(std::string_view text) {
  const std::optional<Quantity> quantity = ParseQuantity(Trim(text));
  const std::optional<Integer> count = quantity ? InSmallestUnit(*quantity, kTimes) : std::nullopt;
  if (!count || *count > Duration::max().count()) return std::nullopt;
  return Duration(static_cast<Duration::rep>(*count));
}

std::string FormatSize(uint64_t bytes) {
  Unit unit = kBinarySizes.front();
  for (const Unit& larger : kBinarySizes) {
    if (bytes >= larger.factor) unit = larger;
  }
  // Trailing zeros stay where the figure is rounded, so that "1 MiB" is exactly that.
  int decimals = 2;
  if (bytes % unit.factor * 10 % unit.factor == 0) decimals = bytes % unit.factor == 0 ? 0 : 1;
  return fmt::format("{:.{}f} {}", static_cast<double>(bytes) / static_cast<double>(unit.factor), decimals, unit.name);
}

std::string Quote(std::string_view text) {
  return fmt::format("{:?}{}", text.substr(0, kLongestShown), text.size() > kLongestShown ? "..." : "");
}

std::string UnknownName(std::string_view what, std::string_view given, const std::vector<std::string_view>& valid) {
  std::string message = fmt::format("unknown {} {}", what, Quote(given));
  if (std::any_of(given.begin(), given.end(), [](unsigned char byte) { return byte >= 0x80; })) {
    message += " (it is not all ASCII: look for full-width letters and odd spaces)";
  }
  if (valid.empty()) return message;

  std::string_view nearest;
  size_t least = std::numeric_limits<size_t>::max();
  for (const std::string_view name : valid) {
    const size_t distance = EditDistance(name, given.substr(0, kLongestShown), least);
    if (distance < least) {
      least = distance;
      nearest = name;
    }
  }
  message += fmt::format("; did you mean {}?", Quote(nearest));

  constexpr size_t kMostListed = 24;
  const bool is_typo = least <= std::max<size_t>(1, nearest.size() / 3);
  if (!is_typo && valid.size() > 1 && valid.size() <= kMostListed) {
    std::string_view separator = " The choices are: ";
    for (const std::string_view name : valid) {
      message.append(separator).append(name);
      separator = ", ";
    }
  }
  return message;
}

}  // namespace fakenpu::scenario
