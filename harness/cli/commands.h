// The commands, one file each. main.cc has their grammar and help, so that the parser is compiled once.
//
// Each returns the exit status. An exception is printed, and stands for bad usage.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace fakenpu::cli {

struct RunOptions {
  std::vector<std::string> scenarios;
  std::optional<std::string> trace;
  std::optional<std::string> report;
  std::optional<std::string> timeout;
  std::optional<std::string> seed;
  std::vector<std::string> command;
};
int RunCommand(const RunOptions& options);

int CheckScenarios(const std::vector<std::string>& scenarios);

struct TraceOptions {
  std::string file;
  std::vector<std::string> calls;
  std::optional<int64_t> pid;
  std::optional<int64_t> tid;
  bool failed = false;
  bool injected = false;
  bool json = false;
};
int ShowTrace(const TraceOptions& options);

int ListFunctions(const std::string& glob, bool markdown);
int ListCodes(const std::string& glob);
int ListScenarios();

int PrintEnvironment(const std::vector<std::string>& scenarios);

// This program under the name npu-smi.
int NpuSmi(const std::vector<std::string>& arguments);

// "fakenpu: MESSAGE" on stderr.
void Say(const std::string& message);

}  // namespace fakenpu::cli
