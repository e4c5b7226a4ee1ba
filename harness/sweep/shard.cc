#include "harness/sweep/shard.h"

#include <cstdlib>
#include <stdexcept>

#include "harness/launch/files.h"
#include "scenarios/text.h"

namespace fakenpu::harness {
namespace {

constexpr int kMostShards = 100'000;

std::optional<std::string> TakeVariable(const char* name) {
  const char* text = std::getenv(name);
  std::optional<std::string> value;
  if (text != nullptr && *text != '\0') value = text;
  unsetenv(name);
  return value;
}

}  // namespace

Shard TakeShard(const std::optional<std::string>& option) {
  for (const char* name :
       {"GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX", "GTEST_SHARD_STATUS_FILE", "TEST_PREMATURE_EXIT_FILE"})
    unsetenv(name);
  if (const auto status_file = TakeVariable("TEST_SHARD_STATUS_FILE")) ReplaceFile(*status_file, "");
  const std::string from_bazel =
      TakeVariable("TEST_SHARD_INDEX").value_or("0") + "/" + TakeVariable("TEST_TOTAL_SHARDS").value_or("1");
  const std::string text = option.value_or(from_bazel);
  const size_t slash = text.find('/');
  const auto index = scenario::ParseInteger(text.substr(0, slash));
  const auto count = slash != std::string::npos ? scenario::ParseInteger(text.substr(slash + 1)) : std::nullopt;
  if (!index || !count || *count < 1 || *count > kMostShards || *index < 0 || *index > *count) {
    throw std::runtime_error("--shard wants I/N, such as 2/4, not " + scenario::Quote(text));
  }
  const char* folder = std::getenv("TEST_UNDECLARED_OUTPUTS_DIR");
  // Shard N is shard 0, so that people may count from either.
  return {static_cast<uint64_t>(*index % *count), static_cast<uint64_t>(*count),
          folder != nullptr ? std::optional<std::string>(folder) : std::nullopt, TakeVariable("XML_OUTPUT_FILE")};
}

}  // namespace fakenpu::harness
