#include <fcntl.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <cstdio>

#include "harness/cli/commands.h"
#include "harness/launch/command.h"
#include "harness/toolkit/version.h"
#include "scenarios/text.h"
#include "stubs/core/descriptor.h"
#include "stubs/core/process.h"

namespace fakenpu::cli {
namespace {

constexpr const char* kScenarioHelp = "A file, the name of a shipped scenario, or JSON text";

constexpr const char* kRunFooter = R"(The command follows "--":
  fakenpu run -s out-of-memory --trace calls.jsonl -- ./my_test --its-option

In a FILE, %p stands for this run's pid and %% for a percent sign.

Exit status:
  0         the command ended as expected, and the verdict is clean
  its own   the command failed unexpectedly (128 + the signal, if one killed it)
  123       an unmet expectation, a rule that never fired, or a finding at error level
  124       time-out
  125       bad usage or a bad scenario; the command was not started
  126, 127  the command cannot be run, or was not found)";

constexpr const char* kSweepFooter = R"(The command follows "--":
  fakenpu sweep --jobs 4 -- ./my_test

It runs once clean, and then once for each point with that call failing. Exits with 123 if
a point ends in crash, hang, misuse or leak; or as the clean run did, if that failed.)";

// Each command's options, and what it does with them once all have been read.
class CommandLine {
 public:
  explicit CommandLine(std::string_view first_word) {
    app_.require_subcommand(0, 1);
    app_.set_version_flag("--version", std::string("fakenpu ") + kVersion);
    app_.footer("\"fakenpu COMMAND --help\" describes a command.");
    AddRun();
    AddPlugins(*app_.get_subcommand("run"));
    if (first_word == "run") return;  // It starts before each of a user's tests, so it does without the rest.
    AddSweep();
    AddSuite();
    AddMerge();
    AddCheck();
    AddTrace();
    AddList();
    AddEnv();
    app_.add_subcommand("stub", "Make a plugin of any C library, from its header");
    for (const char* name : {"sweep", "suite", "check", "trace"}) AddPlugins(*app_.get_subcommand(name));
    CLI::App& list = *app_.get_subcommand("list");
    for (CLI::App* command : {&list, list.get_subcommand("functions"), list.get_subcommand("codes")})
      AddPlugins(*command);
  }

  int Execute(std::vector<std::string> words) {
    if (!words.empty() && words[0] == "stub") return Stub({words.begin() + 1, words.end()});
    const bool takes_command = !words.empty() && (words[0] == "run" || words[0] == "sweep" || words[0] == "suite");
    if (takes_command) {
      // The parser would take some of a command's words, such as "[a,b]", for syntax of its own.
      const auto mark = std::find(words.begin(), words.end(), "--");
      if (mark != words.end()) run_.command.assign(mark + 1, words.end());
      sweep_.batch.command = suite_.batch.command = run_.command;
      words.erase(mark, words.end());
    }
    CheckCommandName(words);
    std::reverse(words.begin(), words.end());
    try {
      app_.parse(words);
    } catch (const CLI::Success& help) {
      return app_.exit(help);
    } catch (const CLI::ParseError& error) {
      const std::vector<CLI::App*> given = app_.get_subcommands();
      const std::string name = given.empty() ? "" : given[0]->get_name() + " ";
      const bool lacks_mark = takes_command && run_.command.empty();
      throw std::runtime_error(error.what() + std::string(lacks_mark ? "; the command must follow \"--\"" : "") +
                               "\n  see \"fakenpu " + name + "--help\"");
    }
    if (app_.get_subcommands().empty()) std::fputs(app_.help().c_str(), stderr);
    return status_;
  }

 private:
  void CheckCommandName(const std::vector<std::string>& words) {
    if (words.empty() || words[0][0] == '-') return;
    std::vector<std::string_view> names;
    for (const CLI::App* command : app_.get_subcommands({})) names.emplace_back(command->get_name());
    if (std::count(names.begin(), names.end(), words[0]) == 0) {
      throw std::runtime_error(scenario::UnknownName("command", words[0], names));
    }
  }

  static void AddScenarios(CLI::App& command, std::vector<std::string>& scenarios) {
    command.add_option("-s,--scenario", scenarios, kScenarioHelp + std::string("; a later one lies over an earlier"))
        ->type_name("SCENARIO")
        ->allow_extra_args(false);
  }

  static void AddPlugins(CLI::App& command) {
    const auto use = [](const std::vector<std::string>& folders) {
      std::for_each(folders.begin(), folders.end(), UsePlugin);
    };
    command
        .add_option_function<std::vector<std::string>>("--plugin", use,
                                                       "A folder that \"fakenpu stub\" wrote; may be repeated")
        ->type_name("DIR")
        ->allow_extra_args(false);
  }

