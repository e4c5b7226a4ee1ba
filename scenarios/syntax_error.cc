#include "scenarios/syntax_error.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace fakenpu::scenario {
namespace {

struct Cause {
  std::string_view sign;
  std::string_view explanation;
};

constexpr std::string_view kCurlyQuotes = "curly quotes; use plain ones (\")";
constexpr std::string_view kFullWidth = "full-width punctuation; use the ASCII character";
constexpr std::string_view kOddSpace = "a non-breaking, wide or invisible space; use a plain one";
constexpr std::string_view kBareHex = "JSON has no hex numbers; write it as text, such as \"0x32899\"";
constexpr std::string_view kOpenText = "text is not closed on its line; a quote (\") is missing";

// By what stands where the parser stopped.
constexpr std::array<Cause, 22> kCausesByText{{
    {"\u201c", kCurlyQuotes},
    {"\u201d", kCurlyQuotes},
    {"\u2018", kCurlyQuotes},
    {"\u2019", kCurlyQuotes},
    {"\uff0c", kFullWidth},
    {"\uff1a", kFullWidth},
    {"\uff02", kFullWidth},
    {"\uff5b", kFullWidth},
    {"\uff5d", kFullWidth},
    {"\u00a0", kOddSpace},
    {"\u3000", kOddSpace},
    {"\u200b", kOddSpace},
    {"\ufeff", "a byte order mark that is not at the start; remove it"},
    {"'", "single quotes; JSON takes double ones (\")"},
    {"#", "a comment starts with //, not with #"},
    {"```", "a Markdown fence; remove it"},
    {"True", "JSON spells it true"},
    {"False", "JSON spells it false"},
    {"None", "JSON spells it null"},
    {"NaN", "NaN is not a number that JSON has"},
    {"Infinity", "JSON has no Infinity; leave the bound out"},
    {"\x1a", "a DOS end-of-file mark (Ctrl-Z); remove it"},
}};

// By what the parser said.
constexpr std::array<Cause, 7> kCausesByComplaint{{
    {"ill-formed UTF-8", "the text is not UTF-8; save the file as UTF-8"},
    {"control character U+000A", kOpenText},
    {"control character U+000D", kOpenText},
    {"unexpected '}'; expected string literal", "a trailing comma before this }; remove it"},
    {"unexpected end of input", "the text ends too early; a } or ] is missing"},
    {"; expected end of input", "there is more after the scenario's closing }"},
    {"invalid literal; last read", "a word with no quotes; keys and text need double quotes (\")"},
}};

bool Contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

bool StartsWith(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }

// nlohmann's own words, without its prefix and its copy of the input.
std::string_view Gist(std::string_view complaint) {
  complaint = complaint.substr(0, complaint.find("; last read"));
  const size_t dash = complaint.find(" - ");
  return dash == std::string_view::npos ? "a number that is too large" : complaint.substr(dash + 3);
}

std::string_view Explain(const Cursor& cursor, std::string_view line, std::string_view complaint, bool in_list) {
  const std::string_view rest = cursor.text.substr(cursor.offset);
  if (!Contains(complaint, "unexpected end of input")) {
    for (const auto& [sign, explanation] : kCausesByText) {
      if (StartsWith(rest, sign)) return explanation;
    }
  }
  if (cursor.offset > 0 && StartsWith(cursor.text.substr(cursor.offset - 1), "0x")) return kBareHex;
  // A curly closing quote leaves the text open, so the parser stops further on.
  if (Contains(line, "\u201d")) return kCurlyQuotes;
  if (in_list && Contains(complaint, "unexpected ']'")) return "a trailing comma before this ]; remove it";
  for (const auto& [sign, explanation] : kCausesByComplaint) {
    if (Contains(complaint, sign)) return explanation;
  }
  const bool wanted_end = Contains(complaint, "; expected '}'") || Contains(complaint, "; expected ']'");
  if (wanted_end && (Contains(complaint, "unexpected string literal") || Contains(complaint, "unexpected '{'"))) {
    return "a comma is missing before this";
  }
  return Gist(complaint);
}

}  // namespace

void RefuseOtherEncodings(const std::string& file, std::string_view text) {
  if (StartsWith(text, "\xff\xfe") || StartsWith(text, "\xfe\xff") || Contains(text, std::string_view("\0", 1))) {
    throw Error({file, 0, ""}, "is UTF-16, UTF-32 or binary (it has zero bytes); save it as UTF-8 text");
  }
}

std::string DescribeSyntaxError(const Cursor& cursor, std::string_view complaint, bool in_list) {
  std::string_view line = cursor.text.substr(cursor.line_start);
  line = line.substr(0, line.find_first_of("\r\n"));
  const std::string_view before = line.substr(0, cursor.offset - cursor.line_start);
  const auto starts_character = [](char byte) { return (byte & 0xc0) != 0x80; };
  return fmt::format("syntax error on line {}, column {}: {}", cursor.line,
                     std::count_if(before.begin(), before.end(), starts_character) + 1,
                     Explain(cursor, line, complaint, in_list));
}

}  // namespace fakenpu::scenario
