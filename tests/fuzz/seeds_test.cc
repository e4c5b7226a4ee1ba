// Drives an entry point from its seeds, and from the same few mutations of them each time.
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <iterator>
#include <sstream>

#include "tests/fuzz/fuzz.h"

namespace fakenpu::fuzz {
namespace {

constexpr int kMutations = 300;

TEST(Seeds, AreReadAndTheirMutationsAreReadOrRefused) {
  std::istringstream paths(std::getenv("SEEDS"));
  std::mt19937 random(1);
  int read = 0;
  int refused = 0;
  for (std::string path; paths >> path;) {
    std::ifstream file(path);
    const std::string seed(std::istreambuf_iterator<char>(file), {});
    EXPECT_TRUE(Read(seed)) << path;
    for (int count = 0; count < kMutations; ++count) {
      const std::string input = Mutated(seed, random);
      ASSERT_NO_THROW(++(Read(input) ? read : refused)) << input;
    }
  }
  EXPECT_GT(read, 0);
  EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace fakenpu::fuzz
