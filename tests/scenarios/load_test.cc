// Files, "extends", the shipped scenarios, and the reference.
#include "scenarios/load.h"

#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "scenarios/limits.h"
#include "scenarios/shipped.h"
#include "tests/scenarios/helpers.h"

namespace fakenpu::scenario {
namespace {

std::string Contents(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

// What stands between each `open` and the next `close`.
std::vector<std::string> Between(const std::string& text, const std::string& open, const std::string& close) {
  std::vector<std::string> parts;
  for (size_t start = text.find(open); start != std::string::npos; start = text.find(open, start)) {
    start += open.size();
    parts.push_back(text.substr(start, text.find(close, start) - start));
  }
  return parts;
}

class LoadTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(folder_.data()), nullptr);
    ASSERT_EQ(mkdir(Path("sub").c_str(), 0700), 0);
  }

  std::string Path(const std::string& name) const { return folder_ + "/" + name; }

  // Saves a scenario with one rule, about a function called `name`.
  std::string Save(const std::string& name, const std::string& extends = "[]") const {
    std::ofstream(Path(name)) << R"({"extends": )" << extends << R"(, "rules": [{"call": ")" << name
                              << R"(", "return": 1}]})";
    return Path(name);
  }

 private:
  std::string folder_ = testing::TempDir() + "/two words XXXXXX";
};

TEST_F(LoadTest, NoArgumentsGiveTheDefaults) {
  const Scenario scenario = Load({});
  EXPECT_TRUE(scenario.sources.empty());
  EXPECT_TRUE(scenario.rules.empty());
  EXPECT_EQ(scenario.machine.devices, 8U);
}

TEST_F(LoadTest, TakesFilesNamesAndText) {
  const Scenario scenario = Load({Save("a"), "atlas-a3", "\ufeff // note\n{\"seed\": 4}"});
  EXPECT_EQ(RuleOrder(scenario), "a");
  EXPECT_EQ(scenario.rules[0].place.file, Path("a"));
  EXPECT_EQ(scenario.machine.soc.text, "Ascend910_9391");
  EXPECT_EQ(scenario.machine.soc.place.file, "atlas-a3");
  EXPECT_EQ(scenario.seed, 4U);
}

TEST_F(LoadTest, ReadsAPipe) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  const std::string text = R"({"seed": 9})";
  ASSERT_EQ(write(ends[1], text.data(), text.size()), static_cast<ssize_t>(text.size()));
  close(ends[1]);
  EXPECT_EQ(Load({"/dev/fd/" + std::to_string(ends[0])}).seed, 9U);
  close(ends[0]);
}

