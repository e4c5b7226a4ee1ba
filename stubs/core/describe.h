// Calls as text: for people, and as the JSON of a trace.
#pragma once

#include <charconv>
#include <string>
#include <string_view>

#include "stubs/core/call.h"
#include "stubs/core/journal.h"

namespace fakenpu {

template <typename Integer>
void AppendNumber(std::string& out, Integer number) {
  char digits[24];
  out.append(digits, std::to_chars(digits, digits + sizeof digits, number).ptr);
}

// In quotes. Bytes that are not UTF-8 are replaced.
void AppendJsonText(std::string& out, std::string_view text);

// The members of an object, without its braces. For a call in progress on this thread.
void AppendInputsAsJson(std::string& out, const Call& call);
void AppendOutputsAsJson(std::string& out, const Call& call);
void AppendResultAsJson(std::string& out, const Call& call, Word result);

// "207001 (ACL_ERROR_RT_MEMORY_ALLOCATION)".
std::string DescribeStatus(const catalog::Function& function, int64_t status);

// "aclrtMalloc(size=4096, policy=ACL_MEM_MALLOC_HUGE_FIRST) = 0", or without the result if that is null.
std::string DescribeCall(const Call& call, const Word* result);

// The same for a call that any process has recorded. What it pointed to is out of reach.
std::string DescribeCall(const CallRecord& record);

}  // namespace fakenpu
