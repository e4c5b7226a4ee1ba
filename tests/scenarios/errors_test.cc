// What bad scenarios are told.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <random>
#include <string_view>

#include "scenarios/limits.h"
#include "scenarios/shipped.h"
#include "tests/scenarios/helpers.h"

namespace fakenpu::scenario {
namespace {

using std::string_view_literals::operator""sv;

struct Case {
  std::string_view text;
  const char* message;
};

TEST(ErrorsTest, SyntaxErrorsNameTheirCause) {
  constexpr Case kCases[] = {
      {"", "s.json: is empty"},
      {"\ufeff \n// nothing\n", "s.json: is empty"},
      {"{\n\"returns\": {", "s.json:2: syntax error on line 2, column 12: the text ends too early"},
      {"{\"seed\": 1,\n}", "line 2, column 1: a trailing comma"},
      {R"({"extends": ["a", /* b */ ]})", "a trailing comma"},
      {R"({"seed": ]})", "unexpected ']'"},
      {"{\"seed\": 1\n\"rules\": []}", "line 2, column 7: a comma is missing"},
      {"{“seed”: 1}", "line 1, column 2: curly quotes"},
      {"{\"seed”: 1\n}", "curly quotes"},
      {"{\"内存\"：1}", "column 6: full-width"},
      {"{\u00a0}", "non-breaking"},
      {"{'seed': 1}", "single quotes"},
      {"{seed: 1}", "no quotes"},
      {"# comment\n{}", "starts with //"},
      {R"({"seed": 0x10})", "write it as text"},
      {R"({"seed": True})", "JSON spells it true"},
      {R"({"seed": NaN})", "NaN is not a number"},
      {R"({"seed": Infinity})", "no Infinity"},
      {"{\"description\": \"a\n}", "not closed"},
      {"{\"description\": \"\xc4\xda\xff\"}", "save the file as UTF-8"},
      {"{} {}", "there is more after"},
      {"{ /* ", "missing closing '*/'"},
      {R"({"seed": 1e999})", "too large"},
      {"\xff\xfe{\0}\0"sv, "UTF-16"},
      {"\0{\0}"sv, "UTF-16"},
      {"{}\0{"sv, "zero bytes"},
      {R"({"description": "a\u0000b"})", "cannot hold"},
  };
  for (const auto& [text, message] : kCases) EXPECT_TRUE(RefusesText(std::string(text), message)) << text;
}

TEST(ErrorsTest, BadKeysAndValuesAreRefusedWithTheirPlace) {
  constexpr Case kCases[] = {
      {"[]", "s.json:1: expected an object, in { }, not an empty list"},
      {"{\n\"rule\": []}", R"(s.json:2: rule: unknown key "rule"; did you mean "rules"?)"},
      {"{\"seed\": 1,\n\"seed\": 1}", R"(s.json:2: seed: repeated key "seed"; it is also on line 1)"},
      {R"({"rules": [{}, {"when": {"a": 1, "b": 1, "\u0061": 2}}]})", "rules[1].when.a: repeated key"},
      {R"({"missing": {"symbol": ["rtMalloc"]}})", R"(did you mean "symbols"?)"},
      {R"({"seed": -1})", "seed: expected a whole number of at least 0, not -1"},
      {R"({"seed": 1.5})", "not 1.5"},
      {R"({"seed": 18446744073709551616})", "seed: expected a whole number"},
      {R"({"description": 1})", "expected text"},
      {R"({"extends": [1]})", "extends[0]: expected text"},
      {R"({"rules": {}})", "rules: expected a list"},
      {R"({"rules": [{"return": 1}]})", R"(rules[0]: "call" is missing)"},
      {R"({"rules": [{"cal": "f", "return": 1}]})", R"(did you mean "call"?)"},
      {R"({"rules": [{"call": [], "return": 1}]})", "call: expected at least one item"},
      {R"({"rules": [{"call": "", "return": 1}]})", "call: the text cannot be empty"},
      {R"({"returns": {"f": [1]}})", "returns.f: expected a number"},
      {R"({"returns": {"": 1}})", R"(returns."": a name cannot be empty)"},
      {R"({"machine": {"devices": 65}})", "machine.devices: expected a whole number from 0 to 64, not 65"},
      {R"({"machine": {"devices": null}})", "not null"},
      {R"({"machine": {"memory": 0}})", "machine.memory: expected a size"},
      {R"({"machine": {"memory": "64G"}})", R"(such as "64GiB")"},
      {R"({"machine": {"limits": {"stream": 1}}})", R"(machine.limits.stream: unknown key "stream"; did you mean)"},
      {R"({"machine": {"schedule": "eagre"}})", R"(unknown schedule "eagre"; did you mean "eager"?)"},
      {R"({"machine": {"time_scale": 0}})", "time_scale: expected a number from"},
      {R"({"machine": {"time_scale": "nan"}})", "time_scale: expected a number from"},
      {R"({"machine": {"host_access": "true"}})", "expected true or false"},
      {R"({"machine": {"physical_ids": [1, 2]}})", "machine.physical_ids: there are 2 ids for 8 devices"},
      {R"({"machine": {"devices": 2, "physical_ids": [1, 1]}})", "the same id"},
      {R"({"machine": {"devices": 1, "physical_ids": [64]}})", "physical_ids[0]: expected a whole number from 0 to 63"},
      {R"({"machine": {"visible_devices": [1, 0]}})", "must ascend"},
      {R"({"machine": {"visible_devices": [8]}})", "machine.visible_devices: there is no device 8"},
      {R"({"machine": {"visible_devices": []}})", "at least one item"},
      {R"({"checks": {"leaks": "off"}})", R"(did you mean "leak"?)"},
      {R"({"checks": {"leak": "warn"}})", R"(did you mean "warning"?)"},
      {R"({"checks": {"leak": false}})", R"(expected one of "off", "warning", "error", not false)"},
      {R"({"suppress": [{}]})", R"(suppress[0]: expected "kind", "function" or both)"},
      {R"({"expect": {"exit": 256}})", "expect.exit: expected a status"},
      {R"({"expect": {"exit": "non-zero"}})", R"(did you mean "nonzero"?)"},
      {R"({"expect": {"findings": ["use_after_free"]}})", R"(did you mean "use-after-free"?)"},
      {R"({"expect": {"calls": [{"times": 1}]}})", R"("call" is missing)"},
      {R"({"expect": {"calls": [{"call": "f", "nth": 1}]}})", R"(unknown key "nth")"},
      {R"({"expect": {"calls": [{"call": "f", "times": {}}]}})", R"(expected "min", "max" or both)"},
      {R"({"expect": {"calls": [{"call": "f", "times": {"min": 2, "max": 1}}]}})", "is greater than"},
  };
  for (const auto& [text, message] : kCases) EXPECT_TRUE(RefusesText(std::string(text), message)) << text;
}

TEST(ErrorsTest, BadRulesAreRefused) {
  constexpr Case kCases[] = {
      {R"("nth": 1)", "rules[0]: the rule does nothing"},
      {R"("set": {}, "model": false, "optional": true)", "the rule does nothing"},
      {R"("retrun": 1)", R"(did you mean "return"?)"},
      {R"("return": 1, "site": {"id": 1, "index": 2})", R"(rules[0].site: "id" stands alone)"},
      {R"("return": 1, "sequence": [1])", "not both"},
      {R"("return": [1, 2])", R"(use "sequence")"},
      {R"("sequence": [])", "at least one item"},
      {R"("return": 1, "nth": 0)", "nth: expected a whole number of at least 1, not 0"},
      {R"("return": 1, "nth": [1, 0])", "nth[1]: expected"},
      {R"("return": 1, "every": 0)", "every: expected"},
      {R"("return": 1, "limit": 0)", "limit: expected"},
      {R"("return": 1, "nth": 2, "from": 3)", "nth: the rule can never fire"},
      {R"("return": 1, "nth": [1, 3], "every": 2)", "can never fire"},
      {R"("task": "HANG")", R"(unknown task "HANG"; did you mean "hang"?)"},
      {"\"return\": 1, \"sticky\": \"\uff4e\uff45\uff56\uff45\uff52\"", "not all ASCII: look for full-width letters"},
      {R"("return": 1, "probability": 1.01)", "expected a number from 0 to 1, not 1.01"},
      {R"("return": 1, "probability": "30%")", "expected a number from 0 to 1"},
      {R"("return": 1, "probability": [])", "expected a number from 0 to 1"},
      {R"("return": 1, "device": 64)", "from 0 to 63"},
      {R"("return": 1, "when": {"size": {"min": "1MiB", "max": 4096}})", R"(when.size: "min" is greater than "max")"},
      {R"("return": 1, "when": {"size": {}})", R"(expected "min", "max" or both)"},
      {R"("return": 1, "when": {"size": {"min": null}})", "size.min: expected a number"},
      {R"("return": 1, "when": {"size": [1]})", "expected a value"},
      {R"("return": 1, "process": {"env": {}})", "selects every process"},
      {R"("return": 1, "process": {"child": 0})", "process.child: expected"},
      {R"("delay": 50)", "with its unit"},
      {R"("delay": "50")", "with its unit"},
      {R"("delay": "1441min")", "up to a day"},
      {R"("corrupt": {"xor": 0})", "corrupt.xor: expected a whole number from 1 to 255"},
      {R"("corrupt": {"xor": 256})", "from 1 to 255"},
      {R"("corrupt": {}, "model": false)", R"(cannot go with "model": false)"},
      {R"("signal": "sigkill")", R"(did you mean "SIGKILL"?)"},
      {R"("signal": 0)", "from 1 to 64"},
      {R"("task": "0x0")", "task: expected a failure's code"},
      {R"("task": true)", "task: expected a failure's code"},
      {R"("task": {})", "exactly one"},
      {R"("task": {"delay": "1s", "signal": 9})", "exactly one"},
      {R"("sticky": "never")", "sticky: there is no failure to stick"},
      {R"("sticky": "never", "return": 0)", "no failure to stick"},
      {R"("sticky": "never", "task": "hang")", "no failure to stick"},
      {R"("sticky": true, "return": 1)", R"(expected one of "reset")"},
  };
  for (const auto& [keys, message] : kCases) EXPECT_TRUE(RefusesText(WithRule(std::string(keys)), message)) << keys;
}

TEST(ErrorsTest, RefusesPastTheLimits) {
  EXPECT_TRUE(RefusesText(std::string(1 << 20, '['), "nested more than 32 deep"));
  EXPECT_TRUE(RefusesText(std::string(kMaxBytes + 1, ' '), "16 MiB in all"));
  EXPECT_TRUE(RefusesArgument("/dev/zero", "/dev/zero: is too large"));
  std::string values = "[";
  for (size_t value = 0; value < kMaxValues; ++value) values += "0,";
  EXPECT_TRUE(RefusesText(values, "more than 1000000 values"));
}

// Deletes, repeats or replaces a short stretch.
std::string Mutate(std::string text, std::mt19937& random) {
  constexpr std::array kPieces{"\"",
                               ",",
                               ":",
                               "{",
                               "}",
                               "[",
                               "]",
                               "-",
                               "0",
                               "9999999999",
                               ".5",
                               "null",
                               "\n",
                               "//",
                               "/*",
                               "\\",
                               "\xff",
                               "“",
                               R"("nth": 2,)",
                               R"("every": 2,)",
                               R"("devices": 3,)",
                               ""};
  const size_t start = random() % text.size();
  const size_t length = random() % 4;
  if (random() % 4 == 0) return text.insert(start, text.substr(start, length * 8));
  return text.replace(start, length, kPieces[random() % kPieces.size()]);
}

TEST(ErrorsTest, AMutatedScenarioIsValidOrGetsAOneLineErrorWithinTheFile) {
  std::mt19937 random(1);
  const std::vector<Shipped> shipped = ShippedScenarios();
  int accepted = 0;
  int refused = 0;
  for (int round = 0; round < 4000; ++round) {
    std::string text = Mutate(std::string(shipped[random() % shipped.size()].text), random);
    if (round % 2 == 0) text = Mutate(text, random);
    try {
      const Scenario scenario = FromText(text);
      ++accepted;
      ASSERT_LE(scenario.machine.devices, kMaxDevices) << text;
      for (const Rule& rule : scenario.rules) {
        ASSERT_FALSE(rule.selector.calls.empty()) << text;
        ASSERT_TRUE(!rule.results.empty() || rule.delay || rule.corrupt || rule.task) << text;
        ASSERT_TRUE(rule.cadence.from > 0 && rule.cadence.every != 0U && rule.cadence.limit != 0U) << text;
      }
    } catch (const Error& error) {
      ++refused;
      const std::string message = error.what();
      ASSERT_EQ(message.rfind("s.json:", 0), 0U) << message;
      ASSERT_EQ(message.find('\n'), std::string::npos) << message;
      const int64_t line = std::strtol(&message["s.json:"sv.size()], nullptr, 10);
      ASSERT_LE(line, std::count(text.begin(), text.end(), '\n') + 1) << message;
    }
  }
  EXPECT_GT(accepted, 400);
  EXPECT_GT(refused, 400);
}

}  // namespace
}  // namespace fakenpu::scenario
