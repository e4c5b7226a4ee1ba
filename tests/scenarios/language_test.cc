// What good scenarios mean.
#include <gtest/gtest.h>

#include <csignal>
#include <limits>
#include <utility>

#include "scenarios/text.h"
#include "tests/scenarios/helpers.h"

namespace fakenpu::scenario {
namespace {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""min;
using std::chrono_literals::operator""ns;
using std::chrono_literals::operator""us;

Rule RuleWith(const std::string& keys) { return FromText(WithRule(keys)).rules.at(0); }

int64_t IntegerOf(const Value& value) { return static_cast<int64_t>(std::get<Integer>(value.data)); }

const std::string& TextOf(const Value& value) { return std::get<std::string>(value.data); }

TEST(TextTest, ParsesIntegers) {
  const std::pair<const char*, Integer> cases[] = {
      {"0", 0},
      {"-1", -1},
      {" +7 ", 7},
      {"010", 10},
      {"2.0", 2},
      {"0x32899", 207001},
      {"0X1b", 27},
      {"-0x10", -16},
      {"512B", 512},
      {"1.5GiB", 3LL << 29},
      {"4 kib", 4096},
      {"0.1KiB", 102},
      {"0x10KiB", 16384},
      {"24GB", 24'000'000'000},
      {"2TiB", 2LL << 40},
      {"18446744073709551615", std::numeric_limits<uint64_t>::max()},
      {"-9223372036854775808", std::numeric_limits<int64_t>::min()},
  };
  for (const auto& [text, value] : cases) EXPECT_TRUE(ParseInteger(text) == value) << text;
  for (const char* text : {"", " ", "-", "--1", "0x", "0x-1", "1.5", "1.5B", "1.", ".5KiB", "1,000", "64G", "KiB",
                           "1 2", "ACL_SUCCESS", "18446744073709551616", "-9223372036854775809", "16777216TiB"}) {
    EXPECT_FALSE(ParseInteger(text).has_value()) << text;
  }
}

TEST(TextTest, ParsesDurations) {
  const std::pair<const char*, Duration> cases[] = {{"7ns", 7ns},    {"3us", 3us},   {"50ms", 50ms}, {"1.5 s", 1500ms},
                                                    {"0.001S", 1ms}, {"2min", 2min}, {"0s", 0ns}};
  for (const auto& [text, value] : cases) EXPECT_TRUE(ParseDuration(text) == value) << text;
  for (const char* text : {"", "50", "-1s", "ms", "1m", "0.5ns", "18446744073709551615min"}) {
    EXPECT_FALSE(ParseDuration(text).has_value()) << text;
  }
}

TEST(TextTest, FormatsSizes) {
  const std::pair<uint64_t, const char*> cases[] = {
      {0, "0 B"},         {1023, "1023 B"},        {1 << 20, "1 MiB"},      {(1 << 20) + 1, "1.00 MiB"},
      {1280, "1.25 KiB"}, {3ULL << 29, "1.5 GiB"}, {1ULL << 50, "1024 TiB"}};
  for (const auto& [bytes, text] : cases) EXPECT_EQ(FormatSize(bytes), text);
}

TEST(TextTest, NamesTheNearest) {
  const std::vector<std::string_view> valid{"aclrtFree", "aclrtMalloc", "aclrtMallocHost"};
  EXPECT_EQ(UnknownName("function", "aclrtMaloc", valid),
            R"(unknown function "aclrtMaloc"; did you mean "aclrtMalloc"?)");
  EXPECT_EQ(UnknownName("function", "ACLRTFERE", valid), R"(unknown function "ACLRTFERE"; did you mean "aclrtFree"?)");
  EXPECT_EQ(UnknownName("key", "zzzzx", {"min", "max"}),
            R"(unknown key "zzzzx"; did you mean "max"? The choices are: min, max)");
  EXPECT_EQ(UnknownName("parameter", "a\n\x1b", {}), R"(unknown parameter "a\n\x1b")");
  EXPECT_LT(UnknownName("function", std::string(1 << 20, 'x'), valid).size(), 300U);
}

TEST(LanguageTest, ReadsTheMachine) {
  const Machine machine = FromText(R"({"machine": {
      "soc": "Ascend310P3", "devices": "0x3", "memory": "1.5GiB", "limits": {"streams": 4, "events": 0, "notifies": 6},
      "cann_version": "8.2.RC1", "physical_ids": [7, 2, 63], "visible_devices": [0, 2], "schedule": "random",
      "time_scale": "0.01", "host_access": true}})")
                              .machine;
  EXPECT_EQ(machine.soc.text, "Ascend310P3");
  EXPECT_EQ(machine.soc.place.path, "machine.soc");
  EXPECT_EQ(machine.devices, 3U);
  EXPECT_EQ(machine.memory, 3ULL << 29);
  EXPECT_EQ(machine.stream_limit, 4U);
  EXPECT_EQ(machine.event_limit, 0U);
  EXPECT_EQ(machine.notify_limit, 6U);
  EXPECT_EQ(machine.cann_version, "8.2.RC1");
  EXPECT_EQ(machine.physical_ids, (std::vector<uint32_t>{7, 2, 63}));
  EXPECT_EQ(machine.visible_devices, (std::vector<uint32_t>{0, 2}));
  EXPECT_EQ(machine.schedule, Schedule::kRandom);
  EXPECT_EQ(machine.time_scale, 0.01);
  EXPECT_TRUE(machine.host_access);
  EXPECT_EQ(FromText(R"({"machine": {"schedule": "eager"}})").machine.schedule, Schedule::kEager);
  EXPECT_EQ(FromText(R"({"machine": {"schedule": "late"}})").machine.schedule, Schedule::kLate);
  EXPECT_EQ(FromText(R"({"machine": {"devices": 0}})").machine.devices, 0U);
  EXPECT_EQ(FromText(R"({"machine": {"memory": 1e6}})").machine.memory, 1'000'000U);
}

TEST(LanguageTest, ReadsSelectors) {
  const Selector selector = RuleWith(R"("when": {"size": {"min": "1MiB", "max": 2097152}, "info.chipId": -1},
      "device": 3, "process": {"env": {"RANK": 1, "MODE": "t*"}, "args": "*--fast*", "child": 2}, "caller": "Pool::*",
      "after": ["aclInit", "rtSet*"], "return": 1, "description": "why")")
                                .selector;
  ASSERT_EQ(selector.when.size(), 2U);
  EXPECT_EQ(selector.when[0].parameter.text, "size");
  EXPECT_EQ(TextOf(selector.when[0].min.value()), "1MiB");
  EXPECT_EQ(IntegerOf(selector.when[0].max.value()), 2097152);
  EXPECT_FALSE(selector.when[0].equals.has_value());
  EXPECT_EQ(selector.when[1].parameter.text, "info.chipId");
  EXPECT_EQ(IntegerOf(selector.when[1].equals.value()), -1);
  EXPECT_EQ(selector.device, 3U);
  EXPECT_EQ(selector.process.value().env, (std::map<std::string, std::string>{{"MODE", "t*"}, {"RANK", "1"}}));
  EXPECT_EQ(selector.process->args, "*--fast*");
  EXPECT_EQ(selector.process->child, 2U);
  EXPECT_EQ(selector.caller, "Pool::*");
  EXPECT_EQ(selector.after.at(1).text, "rtSet*");
}

TEST(LanguageTest, ReadsCadences) {
  EXPECT_EQ(RuleWith(R"("return": 1, "nth": 2)").cadence.nth, std::vector<uint64_t>{2});
  EXPECT_EQ(RuleWith(R"("return": 1, "nth": [5, "2", 5])").cadence.nth, (std::vector<uint64_t>{2, 5}));
  EXPECT_EQ(RuleWith(R"("return": 1, "every": 3)").cadence.from, 3U);
  EXPECT_EQ(RuleWith(R"("return": 1, "every": 3, "from": 1)").cadence.from, 1U);
  EXPECT_EQ(RuleWith(R"("return": 1, "every": 3, "nth": 6)").cadence.every, 3U);
  EXPECT_EQ(RuleWith(R"("return": 1, "probability": 0.25)").cadence.probability, 0.25);
  EXPECT_EQ(RuleWith(R"("return": 1, "probability": 1)").cadence.probability, 1.0);
  EXPECT_FALSE(RuleWith(R"("return": 1)").cadence.limit.has_value());
  EXPECT_EQ(RuleWith(R"("sequence": [1])").cadence.limit, 1U);
  EXPECT_EQ(RuleWith(R"("sequence": [0, 0, 1], "limit": 2)").cadence.limit, 2U);
  EXPECT_EQ(RuleWith(R"("sequence": [0, 0, 1], "limit": 9)").cadence.limit, 3U);
}

TEST(LanguageTest, KeepsTheTypesOfResults) {
  const Rule rule = RuleWith(R"("sequence": [null, true, -1, 18446744073709551615, 0.5, "0x10"], "model": false)");
  ASSERT_EQ(rule.results.size(), 6U);
  EXPECT_TRUE(std::holds_alternative<std::nullptr_t>(rule.results[0].data));
  EXPECT_TRUE(std::get<bool>(rule.results[1].data));
  EXPECT_EQ(IntegerOf(rule.results[2]), -1);
  EXPECT_TRUE(std::get<Integer>(rule.results[3].data) == std::numeric_limits<uint64_t>::max());
  EXPECT_EQ(std::get<double>(rule.results[4].data), 0.5);
  EXPECT_EQ(TextOf(rule.results[5]), "0x10");
  EXPECT_EQ(rule.model, false);
  EXPECT_EQ(RuleWith(R"("return": null)").results.size(), 1U);
}

TEST(LanguageTest, ReadsEffects) {
  const Rule rule = RuleWith(R"("set": {"qId": 17}, "delay": "50ms", "corrupt": {"offset": "1KiB", "xor": "0x80"},
                                "signal": "SIGKILL", "optional": true)");
  EXPECT_EQ(rule.set.at(0).parameter.text, "qId");
  EXPECT_EQ(IntegerOf(rule.set[0].value), 17);
  EXPECT_TRUE(rule.delay == 50ms);
  EXPECT_EQ(rule.corrupt.value().offset, 1024U);
  EXPECT_EQ(rule.corrupt->mask, 0x80);
  EXPECT_EQ(rule.signal, SIGKILL);
  EXPECT_TRUE(rule.optional);
  EXPECT_EQ(RuleWith(R"("signal": "15")").signal, SIGTERM);
  EXPECT_EQ(RuleWith(R"("signal": "SEGV")").signal, SIGSEGV);
  EXPECT_EQ(RuleWith(R"("corrupt": {})").corrupt.value().mask, 0xff);

  EXPECT_EQ(IntegerOf(RuleWith(R"("task": 507015)").task.value().code.value()), 507015);
  EXPECT_TRUE(RuleWith(R"("task": "hang")").task.value().hang);
  EXPECT_FALSE(RuleWith(R"("task": "hang")").task.value().code.has_value());
  EXPECT_TRUE(RuleWith(R"("task": {"delay": "2min"})").task.value().delay == 2min);
  EXPECT_EQ(RuleWith(R"("task": {"signal": 6})").task.value().signal, SIGABRT);
  EXPECT_EQ(RuleWith(R"("return": 1, "sticky": "reset")").sticky, Cure::kReset);
  EXPECT_EQ(RuleWith(R"("task": "A_CODE", "sticky": "force-reset")").sticky, Cure::kForceReset);
  EXPECT_EQ(RuleWith(R"("sequence": [0, 1], "sticky": "never")").sticky, Cure::kNever);
}

TEST(LanguageTest, ReadsExpectationsAndChecks) {
  const Scenario scenario = FromText(R"({"$schema": "x", "seed": "0xffffffffffffffff",
      "checks": {"leak": "error", "race": "off", "crash": "warning"},
      "suppress": [{"kind": "leak"}, {"function": "Pool::*"}],
      "expect": {"exit": "137", "order": ["a", "b"], "findings": ["race", "leak", "race"],
                 "calls": [{"call": "a"}, {"call": "b", "times": 0}, {"call": "c", "times": {"max": 3}, "device": 1},
                           {"call": "d", "times": {"min": 2}}]}})");
  EXPECT_EQ(scenario.seed, std::numeric_limits<uint64_t>::max());
  Severities checks = DefaultSeverities();
  checks[static_cast<size_t>(FindingKind::kLeak)] = Severity::kError;
  checks[static_cast<size_t>(FindingKind::kRace)] = Severity::kOff;
  checks[static_cast<size_t>(FindingKind::kCrash)] = Severity::kWarning;
  EXPECT_EQ(scenario.checks, checks);
  EXPECT_EQ(scenario.suppress.at(0).kind, FindingKind::kLeak);
  EXPECT_EQ(scenario.suppress.at(1).function, "Pool::*");

