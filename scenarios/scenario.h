// A scenario as a plain struct. Its shape and ranges have been checked; names of functions, parameters, constants and
// chips have not, since this layer knows no API. They keep their place, for the layer that does.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "scenarios/finding_kind.h"

namespace fakenpu::scenario {

// Holds any value of a 64-bit parameter, signed or not.
using Integer = __int128;
using Duration = std::chrono::nanoseconds;

struct Place {
  std::string file;
  int line = 0;
  std::string path;  // Such as "rules[0].when.size".
};

// A bad scenario. what() is "FILE:LINE: PATH: PROBLEM".
class Error : public std::runtime_error {
 public:
  Error(const Place& place, const std::string& problem);
};

struct Name {
  Place place;
  std::string text;
};

// Text stays text, since only the parameter's type tells a number or a constant's name from a glob.
struct Value {
  Place place;
  std::variant<std::nullptr_t, bool, Integer, double, std::string> data;
};

// `equals`, or at least one bound.
struct Condition {
  Name parameter;  // "size" or "info.chipId".
  std::optional<Value> equals;
  std::optional<Value> min;
  std::optional<Value> max;
};

struct ProcessFilter {
  std::map<std::string, std::string> env;  // Variable to glob.
  std::optional<std::string> args;         // A glob over the command line, joined by spaces.
  std::optional<uint32_t> child;
};

// A call stack: by `id` if there is no `build` or the program is that build; else as the `index`th distinct one, by
// first use, whose innermost functions are `stack`.
struct Site {
  std::optional<uint64_t> id;
  std::optional<uint64_t> build;
  std::vector<std::string> stack;
  uint64_t index = 1;
};

// Which calls a rule or an expectation is about.
struct Selector {
  std::vector<Name> calls;  // Names or globs.
  std::vector<Condition> when;
  std::optional<uint32_t> device;
  std::optional<ProcessFilter> process;
  std::optional<std::string> caller;  // A glob.
  std::optional<Site> site;
  std::vector<Name> after;  // Names or globs; a call of any of them will do.
};

// Which of the matching calls a rule fires on. All that are given must hold.
struct Cadence {
  std::vector<uint64_t> nth;  // Sorted.
  uint64_t from = 1;
  std::optional<uint64_t> every;  // Calls from, from + every, ...; without "from", every, 2 * every, ...
  std::optional<uint64_t> limit;  // The most firings.
  std::optional<double> probability;
};

struct Assignment {
  Name parameter;  // "devPid" or "info.chipId".
  Value value;
};

struct Corruption {
  uint64_t offset = 0;
  uint8_t mask = 0xff;
};

// Exactly one member is set.
struct TaskFault {
  std::optional<Value> code;
  bool hang = false;
  std::optional<Duration> delay;
  int signal = 0;
};

enum class Cure : uint8_t { kReset, kForceReset, kNever };

struct Rule {
  Place place;
  Selector selector;
  Cadence cadence;
  std::vector<Value> results;  // One for "return"; several for "sequence", whose length also caps `cadence.limit`.
  std::optional<bool> model;
  std::vector<Assignment> set;
  std::optional<Duration> delay;
  std::optional<Corruption> corrupt;
  std::optional<TaskFault> task;
  std::optional<Cure> sticky;
  int signal = 0;
  bool optional = false;
  bool from_returns = false;  // An entry of "returns".
};

struct CallExpectation {
  Place place;
  Selector selector;
  uint64_t min = 1;
  std::optional<uint64_t> max;
};

struct ExitExpectation {
  enum class Kind : uint8_t { kStatus, kNonzero, kAny };
  Kind kind = Kind::kStatus;
  int status = 0;  // 128 + signal stands for death by that signal too.
};

struct Expectations {
  ExitExpectation exit;
  std::vector<CallExpectation> calls;
  std::vector<std::vector<Name>> orders;  // One for each file that has "order".
  std::vector<FindingKind> findings;
};

struct Suppression {
  std::optional<FindingKind> kind;
  std::optional<std::string> function;  // A glob over the API function and the functions on the finding's stack.
};

enum class Schedule : uint8_t { kLate, kEager, kRandom };
inline std::vector<std::string_view> ScheduleNames() { return {"late", "eager", "random"}; }

// What is unset follows from the chip.
struct Machine {
  Name soc{{}, "Ascend910B3"};
  uint32_t devices = 8;
  std::optional<uint64_t> memory;
  std::optional<uint32_t> stream_limit;
  std::optional<uint32_t> event_limit;
  std::optional<uint32_t> notify_limit;
  std::string cann_version = "9.1.0";
  std::vector<uint32_t> physical_ids;     // By logic id; empty if they are the same.
  std::vector<uint32_t> visible_devices;  // Logic ids by user id, unless ASCEND_RT_VISIBLE_DEVICES is set.
  Schedule schedule = Schedule::kLate;
  double time_scale = 1;
  bool host_access = false;
  std::optional<uint32_t> default_device;
  bool any_device_id = false;
  bool dump_rings = false;
};

// A library or a symbol that the loader must not find.
struct Absence {
  Name name;              // For a symbol, a function's name or a glob.
  bool optional = false;  // Nothing need look for it.
};

struct Missing {
  std::vector<Absence> libraries;
  std::vector<Absence> symbols;
};

// One file's text. A scenario travels to other processes as its sources.
struct Source {
  std::string name;
  std::string text;
};

struct Scenario {
  std::vector<Source> sources;  // Earliest first, with what they extend already before them.
  std::string description;
  Machine machine;
  std::vector<Rule>
      rules;  // By precedence: a later file before an earlier one, and in a file "rules" before "returns".
  Missing missing;
  Severities checks = DefaultSeverities();
  std::vector<Suppression> suppress;
  Expectations expect;
  uint64_t seed = 0;
};

}  // namespace fakenpu::scenario
