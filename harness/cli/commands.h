// The commands, one file each. main.cc has their grammar and help, so that the parser is compiled once.
//
// Each returns the exit status. An exception is printed, and stands for bad usage.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/report/results.h"
#include "scenarios/scenario.h"

namespace fakenpu::cli {

struct RunOptions {
  std::vector<std::string> scenarios;
  std::optional<std::string> trace;
  std::optional<std::string> report;
  std::optional<std::string> golden;
  bool update = false;
  std::optional<std::string> timeout;
  std::optional<std::string> seed;
  std::optional<std::string> machine;
  std::vector<std::string> command;
};
int RunCommand(const RunOptions& options);

// For the commands that run a command many times.
struct BatchOptions {
  size_t jobs = 1;
  std::optional<std::string> timeout;
  std::optional<std::string> shard;
  std::optional<std::string> out;
  std::vector<std::string> command;
};

struct SuiteOptions {
  BatchOptions batch;
  std::vector<std::string> scenarios;
};
int Suite(const SuiteOptions& options);

struct SweepOptions {
  BatchOptions batch;
  std::vector<std::string> scenarios;
  std::vector<std::string> calls;
  std::vector<std::string> sources;
  bool every_call = false;
  bool every_leak = false;
  std::vector<std::string> fail_on;
  std::vector<std::string> allow;
  std::optional<std::string> baseline;
  bool update = false;
};
int Sweep(const SweepOptions& options);

struct MergeOptions {
  std::vector<std::string> folders;
  std::string out;
  std::optional<std::string> baseline;
  bool update = false;
};
int Merge(const MergeOptions& options);

// With `update`, first writes the failing points to that baseline, which makes them known.
int ConcludeWithBaseline(harness::Results& results, const std::optional<std::string>& update, const std::string& folder,
                         const std::optional<std::string>& junit_file, int signal);

int CheckScenarios(const std::vector<std::string>& scenarios);

struct TraceOptions {
  std::string file;
  std::vector<std::string> calls;
  std::optional<int64_t> pid;
  std::optional<int64_t> tid;
  bool failed = false;
  bool injected = false;
  bool json = false;
  bool perfetto = false;
};
int ShowTrace(const TraceOptions& options);

int ListFunctions(const std::string& glob, bool markdown);
int ListCodes(const std::string& glob);
int ListScenarios();

int PrintEnvironment(const std::vector<std::string>& scenarios);

// This program under the name npu-smi.
int NpuSmi(const std::vector<std::string>& arguments);

// Becomes the program that builds plugins, which alone needs clang.
int Stub(std::vector<std::string> arguments);

// For this process and all that it starts. It must come before anything asks what functions there are.
void UsePlugin(const std::string& folder);

scenario::Duration ParseTimeout(const std::string& text);
void RequireFunctions(const std::string& option, const std::vector<std::string>& globs);

// The `fakenpu run` that repeats one run of a batch.
std::string ReplayCommand(const std::string& scenario, std::optional<scenario::Duration> timeout,
                          const BatchOptions& options);

// "fakenpu: MESSAGE" on stderr.
void Say(const std::string& message);

}  // namespace fakenpu::cli