  const Expectations& expect = scenario.expect;
  EXPECT_EQ(expect.exit.status, 137);
  EXPECT_EQ(expect.orders.at(0).at(1).text, "b");
  EXPECT_EQ(expect.findings, (std::vector{FindingKind::kRace, FindingKind::kLeak}));
  std::vector<std::pair<uint64_t, std::optional<uint64_t>>> times;
  times.reserve(expect.calls.size());
  for (const CallExpectation& call : expect.calls) times.emplace_back(call.min, call.max);
  EXPECT_EQ(times, (decltype(times){{1, std::nullopt}, {0, 0}, {0, 3}, {2, std::nullopt}}));
  EXPECT_EQ(expect.calls.at(2).selector.device, 1U);
  EXPECT_EQ(expect.calls[2].place.path, "expect.calls[2]");
  EXPECT_EQ(FromText(R"({"expect": {"exit": "nonzero"}})").expect.exit.kind, ExitExpectation::Kind::kNonzero);
  EXPECT_EQ(FromText(R"({"expect": {"exit": "any"}})").expect.exit.kind, ExitExpectation::Kind::kAny);
}

TEST(LanguageTest, ReturnsHaveOnePrecedenceInAnyOrder) {
  EXPECT_EQ(RuleOrder(FromText(R"({"returns": {"*": 1, "acl*": 2, "aclInit": 3}})")), "aclInit acl* *");
  EXPECT_EQ(RuleOrder(FromText(R"({"returns": {"aclInit": 3, "*": 1, "acl*": 2}})")), "aclInit acl* *");
}

