// Runs a test once for each scenario in a folder.
//
//   class Faults : public fakenpu::ScenarioTest {};
//   TEST_P(Faults, AreReported) { EXPECT_FALSE(Transfer().ok()); }
//   INSTANTIATE_TEST_SUITE_P(All, Faults, fakenpu::ScenariosIn("faults"), testing::PrintToStringParamName());
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>
#include <ostream>
#include <string>
#include <vector>

#include "fakenpu/npu.h"

namespace fakenpu {
inline namespace FAKENPU_ABI {

struct ScenarioFile {
  std::string path;
  std::string name;     // Fit for a test's name, and unique in its folder.
  std::string problem;  // Why the folder gave no scenario.

  friend std::ostream& operator<<(std::ostream& out, const ScenarioFile& file) { return out << file.name; }
};

// The folder's .json files, sorted. If it has none, there is one test, which fails.
template <typename Path>
auto ScenariosIn(const Path& folder) {
  std::vector<std::string> paths;
  std::string problem;
  fakenpu_scenarios_in(std::string(folder).c_str(), internal::Into(paths), internal::Into(problem));
  std::vector<ScenarioFile> files;
  if (!problem.empty()) files.push_back({folder, "NoScenario", problem});
  for (const std::string& path : paths) {
    const size_t start = path.rfind('/') + 1;
    std::string name = path.substr(start, path.rfind('.') - start);
    std::replace_if(
        name.begin(), name.end(), [](unsigned char c) { return c > 127 || std::isalnum(c) == 0; }, '_');
    while (std::any_of(files.begin(), files.end(), [&](const ScenarioFile& file) { return file.name == name; })) {
      name += '_';
    }
    files.push_back({path, name, ""});
  }
  return ::testing::ValuesIn(files);
}

class ScenarioTest : public ::testing::TestWithParam<ScenarioFile> {
 protected:
  explicit ScenarioTest(Where where = Where()) : npu(where) {
    if (internal::Check(GetParam().problem, where)) npu.Load(GetParam().path, where);
  }

  Npu npu;
};

}  // namespace FAKENPU_ABI
}  // namespace fakenpu
