// However many rules a function has, the first that matches decides.
#include <fmt/core.h>
#include <fnmatch.h>

#include <functional>
#include <random>
#include <string>
#include <vector>

#include "fakenpu/testing.h"
#include "runtime/rt.h"

namespace fakenpu {
namespace {

constexpr int kFirstCode = 600000;

template <typename Argument>
struct Rule {
  std::string when;
  std::function<bool(Argument)> matches;
};

// Each rule returns a code of its own, and a last one takes all other calls.
template <typename Argument>
void ExpectFirstMatchDecides(const char* name, int (*function)(Argument), std::vector<Rule<Argument>> rules,
                             const std::vector<Argument>& arguments) {
  rules.push_back({"", [](Argument /*any*/) { return true; }});
  std::string text;
  for (size_t index = 0; index < rules.size(); ++index) {
    const std::string& when = rules[index].when;
    text += fmt::format(R"({}{{"call": "{}", {}"return": {}, "optional": true}})", index == 0 ? "" : ",", name,
                        when.empty() ? "" : R"("when": {)" + when + "}, ", kFirstCode + index);
  }
  const Npu npu(R"({"rules": [)" + text + "]}");
  for (const Argument argument : arguments) {
    int first = 0;
    while (!rules[first].matches(argument)) ++first;
    ASSERT_EQ(function(argument), kFirstCode + first) << argument << " among " << rules.size() << " rules";
  }
}

class ManyRules : public testing::TestWithParam<int> {
 protected:
  int Draw(int low, int high) { return std::uniform_int_distribution(low, high)(random_); }

  std::string Letters(const std::string& alphabet, int most) {
    std::string text;
    for (int left = Draw(0, most); left > 0; --left) text += alphabet[Draw(0, static_cast<int>(alphabet.size()) - 1)];
    return text;
  }

 private:
  std::mt19937 random_{static_cast<unsigned>(GetParam())};
};

TEST_P(ManyRules, OnSignedValuesAndRanges) {
  const int reach = 4 * GetParam();
  std::vector<Rule<int32_t>> rules;
  for (int index = 0; index < GetParam(); ++index) {
    // Later ones are wider, so that they overlap much and yet decide some calls.
    const int low = Draw(-reach, reach);
    const int high = low + Draw(0, 1) * Draw(0, index);
    const bool open = index + 2 >= GetParam();
    if (open && low < 0) {
      rules.push_back({fmt::format(R"("deviceId": {{"max": {}}})", low), [=](int id) { return id <= low; }});
    } else if (open) {
      rules.push_back({fmt::format(R"("deviceId": {{"min": {}}})", low), [=](int id) { return id >= low; }});
    } else {
      rules.push_back({fmt::format(R"("deviceId": {{"min": {}, "max": {}}})", low, high),
                       [=](int id) { return id >= low && id <= high; }});
    }
  }
  std::vector<int32_t> ids{INT32_MIN, -2, -1, 0, 1, INT32_MAX};
  for (int index = 0; index < 300; ++index) ids.push_back(Draw(-reach - 2, reach + 2));
  ExpectFirstMatchDecides<int32_t>("aclrtSetDevice", aclrtSetDevice, rules, ids);
}

TEST_P(ManyRules, OnTexts) {
  std::vector<Rule<const char*>> rules;
  for (int index = 0; index < std::min(GetParam(), 1000); ++index) {
    const std::string glob = Letters("ab", 4) + "c" + Letters("ab?*", 2);
    rules.push_back({fmt::format(R"("ver": "{}")", glob),
                     [=](const char* text) { return text != nullptr && fnmatch(glob.c_str(), text, 0) == 0; }});
  }
  rules.push_back({R"("ver": null)", [](const char* text) { return text == nullptr; }});
  rules.push_back({R"("ver": "*b")", [](const char* text) { return fnmatch("*b", text, 0) == 0; }});
  std::vector<std::string> texts(300);
  std::vector<const char*> pointers{nullptr};
  for (std::string& text : texts) pointers.push_back((text = Letters("abc", 6)).c_str());
  ExpectFirstMatchDecides<const char*>("rtSetSocVersion", rtSetSocVersion, rules, pointers);
}

INSTANTIATE_TEST_SUITE_P(, ManyRules, testing::Values(2, 3, 5, 20, 200, 10'000));

}  // namespace
}  // namespace fakenpu
