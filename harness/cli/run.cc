#include "harness/launch/run.h"

#include "harness/cli/commands.h"
#include "harness/launch/files.h"
#include "harness/report/report.h"
#include "harness/trace/golden.h"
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

// A run's trace against a golden file.
class GoldenCheck {
 public:
  // Refuses now what would fail after the run.
  GoldenCheck(std::string path, bool update) : path_(std::move(path)) {
    if (update) {
      harness::RequireReplaceable(path_);
    } else if (access(path_.c_str(), F_OK) != 0) {
      throw std::runtime_error("there is no golden file " + path_ + "; --update writes it");
    } else {
      expected_ = harness::ReadGolden(path_);
    }
  }

  void Judge(const OutputFile& trace, harness::Outcome& outcome) const {
    // The golden file must come from a run that is right in all else.
    if (!expected_ && outcome.status != 0)
      return outcome.warnings.push_back("the run failed, so " + path_ + " was not updated");
    if (!trace.finished()) return outcome.warnings.push_back("the calls were not compared with " + path_);
    harness::TraceReader reader(trace.WrittenPath());
    const harness::Threads threads = ThreadsOfTrace(reader);
    if (!expected_) return harness::ReplaceFile(path_, harness::GoldenText(threads));
    const std::string difference = harness::DescribeDifference(*expected_, threads);
    if (!difference.empty())
      throw std::runtime_error("the calls differ from " + path_ + "; if that is meant, add --update" + difference);
  }

 private:
  std::string path_;
  std::optional<harness::Threads> expected_;
};

// What goes wrong after the run fails it.
template <typename Step>
void AfterRun(harness::Outcome& outcome, const Step& step) {
  try {
    step();
  } catch (const std::runtime_error& error) {
    outcome.verdict.failures.emplace_back(error.what());
    if (outcome.status == 0) outcome.status = kVerdictFailed;
  }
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
  if (options.update && !options.golden) throw std::runtime_error("--update needs --golden FILE");
  std::optional<GoldenCheck> golden;
  if (options.golden) golden.emplace(taken.emplace_back(WithPid(*options.golden)), options.update);
  std::optional<OutputFile> trace;
  std::optional<OutputFile> report;
  if (options.trace) OpenOutput(trace, "the trace", *options.trace, taken);
  if (options.report) OpenOutput(report, "the report", *options.report, taken);
  if (golden && !trace) trace.emplace("the trace", "/dev/null");
  std::optional<harness::SharedMachine> machine;
  if (options.machine) request.machine = &machine.emplace(*options.machine, script.scenario().machine);
  if (trace) request.trace = &*trace;
  if (report) report->Begin();  // If we are killed, an earlier run's verdict must not stand for this one's.

  Ending ending = RunToEnd(std::move(request));
  harness::Outcome& outcome = ending.outcome;
  if (golden) AfterRun(outcome, [&] { golden->Judge(*trace, outcome); });
  if (report) AfterRun(outcome, [&] { report->Write(ReportAsJson(outcome)); });
  WriteAll(STDERR_FILENO, ReportAsText(outcome));
  // A shell stops its script or loop only if we die of the Ctrl-C too.
  if (ending.interrupted && outcome.signal == SIGINT) raise(SIGINT);
  return outcome.status;
}

}  // namespace fakenpu::cli
