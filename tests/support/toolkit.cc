#include "tests/support/toolkit.h"

#include <sstream>
#include <stdexcept>

namespace fakenpu::test {

std::string ToolkitPath(const std::string& path) {
  // The folder may be shown as a tree of links to its files.
  const std::string program = DataPath("toolkit/bin/fakenpu");
  return program.substr(0, program.rfind("/bin/")) + (path.empty() ? "" : "/" + path);
}

Result Fakenpu(Words arguments, const Variables& variables) {
  arguments.insert(arguments.begin(), ToolkitPath("bin/fakenpu"));
  return Execute(arguments, variables);
}

Words RunResult::CallNames() const {
  Words names;
  for (const Json& call : trace) names.push_back(call["/call"]);
  return names;
}

RunResult RunUnder(const std::string& scenario, const Words& command, const Words& options,
                   const Variables& variables) {
  const std::string report = FreshPath("report.json");
  const std::string trace = report + ".trace";
  Words arguments{"run", "--report", report, "--trace", trace};
  if (!scenario.empty()) arguments.insert(arguments.end(), {"-s", scenario});
  arguments.insert(arguments.end(), options.begin(), options.end());
  arguments.emplace_back("--");
  arguments.insert(arguments.end(), command.begin(), command.end());
  RunResult result{Fakenpu(arguments, variables), {ReadFile(report)}, {}};
  std::istringstream lines(ReadFile(trace));
  std::string line;
  std::getline(lines, line);  // The header.
  while (std::getline(lines, line)) result.trace.push_back({line});
  return result;
}

std::string SanitizerOption() {
#if defined(__SANITIZE_ADDRESS__)
  return "-fsanitize=address";
#elif defined(__SANITIZE_THREAD__)
  return "-fsanitize=thread";
#else
  return "";
#endif
}

std::string CompileC(const std::string& source, const std::string& output, const Words& flags) {
  Words command{"gcc", "-g", WriteFile(FreshPath("source.c"), source), "-o", output, "-I" + ToolkitPath("include")};
  command.insert(command.end(), flags.begin(), flags.end());
  command.push_back("-L" + ToolkitPath("lib64"));
  if (kSanitized) command.push_back(SanitizerOption());
  const Result result = Execute(command);
  if (result.status != 0) throw std::runtime_error("cannot build " + output + ":\n" + result.err);
  return output;
}

testing::AssertionResult Exits(const Result& result, int status, const std::string& printed) {
  if (result.status == status && (Contains(result.out, printed) || Contains(result.err, printed))) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "wanted status " << status << " and \"" << printed << "\", but got " << result;
}

testing::AssertionResult Contains(const std::string& text, const std::string& part) {
  return testing::AssertionResult(text.find(part) != std::string::npos) << "sought \"" << part << "\" in:\n" << text;
}

}  // namespace fakenpu::test