  // Unlike add_option, tells an empty value from none.
  static void AddText(CLI::App& command, const char* name, const char* type, std::optional<std::string>& value,
                      const char* help) {
    const auto keep = [&value](const std::string& text) { value = text; };
    command.add_option_function<std::string>(name, keep, help)->type_name(type);
  }

  void AddRun() {
    CLI::App& run = *app_.add_subcommand("run", "Run a command on the fake libraries, and judge it");
    AddScenarios(run, run_.scenarios);
    AddText(run, "--trace", "FILE", run_.trace, "Write every call, as JSON Lines");
    AddText(run, "--report", "FILE", run_.report, "Write the verdict, as JSON");
    AddText(run, "--golden", "FILE", run_.golden, "Fail if the calls differ from those stored in this file");
    run.add_flag("--update", run_.update, "Store the calls in the golden file instead");
    AddText(run, "--timeout", "SECONDS", run_.timeout, "End every process after this long; or with a unit: 500ms");
    AddText(run, "--seed", "N", run_.seed, "Replace the scenario's seed");
    AddText(run, "--machine", "DIR", run_.machine, "Share one machine with the other runs that are given this folder");
    run.footer(kRunFooter);
    run.callback([this] { status_ = RunCommand(run_); });
  }

  static CLI::Option* AddWords(CLI::App& command, const char* name, const char* type, std::vector<std::string>& values,
                               const char* help) {
    return command.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
  }

  static void AddBatch(CLI::App& command, BatchOptions& batch, const char* timeout_help, const char* out_help) {
    command
        .add_option("-j,--jobs", batch.jobs,
                    "Runs at once; 1 unless given, since tests often use fixed ports and files")
        ->check(CLI::Range(1, 128))
        ->type_name("N");
    AddText(command, "--timeout", "SECONDS", batch.timeout, timeout_help);
    AddText(command, "--shard", "I/N", batch.shard,
            "Run one part of N; by default, the one that Bazel's variables name");
    AddText(command, "--out", "DIR", batch.out, out_help);
  }

  static void AddBaseline(CLI::App& command, std::optional<std::string>& baseline, bool& update) {
    AddText(command, "--baseline", "FILE", baseline, "Fail only on points that this file does not know");
    command.add_flag("--update", update, "Write today's failing points to the baseline instead");
  }

  void AddSweep() {
    CLI::App& sweep = *app_.add_subcommand("sweep", "Fail each call of a command in turn, and see how it copes");
    AddScenarios(sweep, sweep_.scenarios);
    AddBatch(sweep, sweep_.batch, "For each run; by default, derived from the clean run's time",
             "For the reports and the scenarios that replay bad points; by default, fakenpu-sweep");
    AddWords(sweep, "--call", "GLOB", sweep_.calls, "Only these functions; may be repeated");
    AddWords(sweep, "--source", "PATH", sweep_.sources,
             "Only calls with this file, folder or glob on their stack; may be repeated");
    sweep.add_flag("--every-call", sweep_.every_call, "Not only the first, second and last call at each site");
    sweep.add_flag("--every-leak", sweep_.every_leak, "Count leaks even where the program gives up at once");
    AddWords(sweep, "--fail-on", "OUTCOME,...", sweep_.fail_on, "Also fail on unreached, aborted or ignored")
        ->delimiter(',');
    AddWords(sweep, "--allow", "OUTCOME,...", sweep_.allow, "Do not fail on crash, hang, misuse or leak")
        ->delimiter(',');
    AddBaseline(sweep, sweep_.baseline, sweep_.update);
    sweep.footer(kSweepFooter);
    sweep.callback([this] { status_ = Sweep(sweep_); });
  }

  void AddSuite() {
    CLI::App& suite = *app_.add_subcommand("suite", "Run a command once under each of some scenarios");
    suite.add_option("SCENARIO_OR_DIR", suite_.scenarios, "A scenario, or a folder of them")->required()->type_name("");
    AddBatch(suite, suite_.batch, "For each run", "For report.json, junit.xml and index.html");
    suite.footer("The command follows \"--\". Exits with 123 if any run fails.");
    suite.callback([this] { status_ = Suite(suite_); });
  }

  void AddMerge() {
    CLI::App& merge = *app_.add_subcommand("merge", "Join the reports of all shards of a sweep or a suite");
    merge.add_option("DIR", merge_.folders, "Each shard's --out folder")->required()->type_name("");
    merge.add_option("--out", merge_.out, "For the joined reports")->required()->type_name("DIR");
    AddBaseline(merge, merge_.baseline, merge_.update);
    merge.footer("Exits as the whole sweep or suite would have.");
    merge.callback([this] { status_ = Merge(merge_); });
  }

  void AddCheck() {
    CLI::App& check = *app_.add_subcommand("check", "Check scenarios, each by itself, without running anything");
    check.add_option("SCENARIO", scenarios_, kScenarioHelp)->required()->type_name("");
    check.footer("Exits with 125 if any is bad.");
    check.callback([this] { status_ = CheckScenarios(scenarios_); });
  }