TEST(LanguageTest, ALaterFileLiesOverAnEarlierOne) {
  const Scenario scenario = Load({
      R"({"description": "first", "seed": 1, "returns": {"x": 1, "y": 1}, "rules": [{"call": "a", "return": 1}],
          "machine": {"devices": 2, "physical_ids": [4, 5], "limits": {"streams": 3, "events": 4}},
          "checks": {"leak": "error", "race": "off"}, "suppress": [{"kind": "leak"}],
          "expect": {"exit": "any", "order": ["a"], "calls": [{"call": "a"}]}})",
      R"({"description": "second", "returns": {"x": 2}, "rules": [{"call": "b", "return": 1}, {"call": "c", "return": 1}],
          "machine": {"physical_ids": [6, 7], "limits": {"events": 9}}, "checks": {"race": "warning"},
          "suppress": [{"kind": "race"}], "expect": {"exit": 3, "order": ["b"], "calls": [{"call": "b"}]}})",
  });
  ASSERT_EQ(RuleOrder(scenario), "b c x a y");
  EXPECT_EQ(IntegerOf(scenario.rules[2].results.at(0)), 2);
  EXPECT_TRUE(scenario.rules[2].from_returns);
  EXPECT_FALSE(scenario.rules[3].from_returns);
  EXPECT_EQ(scenario.rules[0].place.file, "<inline 2>");
  EXPECT_EQ(scenario.description, "second");
  EXPECT_EQ(scenario.seed, 1U);
  EXPECT_EQ(scenario.machine.physical_ids, (std::vector<uint32_t>{6, 7}));
  EXPECT_EQ(scenario.machine.stream_limit, 3U);
  EXPECT_EQ(scenario.machine.event_limit, 9U);
  EXPECT_EQ(scenario.checks[static_cast<size_t>(FindingKind::kLeak)], Severity::kError);
  EXPECT_EQ(scenario.checks[static_cast<size_t>(FindingKind::kRace)], Severity::kWarning);
  EXPECT_EQ(scenario.suppress.size(), 2U);
  EXPECT_EQ(scenario.expect.exit.kind, ExitExpectation::Kind::kStatus);
  EXPECT_EQ(scenario.expect.exit.status, 3);
  EXPECT_EQ(scenario.expect.orders.size(), 2U);
  EXPECT_EQ(scenario.expect.calls.size(), 2U);
}

