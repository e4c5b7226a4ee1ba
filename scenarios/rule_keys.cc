#include "scenarios/rule_keys.h"

#include <strings.h>

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "scenarios/limits.h"
#include "scenarios/shapes.h"
#include "scenarios/text.h"

namespace fakenpu::scenario::shape {
namespace {

constexpr OneOrList<Identifier> kFunctions{};
constexpr Whole kOrdinal{1};
constexpr std::string_view kRequiresCall = R"(, "required": ["call"])";

void RequireAnyKey(const Field& field, std::string_view keys) {
  if (field.node().children.empty()) field.Expected(keys);
}

bool IsZero(const Value& value) { return NumberIn(value.data) == 0; }

struct BoundKeys {
  using Target = Condition;

  template <typename Key>
  static void Declare(Key key, Condition& condition) {
    key("min", "The least value that matches.", NumberOrName{}, condition.min);
    key("max", "The greatest value that matches.", NumberOrName{}, condition.max);
  }

  static void Check(const Field& field, const Condition& condition) {
    RequireAnyKey(field, R"("min", "max" or both)");
    if (!condition.min || !condition.max) return;
    const auto min = NumberIn(condition.min->data);
    const auto max = NumberIn(condition.max->data);
    if (min && max && *min > *max) field.Fail(R"("min" is greater than "max", so nothing can match)");
  }
};

struct ValueOrBounds {
  static void Read(const Field& field, Condition& condition) {
    if (field.is_list()) field.Expected(R"(a value, or {"min", "max"})");
    if (field.is_object()) {
      Object<BoundKeys>::Read(field, condition);
    } else {
      Scalar::Read(field, condition.equals.emplace());
    }
  }
  static std::string Schema() { return AnyOf(Scalar::Schema(), Object<BoundKeys>::Schema()); }
};

struct Conditions : Map<ValueOrBounds> {
  void Read(const Field& field, std::vector<Condition>& conditions) const {
    for (auto& [parameter, condition] : Members<Condition>(field)) {
      condition.parameter = std::move(parameter);
      conditions.push_back(std::move(condition));
    }
  }
};

struct Assignments : Map<Scalar> {
  void Read(const Field& field, std::vector<Assignment>& assignments) const {
    for (auto& [parameter, value] : Members<Value>(field)) {
      assignments.push_back({std::move(parameter), std::move(value)});
    }
  }
};

struct Environment : Map<TextOrDigits> {
  void Read(const Field& field, std::map<std::string, std::string>& environment) const {
    for (auto& [variable, glob] : Members<std::string>(field)) environment[variable.text] = std::move(glob);
  }
};

struct ProcessKeys {
  using Target = ProcessFilter;

  template <typename Key>
  static void Declare(Key key, ProcessFilter& process) {
    key("env", "Environment variable to a glob, as it is at the call.", Environment{}, process.env);
    key("args", "A glob over the command line, joined by spaces.", Identifier{}, process.args);
    key("child", "The process is this fork() of its parent, counted from 1.",
        Whole{1, std::numeric_limits<uint32_t>::max()}, process.child);
  }

  static void Check(const Field& field, const ProcessFilter& process) {
    if (process.env.empty() && !process.args && !process.child) {
      field.Fail(R"(this selects every process; give a variable in "env", "args" or "child")");
    }
  }
};

struct SiteKeys {
  using Target = Site;

  template <typename Key>
  static void Declare(Key key, Site& site) {
    key("stack", "The names of the innermost functions, the caller first.", List<Identifier>{}, site.stack);
    key("index", "Which of the distinct stacks with those names, by first use; 1 if not given.", kOrdinal, site.index);
    key("id", "One exact stack of one build.", Whole{}, site.id);
    key("build", "The build that has that id; any other goes by the names.", Whole{}, site.build);
  }

  static void Check(const Field& field, const Site& site) {
    RequireAnyKey(field, R"("stack" or "id")");
    if (site.id && !site.build && field.node().children.size() > 1) field.Fail(R"("id" stands alone, or with "build")");
    if (site.build && !site.id) field.Fail(R"("build" needs "id")");
  }
};

template <typename Key>
void DeclareSelector(Key key, Selector& selector) {
  key("call", "A function's name, a glob, or a list of them.", kFunctions, selector.calls);
  key("when", "Parameter (or parameter.field) to a value, a constant's name, a glob for text, or {min, max}.",
      Conditions{}, selector.when);
  key("device", "Only on the device with this physical id.", Whole{0, kMaxDevices - 1}, selector.device);
  key("process", "Only in these processes.", Object<ProcessKeys>{}, selector.process);
  key("caller", "Only beneath a function whose name matches this glob.", Identifier{}, selector.caller);
  key("site", "Only at this call stack, as a sweep writes it.", Object<SiteKeys>{}, selector.site);
  key("after", "Only once this process has called this function, or any of these.", kFunctions, selector.after);
}

void CheckSelector(const Field& field, const Selector& selector) {
  if (selector.calls.empty()) field.Fail(R"("call" is missing: it names the function, such as "aclrtMalloc")");
}

struct CorruptionKeys {
  using Target = Corruption;

