#include "scenarios/shapes.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <csignal>

#include "scenarios/text.h"

namespace fakenpu::scenario::shape {
namespace {

struct SignalName {
  std::string_view name;
  int number;
};

constexpr std::array<SignalName, 18> kSignals{{
    {"SIGHUP", SIGHUP},
    {"SIGINT", SIGINT},
    {"SIGQUIT", SIGQUIT},
    {"SIGILL", SIGILL},
    {"SIGTRAP", SIGTRAP},
    {"SIGABRT", SIGABRT},
    {"SIGBUS", SIGBUS},
    {"SIGFPE", SIGFPE},
    {"SIGKILL", SIGKILL},
    {"SIGUSR1", SIGUSR1},
    {"SIGSEGV", SIGSEGV},
    {"SIGUSR2", SIGUSR2},
    {"SIGPIPE", SIGPIPE},
    {"SIGALRM", SIGALRM},
    {"SIGTERM", SIGTERM},
    {"SIGSTOP", SIGSTOP},
    {"SIGXCPU", SIGXCPU},
    {"SIGSYS", SIGSYS},
}};

// The full names, then the same without "SIG", as kill(1) takes them.
std::vector<std::string_view> SignalNames() {
  std::vector<std::string_view> names;
  names.reserve(2 * kSignals.size());
  for (const SignalName& signal : kSignals) names.push_back(signal.name);
  for (const SignalName& signal : kSignals) names.push_back(signal.name.substr(3));
  return names;
}

constexpr Word kSignalName{"signal", SignalNames};
constexpr Whole kSignalNumber{1, 64, R"(a signal's name, such as "SIGKILL", or its number, from 1 to 64)"};
constexpr Duration kLongestTime = std::chrono::hours(24);

// Says only how the text starts: its range is the parser's to check.
constexpr std::string_view kNumberAsText = R"("pattern": "^[ \\t]*[-+]?[0-9.]")";

std::optional<Integer> IntegerIn(const Field& field) {
  if (const auto* integer = field.As<Integer>()) return *integer;
  if (const auto* text = field.As<std::string>()) return ParseInteger(*text);
  // 1e6 and 2.0 are whole, as far as a double is exact.
  const auto* real = field.As<double>();
  if (real != nullptr && std::abs(*real) <= 0x1p53 && *real == std::floor(*real)) return static_cast<int64_t>(*real);
  return std::nullopt;
}

}  // namespace

std::string AnyOf(const std::string& first, const std::string& second) {
  return fmt::format(R"("anyOf": [{{{}}}, {{{}}}])", first, second);
}

std::optional<long double> NumberIn(const decltype(Value::data)& data) {
  if (const auto* integer = std::get_if<Integer>(&data)) return static_cast<long double>(*integer);
  if (const auto* real = std::get_if<double>(&data)) return *real;
  const auto* text = std::get_if<std::string>(&data);
  if (text == nullptr) return std::nullopt;
  if (const std::optional<Integer> integer = ParseInteger(*text)) return static_cast<long double>(*integer);
  double real = 0;
  const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), real);
  if (error != std::errc{} || end != text->data() + text->size() || !std::isfinite(real)) return std::nullopt;
  return real;
}

void Flag::Read(const Field& field, bool& flag) {
  if (field.As<bool>() == nullptr) field.Expected("true or false, with no quotes");
  flag = *field.As<bool>();
}

std::string Flag::Schema() { return R"("type": "boolean")"; }

void Text::Read(const Field& field, std::string& text) {
  if (field.As<std::string>() == nullptr) field.Expected("text, in quotes");
  text = *field.As<std::string>();
}

std::string Text::Schema() { return R"("type": "string")"; }

void Identifier::Read(const Field& field, std::string& text) {
  Text::Read(field, text);
  if (text.empty()) field.Fail("the text cannot be empty");
}

void Identifier::Read(const Field& field, Name& name) {
  Read(field, name.text);
  name.place = field.place();
}

std::string Identifier::Schema() { return R"("type": "string", "minLength": 1)"; }

