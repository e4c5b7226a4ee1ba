// Names the cause when a file is not JSON.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "scenarios/scenario.h"

namespace fakenpu::scenario {

// A character of a text, and its line. A line's ending (LF, CRLF or CR) belongs to that line.
struct Cursor {
  std::string_view text;
  size_t offset = 0;
  size_t line_start = 0;
  int line = 1;

  // To be called with each offset in turn.
  void StepTo(size_t next) {
    if (next > 0 && (text[offset] == '\n' || (text[offset] == '\r' && text[next] != '\n'))) {
      line_start = next;
      ++line;
    }
    offset = next;
  }
};

// Throws Error for UTF-16, UTF-32 and binary files. The parser would take their first zero byte for the end.
void RefuseOtherEncodings(const std::string& file, std::string_view text);

// `cursor` is where the parser stopped, `complaint` is its message, and `in_list` is whether it was directly in a list.
std::string DescribeSyntaxError(const Cursor& cursor, std::string_view complaint, bool in_list);

}  // namespace fakenpu::scenario