  template <typename Key>
  static void Declare(Key key, Corruption& corruption) {
    key("offset", "Which byte of the data; 0 if not given.", Whole{}, corruption.offset);
    key("xor", "The bits to flip in it; 255 if not given.", Whole{1, 0xff}, corruption.mask);
  }

  static void Check(const Field& /*field*/, const Corruption& /*corruption*/) {}
};

struct TaskKeys {
  using Target = TaskFault;

  template <typename Key>
  static void Declare(Key key, TaskFault& task) {
    key("delay", "The task takes this long, times the machine's time_scale.", Time{}, task.delay);
    key("signal", "The process gets this signal when the task runs.", Signal{}, task.signal);
  }

  static void Check(const Field& field, const TaskFault& /*task*/) {
    if (field.node().children.size() != 1) field.Fail(R"(give exactly one of "delay" and "signal")");
  }
};

struct Task {
  static void Read(const Field& field, TaskFault& task) {
    const auto* text = field.As<std::string>();
    if (field.is_object()) {
      Object<TaskKeys>::Read(field, task);
    } else if (text != nullptr && *text == "hang") {
      task.hang = true;
    } else {
      // No code is so named, and the layer that knows the codes would suggest one of them.
      const bool is_like_hang = text != nullptr && text->size() <= 5 && strncasecmp(text->c_str(), "hang", 4) == 0;
      if (is_like_hang) field.Fail(UnknownName("task", *text, {"hang"}));
      const bool is_code = field.As<Integer>() != nullptr || (text != nullptr && !text->empty());
      if (is_code) Scalar::Read(field, task.code.emplace());
      if (!is_code || IsZero(*task.code)) field.Expected(R"(a failure's code, "hang", {"delay"} or {"signal"})");
    }
  }
  static std::string Schema() {
    return AnyOf(R"("type": ["integer", "string"], "examples": ["hang"])", Object<TaskKeys>::Schema());
  }
};

struct OneResult : Scalar {
  static void Read(const Field& field, std::vector<Value>& results) {
    if (field.is_list()) field.Fail(R"("return" takes one result; for one a call, use "sequence")");
    Scalar::Read(field, results.emplace_back());
  }
};

// For people only.
struct Remark : Text {
  static void Read(const Field& field, Rule& /*rule*/) {
    std::string unused;
    Text::Read(field, unused);
  }
};

// In the order of Cure.
std::vector<std::string_view> CureNames() { return {"reset", "force-reset", "never"}; }

void SettleCadence(const Field& field, Rule& rule) {
  Cadence& cadence = rule.cadence;
  if (cadence.every && field.Find("from") == nullptr) cadence.from = *cadence.every;
  if (field.Find("sequence") != nullptr) {
    cadence.limit = std::min<uint64_t>(cadence.limit.value_or(rule.results.size()), rule.results.size());
  }
  if (cadence.nth.empty()) return;
  std::sort(cadence.nth.begin(), cadence.nth.end());
  cadence.nth.erase(std::unique(cadence.nth.begin(), cadence.nth.end()), cadence.nth.end());
  const auto can_fire = [&](uint64_t nth) {
    return nth >= cadence.from && (nth - cadence.from) % cadence.every.value_or(1) == 0;
  };
  if (std::none_of(cadence.nth.begin(), cadence.nth.end(), can_fire)) {
    field.FailAt("nth", R"(the rule can never fire, since "from" or "every" leaves out this call)");
  }
}

void CheckEffects(const Field& field, const Rule& rule) {
  if (field.Find("return") != nullptr && field.Find("sequence") != nullptr) {
    field.FailAt("sequence", R"(give "return" or "sequence", not both)");
  }
  const bool can_fail =
      !std::all_of(rule.results.begin(), rule.results.end(), IsZero) || (rule.task && rule.task->code);
  if (rule.sticky && !can_fail) {
    field.FailAt("sticky", R"(there is no failure to stick; give its code in "return", "sequence" or "task")");
  }
  if (rule.results.empty() && rule.set.empty() && !rule.delay && !rule.corrupt && !rule.task && rule.signal == 0) {
    field.Fail(R"(the rule does nothing; give it "return", "sequence", "set", "delay", "corrupt", "task" or "signal")");
  }
  if (rule.model == false && (rule.corrupt || rule.task)) {
    field.FailAt("model", R"("corrupt" and "task" act on what the model does, so they cannot go with "model": false)");
  }
}

struct RuleKeys {
  using Target = Rule;

