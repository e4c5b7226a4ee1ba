// Runs the assembled toolkit, and reads what it writes.
//
//   const RunResult run = RunUnder(R"({"returns": {"aclrtMalloc": 207001}})", {DataPath("tests/x/subject"), "case"});
//   EXPECT_TRUE(Exits(run, 1, "out of memory"));
//   EXPECT_EQ(run.report["/calls/aclrtMalloc"], "1");
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "tests/support/json.h"
#include "tests/support/process.h"

namespace fakenpu::test {

// Whether the toolkit is instrumented, as this test is.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

// Such as ToolkitPath("bin/fakenpu"); with no argument, the root.
std::string ToolkitPath(const std::string& path = "");

Result Fakenpu(Words arguments, const Variables& variables = {});

struct RunResult : Result {
  Json report;
  std::vector<Json> trace;  // Its calls.

  Words CallNames() const;
  Words FindingKinds() const { return report.Each("/findings", "/kind"); }
};

// `fakenpu run`, with a report and a trace. `scenario` is JSON text, a name, a file, or empty.
RunResult RunUnder(const std::string& scenario, const Words& command, const Words& options = {},
                   const Variables& variables = {});

// What a program must be compiled with to load the toolkit's libraries, if they are instrumented.
std::string SanitizerOption();

// Builds C source against the toolkit, as a user would. Returns `output`; throws if the compiler fails.
std::string CompileC(const std::string& source, const std::string& output, const Words& flags = {});

// These show all of the result when they fail. `printed` is sought in stdout and in stderr.
testing::AssertionResult Exits(const Result& result, int status, const std::string& printed = "");
testing::AssertionResult Contains(const std::string& text, const std::string& part);

}  // namespace fakenpu::test