TEST_F(LoadTest, ADiamondIsLoadedOnceAndTravelsWithoutItsFiles) {
  const std::vector<std::string> files{Save("base", R"("atlas-310p")"), Save("sub/left", R"("../base")"),
                                       Save("right", R"(["./base", "atlas-310p"])"),
                                       Save("top", R"(["sub/left", "right"])")};
  const Scenario scenario = Load({files.back()});
  EXPECT_EQ(RuleOrder(scenario), "top right sub/left base");
  EXPECT_EQ(scenario.sources.size(), 5U);

  for (const std::string& file : files) ASSERT_EQ(unlink(file.c_str()), 0);
  const Scenario again = Parse(scenario.sources);
  EXPECT_EQ(RuleOrder(again), RuleOrder(scenario));
  EXPECT_EQ(again.machine.memory, 24'000'000'000U);
}

TEST_F(LoadTest, AnArgumentThatIsNamedAgainMovesToTheTop) {
  EXPECT_EQ(RuleOrder(Load({Save("a"), Save("b"), Path("a")})), "a b");
}

TEST_F(LoadTest, AShippedNameWinsOverAFile) {
  Save("no-device");
  EXPECT_EQ(RuleOrder(Load({Save("a", R"("no-device")")})), "a");
  EXPECT_EQ(RuleOrder(Load({Save("a", R"("./no-device")")})), "a no-device");
}

TEST_F(LoadTest, SaysWhyItCannotLoad) {
  EXPECT_TRUE(RefusesArgument("out-of-memroy", R"(did you mean "out-of-memory"?)"));
  EXPECT_TRUE(RefusesArgument("", "cannot be empty"));
  EXPECT_TRUE(RefusesArgument(Path("none.json"), "none.json\": No such file"));
  EXPECT_TRUE(RefusesArgument(Path("sub"), "Is a directory"));
  EXPECT_TRUE(RefusesArgument("/dev/null", "/dev/null: is empty"));
  EXPECT_TRUE(RefusesArgument(R"({"seed": )", "<inline>:1: syntax error on line 1"));
  EXPECT_TRUE(RefusesArgument(Save("a", R"(["atlas-a2", "atlas-a9x"])"), Path("a") + ":1: extends[1]: no such file"));
  EXPECT_TRUE(RefusesArgument(Save("self", R"("./self")"), "cycle"));
  Save("b", R"("c")");
  EXPECT_TRUE(RefusesArgument(Save("c", R"("b")"), "cycle: " + Path("c") + " -> " + Path("b") + " -> c"));
}

TEST_F(LoadTest, ExtendsGoesAsDeepAsItsLimit) {
  Save("0");
  for (size_t depth = 1; depth <= kMaxExtendsDepth + 1; ++depth) {
    // Naming the base twice would double the work at each level, if it were not loaded once.
    const std::string base = std::to_string(depth - 1);
    Save(std::to_string(depth), std::string("[\"").append(base).append("\", \"./").append(base).append("\"]"));
  }
  EXPECT_EQ(Load({Path(std::to_string(kMaxExtendsDepth))}).rules.size(), kMaxExtendsDepth + 1);
  EXPECT_TRUE(RefusesArgument(Path(std::to_string(kMaxExtendsDepth + 1)), "more than 32 deep"));
}

TEST_F(LoadTest, LoadsTenThousandRules) {
  std::ofstream file(Path("many"));
  file << R"({"rules": [)";
  for (int nth = 1; nth <= 10'000; ++nth) {
    file << (nth > 1 ? ",\n" : "") << R"({"call": "f", "return": 1, "nth": )" << nth << "}";
  }
  file << "]}" << std::flush;
  const Scenario scenario = Load({Path("many")});
  ASSERT_EQ(scenario.rules.size(), 10'000U);
  EXPECT_EQ(scenario.rules.back().place.line, 10'000);
  EXPECT_EQ(scenario.rules.back().cadence.nth, std::vector<uint64_t>{10'000});
}

TEST(ShippedTest, EachLoadsAsItsFileAndIsInTheReference) {
  const std::string reference = Contents("docs/scenarios.md");
  const std::vector<Shipped> all = ShippedScenarios();
  ASSERT_GE(all.size(), 16U);
  for (const Shipped& shipped : all) {
    const std::string name(shipped.name);
    const Scenario scenario = Load({name});
    EXPECT_EQ(shipped.text, Contents("scenarios/shipped/" + name + ".json"));
    EXPECT_EQ(shipped.description, scenario.description);
    EXPECT_NE(reference.find("| `" + name + "` | " + scenario.description + " |"), std::string::npos) << name;
    EXPECT_LE(scenario.rules.size(), 1U) << name << ": a program with one face would leave a rule unfired";
  }
}

TEST(ReferenceTest, EveryExampleLoads) {
  const std::vector<std::string> examples = Between(Contents("docs/scenarios.md"), "```jsonc\n", "```");
  ASSERT_GE(examples.size(), 5U);
  for (const std::string& example : examples) EXPECT_FALSE(Load({example}).description.empty()) << example;
}

TEST(ReferenceTest, NamesEveryKeyOfTheSchema) {
  const std::string reference = Contents("docs/scenarios.md");
  std::istringstream schema(Contents("scenarios/scenario.schema.json"));
  int keys = 0;
  // The line after a key's is its help.
  for (std::string previous, line; std::getline(schema, line); previous = line) {
    if (line.find(R"("description": ")") == std::string::npos) continue;
    ++keys;
    const std::string key = Between(previous, "\"", "\"").at(0);
    EXPECT_NE(reference.find("`" + key + "`"), std::string::npos) << key;
  }
  EXPECT_GT(keys, 70);
}

}  // namespace
}  // namespace fakenpu::scenario