  void AddTrace() {
    CLI::App& trace = *app_.add_subcommand("trace", "Print the calls in a file that \"run --trace\" wrote");
    trace.add_option("FILE", trace_.file, "The trace, or - for stdin")->required()->type_name("");
    AddWords(trace, "--call", "GLOB", trace_.calls, "Only these functions; may be repeated");
    trace.add_option("--pid", trace_.pid, "Only this process");
    trace.add_option("--tid", trace_.tid, "Only this thread");
    trace.add_flag("--failed", trace_.failed, "Only calls that returned a failure, or never returned");
    trace.add_flag("--injected", trace_.injected, "Only calls that a rule decided");
    CLI::Option* json = trace.add_flag("--json", trace_.json, "Print a trace file again, for other tools");
    trace.add_flag("--perfetto", trace_.perfetto, "Print a timeline of threads and streams, for Perfetto")
        ->excludes(json);
    trace.footer("A call is printed if it passes every filter given.");
    trace.callback([this] { status_ = ShowTrace(trace_); });
  }

  void AddList() {
    CLI::App& list = *app_.add_subcommand("list", "List functions, codes or shipped scenarios");
    list.require_subcommand(1);
    CLI::App& functions = *list.add_subcommand("functions", "With their parameters, and whether they are modelled");
    functions.add_option("GLOB", glob_, "Only those with such a name")->type_name("");
    functions.add_flag("--markdown", markdown_, "Print a page with a table for each header");
    functions.callback([this] { status_ = ListFunctions(glob_, markdown_); });
    CLI::App& codes = *list.add_subcommand("codes", "The status codes that a rule can return by name");
    codes.add_option("GLOB", glob_, "Only those with such a name or number")->type_name("");
    codes.callback([this] { status_ = ListCodes(glob_); });
    list.add_subcommand("scenarios", "The shipped machines and faults")->callback([this] {
      status_ = ListScenarios();
    });
  }

  void AddEnv() {
    CLI::App& env = *app_.add_subcommand("env", "Print shell lines that point a build at this toolkit");
    AddScenarios(env, scenarios_);
    env.footer("Use it as: eval \"$(fakenpu env)\"\nA scenario only chooses SOC_VERSION. Nothing is preloaded.");
    env.callback([this] { status_ = PrintEnvironment(scenarios_); });
  }

  CLI::App app_{"Runs Ascend (CANN) host code with no NPU, injects faults and reports misuse.", "fakenpu"};
  int status_ = kBadUsage;
  RunOptions run_;
  SweepOptions sweep_;
  SuiteOptions suite_;
  MergeOptions merge_;
  TraceOptions trace_;
  std::vector<std::string> scenarios_;
  std::string glob_ = "*";
  bool markdown_ = false;
};

// A file of ours must not get the number of a closed stream. The command still finds it closed.
void ReserveClosedStreams() {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/", O_PATH | O_CLOEXEC);
  }
}

// A write past "ulimit -f" must fail like any other. Unlike SIG_IGN, a handler is not passed on to the command.
void SurviveFileSizeLimit() {
  if (std::signal(SIGXFSZ, [](int /*signal*/) {}) == SIG_IGN) std::signal(SIGXFSZ, SIG_IGN);
}

int Main(std::string_view program, const std::vector<std::string>& words) {
  ReserveClosedStreams();
  SurviveFileSizeLimit();
  const bool is_smi = program.substr(program.rfind('/') + 1) == "npu-smi";
  const int status = is_smi ? NpuSmi(words) : CommandLine(words.empty() ? "" : words[0]).Execute(words);
  CheckSystem(std::fflush(stdout) != 0 || std::ferror(stdout) != 0 ? -1 : 0, "cannot write to stdout");
  return status;
}

}  // namespace

void Say(const std::string& message) { WriteAll(STDERR_FILENO, "fakenpu: " + message + "\n"); }

}  // namespace fakenpu::cli

int main(int argc, char** argv) try {
  return fakenpu::cli::Main(argv[0], {argv + 1, argv + argc});
} catch (const fakenpu::harness::StartError& error) {
  fakenpu::cli::Say(error.what());
  return error.status();
} catch (const std::bad_alloc&) {
  fakenpu::cli::Say("out of memory");
  return fakenpu::kBadUsage;
} catch (const std::system_error& error) {
  const bool too_large = error.code() == std::errc::file_too_large;
  fakenpu::cli::Say(error.what() + std::string(too_large ? "; see \"ulimit -f\", which counts shared memory too" : ""));
  return fakenpu::kBadUsage;
} catch (const std::exception& error) {
  fakenpu::cli::Say(error.what());
  return fakenpu::kBadUsage;
}