  template <typename Key>
  static void Declare(Key key, Rule& rule) {
    key("description", "What the rule is for.", Remark{}, rule);
    DeclareSelector(key, rule.selector);

    Cadence& cadence = rule.cadence;
    key("nth", "Only this matching call, or these, counted from 1.", OneOrList<Whole>{kOrdinal}, cadence.nth);
    key("from", "This matching call and those after it.", kOrdinal, cadence.from);
    key("every", "One matching call in this many, starting at \"from\" if it is given.", kOrdinal, cadence.every);
    key("limit", "Fire at most this many times.", kOrdinal, cadence.limit);
    key("probability", "Fire with this chance, drawn from the seed.", Real{0, 1}, cadence.probability);

    key("return", "The call's result: a number, a code's name, text or null.", OneResult{}, rule.results);
    key("sequence", "One result a call; afterwards the rule stands aside.", List<Scalar>{{}, Length::kNotEmpty},
        rule.results);
    key("model", "Whether the device model runs too. By default it does for a success and not for a failure.", Flag{},
        rule.model);
    key("set", "Output parameter (or parameter.field) to value.", Assignments{}, rule.set);
    key("delay", "The call blocks for this long, such as \"50ms\".", Time{}, rule.delay);
    key("corrupt", "Flips bits in the data that a copy delivers.", Object<CorruptionKeys>{}, rule.corrupt);
    key("task", "The call succeeds; its queued task fails with this code, or \"hang\"s, or takes {delay} or {signal}.",
        Task{}, rule.task);
    key("sticky", "The device stays broken with the rule's code until this.", Word{"cure", CureNames}, rule.sticky);
    key("signal", "The process gets this signal in the call.", Signal{}, rule.signal);
    key("optional", "The rule need not fire.", Flag{}, rule.optional);
  }

  static void Check(const Field& field, Rule& rule) {
    CheckSelector(field, rule.selector);
    CheckEffects(field, rule);
    SettleCadence(field, rule);
  }
};

struct TimesKeys {
  using Target = CallExpectation;

  template <typename Key>
  static void Declare(Key key, CallExpectation& expectation) {
    key("min", "At least this many calls; 0 if not given.", Whole{}, expectation.min);
    key("max", "At most this many calls.", Whole{}, expectation.max);
  }

  static void Check(const Field& field, const CallExpectation& expectation) {
    RequireAnyKey(field, R"("min", "max" or both)");
    if (expectation.max && expectation.min > *expectation.max) field.Fail(R"("min" is greater than "max")");
  }
};

struct Times {
  static void Read(const Field& field, CallExpectation& expectation) {
    if (field.is_object()) {
      expectation.min = 0;
      Object<TimesKeys>::Read(field, expectation);
    } else {
      expectation.min = Whole{0, Whole{}.max, R"(a number of calls, or {"min", "max"})"}.Get(field);
      expectation.max = expectation.min;
    }
  }
  static std::string Schema() { return AnyOf(Whole{}.Schema(), Object<TimesKeys>::Schema()); }
};

struct ExpectedCallKeys {
  using Target = CallExpectation;

  template <typename Key>
  static void Declare(Key key, CallExpectation& expectation) {
    DeclareSelector(key, expectation.selector);
    key("times", "How many such calls: a number or {min, max}. At least one if not given.", Times{}, expectation);
  }

  static void Check(const Field& field, const CallExpectation& expectation) {
    CheckSelector(field, expectation.selector);
  }
};

}  // namespace

void RuleObject::Read(const Field& field, Rule& rule) {
  rule.place = field.place();
  Object<RuleKeys>::Read(field, rule);
}

std::string RuleObject::Schema() { return Object<RuleKeys>::Schema().append(kRequiresCall); }

void ExpectedCall::Read(const Field& field, CallExpectation& expectation) {
  expectation.place = field.place();
  Object<ExpectedCallKeys>::Read(field, expectation);
}

std::string ExpectedCall::Schema() { return Object<ExpectedCallKeys>::Schema().append(kRequiresCall); }

}  // namespace fakenpu::scenario::shape
