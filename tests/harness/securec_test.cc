#include "stubs/securec/securec.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

namespace {

struct Row {
  std::function<int(char*)> call;
  int result;
  std::string after;  // The buffer, which starts as "ab_xxxxx"; "_" is a NUL.
};

void CheckRows(const std::vector<Row>& rows) {
  for (size_t index = 0; index < rows.size(); ++index) {
    std::string buffer("ab\0xxxxx", 8);
    EXPECT_EQ(rows[index].call(buffer.data()), rows[index].result) << "row " << index;
    std::replace(buffer.begin(), buffer.end(), '\0', '_');
    EXPECT_EQ(buffer, rows[index].after) << "row " << index;
  }
}

TEST(Securec, Memory) {
  CheckRows({
      {[](char* to) { return memset_s(to, 4, '1', 4); }, EOK, "1111xxxx"},
      {[](char* to) { return memset_s(to, 4, '1', 5); }, ERANGE_AND_RESET, "1111xxxx"},
      {[](char* to) { return memset_s(to, 0, '1', 0); }, ERANGE, "ab_xxxxx"},
      {[](char*) { return memset_s(nullptr, 4, '1', 4); }, EINVAL, "ab_xxxxx"},
      {[](char* to) { return memcpy_s(to, 4, "12345", 4); }, EOK, "1234xxxx"},
      {[](char* to) { return memcpy_s(to, 4, "1234", 5); }, ERANGE_AND_RESET, "____xxxx"},
      {[](char* to) { return memcpy_s(to, 4, nullptr, 1); }, EINVAL_AND_RESET, "____xxxx"},
      {[](char* to) { return memcpy_s(to, SECUREC_MEM_MAX_LEN + 1, "1", 2); }, ERANGE, "ab_xxxxx"},
      {[](char* to) { return memcpy_s(to, 4, to + 1, 2); }, EOVERLAP_AND_RESET, "____xxxx"},
      {[](char* to) { return memcpy_s(to + 2, 4, to, 2); }, EOK, "ababxxxx"},
      {[](char* to) { return memcpy_s(to, 4, to, 4); }, EOK, "ab_xxxxx"},
      {[](char* to) { return memmove_s(to + 1, 4, to, 2); }, EOK, "aabxxxxx"},
  });
}

TEST(Securec, Text) {
  CheckRows({
      {[](char* to) { return strcpy_s(to, 4, "123"); }, EOK, "123_xxxx"},
      {[](char* to) { return strcpy_s(to, 4, "1234"); }, ERANGE_AND_RESET, "_b_xxxxx"},
      {[](char* to) { return strcpy_s(to, 4, nullptr); }, EINVAL_AND_RESET, "_b_xxxxx"},
      {[](char* to) { return strcpy_s(to, 4, to + 1); }, EOVERLAP_AND_RESET, "_b_xxxxx"},
      {[](char* to) { return strncpy_s(to, 4, "12345", 3); }, EOK, "123_xxxx"},
      {[](char* to) { return strncpy_s(to, 4, "12345", 4); }, ERANGE_AND_RESET, "_b_xxxxx"},
      {[](char* to) { return strncpy_s(to, 4, "1", 9); }, EOK, "1__xxxxx"},
      {[](char* to) { return strncpy_s(to, 4, "1", 0); }, EOK, "_b_xxxxx"},
      {[](char* to) { return strcat_s(to, 5, "12"); }, EOK, "ab12_xxx"},
      {[](char* to) { return strcat_s(to, 4, "12"); }, ERANGE_AND_RESET, "_b_xxxxx"},
      {[](char* to) { return strcat_s(to, 2, "1"); }, EINVAL_AND_RESET, "_b_xxxxx"},
      {[](char* to) { return strncat_s(to, 4, "12", 1); }, EOK, "ab1_xxxx"},
  });
}

TEST(Securec, Printing) {
  CheckRows({
      {[](char* to) { return sprintf_s(to, 4, "%d", 123); }, 3, "123_xxxx"},
      {[](char* to) { return sprintf_s(to, 4, "%d", 1234); }, -1, "_23_xxxx"},
      {[](char* to) { return sprintf_s(to, 4, "%%n"); }, 2, "%n_xxxxx"},
      {[](char* to) { return sprintf_s(to, 4, "1%hhn", to); }, -1, "_b_xxxxx"},
      {[](char* to) { return sprintf_s(to, 0, "1"); }, -1, "ab_xxxxx"},
      {[](char* to) { return snprintf_s(to, 8, 3, "%d", 123); }, 3, "123_xxxx"},
      {[](char* to) { return snprintf_s(to, 8, 3, "%d", 1234); }, -1, "123_xxxx"},
      {[](char* to) { return snprintf_s(to, 4, 4, "%d", 1234); }, -1, "_23_xxxx"},
      {[](char* to) { return snprintf_truncated_s(to, 4, "%d", 12345); }, 3, "123_xxxx"},
  });
}

TEST(Securec, Tokens) {
  char text[] = "a,,b";
  char* context = nullptr;
  EXPECT_EQ(strtok_s(nullptr, ",", &context), nullptr);
  EXPECT_STREQ(strtok_s(text, ",", &context), "a");
  EXPECT_STREQ(strtok_s(nullptr, ",", &context), "b");
  EXPECT_EQ(strtok_s(nullptr, ",", &context), nullptr);
}

}  // namespace
