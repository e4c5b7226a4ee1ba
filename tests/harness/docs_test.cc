// Runs the examples of each page in $PAGES. A page is one bash session, in an empty folder but for examples/ and
// tools/bazel, with the toolkit on its PATH. Its fenced blocks are taken in order, by their opening line:
//
//   ```sh               Commands, which must all succeed.
//   ```console          "$ COMMAND" lines, each followed by lines that it must print, in that order, among others.
//                       "..." matches any text. A command must succeed unless the next is "echo $?".
//   ```LANGUAGE NAME    A file to save.
//   ```json, ```jsonc   A scenario, which `fakenpu check` must accept.
//   ```text             No example.
#include <cstdlib>
#include <sstream>

#include "tests/support/toolkit.h"

namespace fakenpu::test {
namespace {

struct Step {
  std::string command;
  Words expected{};
};

Words Split(const std::string& text, const std::string& separator) {
  Words parts;
  for (size_t start = 0, end = 0; end != std::string::npos; start = end + separator.size()) {
    end = text.find(separator, start);
    parts.push_back(text.substr(start, end - start));
  }
  return parts;
}

void AddConsoleSteps(const std::string& block, std::vector<Step>& steps) {
  bool continued = false;
  for (const std::string& line : Split(block, "\n")) {
    if (continued) {
      steps.back().command += "\n" + line;
    } else if (line.rfind("$ ", 0) == 0) {
      steps.push_back({line.substr(2)});
    } else if (!line.empty()) {
      steps.back().expected.push_back(line);
    }
    continued = !line.empty() && line.back() == '\\';
  }
}

std::vector<Step> StepsOf(const std::string& page) {
  std::vector<Step> steps{{R"(mkdir tools && ln -s "$DATA/tests/harness/bazel_stand_in.sh" tools/bazel &&
                              ln -s "$DATA/examples" .)"}};
  const Words parts = Split(page, "\n```");
  for (size_t index = 1; index < parts.size(); index += 2) {
    const size_t line_end = parts[index].find('\n');
    const Words opening = Split(parts[index].substr(0, line_end), " ");
    const std::string block = parts[index].substr(line_end + 1);
    const std::string as_input = " <<'END_OF_BLOCK'\n" + block + "\nEND_OF_BLOCK";
    if (opening.size() == 2) {
      steps.push_back({"cat >" + opening[1] + as_input});
    } else if (opening[0] == "sh") {
      steps.push_back({"set -e\n" + block + "\nset +e"});
    } else if (opening[0] == "console") {
      AddConsoleSteps(block, steps);
    } else if (opening[0] == "json" || opening[0] == "jsonc") {
      steps.push_back({"fakenpu check /dev/stdin" + as_input});
    } else {
      EXPECT_EQ(opening[0], "text") << "this block is not run:\n" << block;
    }
  }
  return steps;
}

bool Matches(const std::string& pattern, const std::string& line) {
  const Words pieces = Split("\n" + pattern + "\n", "...");
  const std::string text = "\n" + line + "\n";
  size_t at = 0;
  for (const std::string& piece : pieces) {
    at = text.find(piece, at);
    if (at == std::string::npos) return false;
    at += piece.size();
  }
  return true;
}

void CheckOutput(const Step& step, const std::string& output) {
  std::istringstream lines(output);
  for (const std::string& pattern : step.expected) {
    if (pattern == "...") continue;
    std::string line;
    while (std::getline(lines, line) && !Matches(pattern, line)) continue;
    ASSERT_TRUE(lines) << "$ " << step.command << "\nshould print\n" << pattern << "\nbut printed\n" << output;
  }
}

class Page : public testing::TestWithParam<std::string> {};

TEST_P(Page, ExamplesWork) {
#ifdef __SANITIZE_THREAD__
  if (GetParam() == "docs/ci.md") GTEST_SKIP() << "CMake's programs are not instrumented, so cannot load the libraries";
#endif
  const std::vector<Step> steps = StepsOf(ReadFile(GetParam()));
  ASSERT_GT(steps.size(), 1) << "the page has no example";
  std::string script = "exec 2>&1; cd ~\n";
  for (const std::string compiler : {"gcc", "g++"}) {
    script.append(compiler).append("() { command ").append(compiler).append(" " + SanitizerOption() + " \"$@\"; }\n");
  }
  for (const Step& step : steps) script += step.command + "\nstatus=$?; printf '\\1%s\\1' $status; (exit $status)\n";
  const Result result =
      Execute({"bash", "-c", script}, {{"HOME", FreshPath("")},
                                       {"DATA", DataPath(".")},
                                       // Not all of the examples' programs are instrumented when the libraries are.
                                       {"ASAN_OPTIONS", "verify_asan_link_order=0"},
                                       {"TOOLKIT", ToolkitPath()},
                                       {"PATH", ToolkitPath("bin") + ":/usr/bin:/bin"}});
  const Words printed = Split(result.out, "\1");  // Each step's output, and then its status.
  ASSERT_EQ(printed.size(), 2 * steps.size() + 1) << "a command failed:\n" << printed.back();
  for (size_t index = 0; index < steps.size(); ++index) {
    CheckOutput(steps[index], printed[2 * index]);
    if (index + 1 < steps.size() && steps[index + 1].command == "echo $?") continue;
    EXPECT_EQ(printed[2 * index + 1], "0") << "$ " << steps[index].command << "\n" << printed[2 * index];
  }
}

Words Pages() {
  const char* pages = std::getenv("PAGES");
  return Split(pages != nullptr ? pages : "", " ");
}

INSTANTIATE_TEST_SUITE_P(Docs, Page, testing::ValuesIn(Pages()));

}  // namespace
}  // namespace fakenpu::test
