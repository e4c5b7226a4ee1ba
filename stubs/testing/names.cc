// From what a test names to functions and files.
#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include "scenarios/text.h"
#include "stubs/core/apis.h"
#include "stubs/testing/bridging.h"

namespace fakenpu::test {

std::vector<uint32_t> FunctionsNamed(const std::string& name) {
  return FunctionsMatching(name == "SetDumpConfig" ? "AdumpSetDumpConfig" : name);
}

std::vector<uint32_t> KnownFunctions(const std::string& name) {
  std::vector<uint32_t> ids = FunctionsNamed(name);
  if (ids.empty()) throw std::runtime_error(scenario::UnknownName("function", name, FunctionNames()));
  return ids;
}

FAKENPU_EXPORT bool fakenpu_function_matches(const char* glob, const char* function, FakenpuSink problem) {
  if (function != nullptr) return GlobMatches(glob, function);
  return Guarded(problem, [&] { KnownFunctions(glob); });
}

FAKENPU_EXPORT int fakenpu_function_id(const char* name, size_t parameters, FakenpuSink problem) {
  int found = -1;
  Guarded(problem, [&] {
    for (const uint32_t id : KnownFunctions(name)) {
      if (Functions()[id].parameters.size == parameters && !IsGlob(name)) found = static_cast<int>(id);
    }
    if (found < 0)
      throw std::runtime_error(name + (" is no function of " + std::to_string(parameters) + " parameters"));
  });
  return found;
}

FAKENPU_EXPORT void fakenpu_scenarios_in(const char* folder, FakenpuSink paths, FakenpuSink problem) {
  Guarded(problem, [&] {
    std::vector<std::string> found;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      if (entry.path().extension() == ".json" && !entry.is_directory()) found.push_back(entry.path());
    }
    if (found.empty()) throw std::runtime_error(std::string("there is no .json file in ") + folder);
    std::sort(found.begin(), found.end());
    for (const std::string& path : found) Put(paths, path);
  });
}

}  // namespace fakenpu::test