TEST(LanguageTest, PlacesHaveTheRightLineHoweverTheFileIsSaved) {
  const std::vector<std::string> lines{"{  // 内存不足 \xc4\xda\xb4\xe6",
                                       "/* {",
                                       "*/ \"rules\": [",
                                       "{",
                                       R"("call": ["a",)",
                                       R"("b"],)",
                                       R"("when": {"size":)",
                                       "1",
                                       "}, \"return\": 2",
                                       "}]}"};
  for (const char* start : {"", "\ufeff"}) {
    for (const char* ending : {"\n", "\r\n", "\r"}) {
      std::string text = start;
      for (const std::string& line : lines) text += line + ending;
      const Rule rule = FromText(text).rules.at(0);
      const auto show = [](const Place& place) { return std::string(Error(place, "").what()); };
      EXPECT_EQ(show(rule.place), "s.json:4: rules[0]: ");
      EXPECT_EQ(show(rule.selector.calls.at(1).place), "s.json:6: rules[0].call[1]: ");
      EXPECT_EQ(show(rule.selector.when.at(0).parameter.place), "s.json:7: rules[0].when.size: ");
      EXPECT_EQ(show(rule.selector.when[0].equals.value().place), "s.json:8: rules[0].when.size: ");
      EXPECT_EQ(show(rule.results.at(0).place), "s.json:9: rules[0].return: ");
    }
  }
}

}  // namespace
}  // namespace fakenpu::scenario