void TextOrDigits::Read(const Field& field, std::string& text) {
  if (const auto* integer = field.As<Integer>()) {
    text = fmt::format("{}", *integer);
  } else {
    Text::Read(field, text);
  }
}

std::string TextOrDigits::Schema() { return R"("type": ["string", "integer"])"; }

void Scalar::Read(const Field& field, Value& value) {
  if (field.is_list() || field.is_object()) field.Expected("a number, a name, text, true, false or null");
  value = {field.place(), field.node().scalar};
}

std::string Scalar::Schema() { return R"("type": ["number", "string", "boolean", "null"])"; }

void NumberOrName::Read(const Field& field, Value& value) {
  const auto* text = field.As<std::string>();
  const bool is_number = field.As<Integer>() != nullptr || field.As<double>() != nullptr;
  if (!is_number && (text == nullptr || text->empty())) field.Expected("a number or a constant's name");
  Scalar::Read(field, value);
}

std::string NumberOrName::Schema() { return R"("type": ["number", "string"], "minLength": 1)"; }

uint64_t Whole::Get(const Field& field) const {
  const std::optional<Integer> number = IntegerIn(field);
  if (number && *number >= min && *number <= max) return static_cast<uint64_t>(*number);
  if (!wanted.empty()) field.Expected(wanted);
  if (max == Whole{}.max) field.Expected(fmt::format("a whole number of at least {}", min));
  field.Expected(fmt::format("a whole number from {} to {}", min, max));
}

std::string Whole::Schema() const {
  return fmt::format(R"("type": ["integer", "string"], "minimum": {}, "maximum": {}, {})", min, max, kNumberAsText);
}

void Real::Read(const Field& field, double& number) const {
  const std::optional<long double> given = NumberIn(field.node().scalar);
  if (!given || *given < min || *given > max) field.Expected(fmt::format("a number from {} to {}", min, max));
  number = static_cast<double>(*given);
}

std::string Real::Schema() const {
  return fmt::format(R"("type": ["number", "string"], "minimum": {}, "maximum": {}, {})", min, max, kNumberAsText);
}

void Time::Read(const Field& field, Duration& duration) {
  const auto* text = field.As<std::string>();
  const std::optional<Duration> given = text != nullptr ? ParseDuration(*text) : std::nullopt;
  if (!given || *given > kLongestTime) {
    field.Expected(R"(a duration of up to a day with its unit (ns, us, ms, s or min), such as "50ms")");
  }
  duration = *given;
}

std::string Time::Schema() { return R"("type": "string", "pattern": "^[ \\t]*[0-9].*([sS]|[mM][iI][nN])[ \\t]*$")"; }

void Signal::Read(const Field& field, int& signal) {
  if (field.As<std::string>() != nullptr && !IntegerIn(field)) {
    signal = kSignals[kSignalName.IndexOf(field) % kSignals.size()].number;
  } else {
    kSignalNumber.Read(field, signal);
  }
}

std::string Signal::Schema() { return AnyOf(kSignalName.Schema(), kSignalNumber.Schema()); }

size_t Word::IndexOf(const Field& field) const {
  const std::vector<std::string_view> valid = words();
  const auto* text = field.As<std::string>();
  if (text == nullptr) {
    std::string choices;
    for (const std::string_view word : valid) choices += (choices.empty() ? "one of " : ", ") + Quote(word);
    field.Expected(choices);
  }
  const auto found = std::find(valid.begin(), valid.end(), *text);
  if (found == valid.end()) field.Fail(UnknownName(what, *text, valid));
  return found - valid.begin();
}

std::string Word::Schema() const {
  std::string choices;
  for (const std::string_view word : words()) choices += (choices.empty() ? "" : ", ") + Quote(word);
  return fmt::format(R"("enum": [{}])", choices);
}

void RefuseUnknownKeys(const Field& object, const std::vector<std::string_view>& valid) {
  for (const Node& child : object.node().children) {
    if (std::find(valid.begin(), valid.end(), child.key) == valid.end()) {
      object.FailAt(child.key, UnknownName("key", child.key, valid));
    }
  }
}

}  // namespace fakenpu::scenario::shape
