#include "harness/launch/run.h"

#include <cctype>

#include "harness/cli/commands.h"
#include "harness/report/report.h"
#include "scenarios/load.h"
#include "scenarios/text.h"
#include "stubs/core/describe.h"
#include "stubs/core/process.h"

namespace fakenpu::cli {
namespace {

using harness::OutputFile;

scenario::Scenario LoadScenario(const RunOptions& options) {
  scenario::Scenario loaded = scenario::Load(options.scenarios);
  if (!options.seed) return loaded;
  std::string text = R"({"seed": )";
  AppendJsonText(text, *options.seed);
  loaded.sources.push_back({"--seed", text + "}"});
  return scenario::Parse(std::move(loaded.sources));
}

scenario::Duration ParseTimeout(const std::string& text) {
  const bool has_unit = !text.empty() && std::isalpha(static_cast<unsigned char>(text.back())) != 0;
  const std::optional<scenario::Duration> time = scenario::ParseDuration(has_unit ? text : text + "s");
  if (!time || time->count() <= 0) {
    throw std::runtime_error("--timeout wants a time above zero, such as 30 or 500ms, not " + scenario::Quote(text));
  }
  return *time;
}

std::string WithPid(const std::string& pattern) {
  std::string path;
  for (size_t at = 0; at < pattern.size(); ++at) {
    const bool is_pid = pattern.compare(at, 2, "%p") == 0;
    path += is_pid ? std::to_string(getpid()) : pattern.substr(at, 1);
    if (is_pid || pattern.compare(at, 2, "%%") == 0) ++at;
  }
  return path;
}

// `taken` has the files that the run needs for something else.
void OpenOutput(std::optional<OutputFile>& file, const char* what, const std::string& pattern,
                std::vector<std::string>& taken) {
  file.emplace(what, WithPid(pattern));
  for (const std::string& path : taken) {
    if (file->WouldOverwrite(path)) throw std::runtime_error(file->Problem() + ": this run already uses that file");
  }
  taken.push_back(file->path());
}

struct Ending {
  harness::Outcome outcome;
  bool interrupted = false;  // By Ctrl-C.
};

Ending RunToEnd(harness::Request request) {
  Ending ending;
  std::optional<harness::Run> run;
  {
    const harness::Signals signals;
    run.emplace(std::move(request), signals);
    while (!run->Poll()) {
      const std::optional<siginfo_t> signal = signals.Wait(run->deadline());
      if (!signal) continue;
      ending.interrupted |= signal->si_signo == SIGINT && harness::IsFromKeyboard(*signal);
      run->Pass(*signal);
    }
    // A signal sent to us and then to our whole group may still be waiting.
    while (signals.Wait(harness::Clock::now())) continue;
  }
  ending.outcome = run->Finish();
  return ending;
}

}  // namespace

int RunCommand(const RunOptions& options) {
  if (options.command.empty()) throw std::runtime_error("run needs a command: fakenpu run [OPTIONS] -- COMMAND...");
  const Script script(LoadScenario(options));
  harness::Request request;
  request.script = &script;
  if (options.timeout) request.timeout = ParseTimeout(*options.timeout);
  request.environment = RunEnvironment(harness::Toolkit::Own(), script.scenario().machine);
  request.command = harness::FindCommand(options.command, request.environment["PATH"]);

  std::vector<std::string> taken{request.command.program};
  for (const scenario::Source& source : script.scenario().sources) taken.push_back(source.name);
  std::optional<OutputFile> trace;
  std::optional<OutputFile> report;
  if (options.trace) OpenOutput(trace, "the trace", *options.trace, taken);
  if (options.report) OpenOutput(report, "the report", *options.report, taken);
  if (trace) request.trace = &*trace;
  if (report) report->Begin();  // If we are killed, an earlier run's verdict must not stand for this one's.

  auto [outcome, interrupted] = RunToEnd(std::move(request));
  try {
    if (report) report->Write(ReportAsJson(outcome));
  } catch (const std::system_error& error) {
    outcome.verdict.failures.emplace_back(error.what());
    if (outcome.status == 0) outcome.status = kVerdictFailed;
  }
  WriteAll(STDERR_FILENO, ReportAsText(outcome));
  // A shell stops its script or loop only if we die of the Ctrl-C too.
  if (interrupted && outcome.signal == SIGINT) raise(SIGINT);
  return outcome.status;
}

}  // namespace fakenpu::cli
