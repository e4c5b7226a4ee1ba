// The importer and the generator, on the small headers in data/.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

#include "tools/generator/generator.h"
#include "tools/importer/files.h"
#include "tools/importer/importer.h"
#include "tools/importer/syntax_tree.h"

namespace fakenpu {
namespace {

using catalog::Kind;
using catalog::Passing;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::ThrowsMessage;

constexpr const char* kData = "tests/catalog/data";

std::string Scratch(const std::string& name) { return testing::TempDir() + "/with space/" + name; }

std::string Saved(const std::string& name, const std::string& text) {
  importer::WriteFile(Scratch(name), text);
  return Scratch(name);
}

class Sample : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    const std::string data = kData;
    imported = importer::Import({{data + "/sample.h", data + "/library.h"}, {data}, {}});
    generator::Request request = {{}, {}, Scratch("sample")};
    for (const auto& header : imported) request.catalog_files.push_back(Saved(header.name + ".json", header.json));
    request.annotation_files.push_back(Saved("notes.json", R"({"version": 1,
      "libraries": [{"name": "small", "headers": ["library.h"]}, {"name": "all", "headers": ["*"]}],
      "header_aliases": {"other/name.h": "sample.h"},
      "conventions": [{"results": ["Status"], "functions": ["Send"], "success": "SAMPLE_OK", "unsupported": -1,
                       "codes": ["SAMPLE_ERROR_BUSY", "SAMPLE_OK", "SAMPLE_ERROR_*"]}],
      "errors": [{"functions": ["Open"], "codes": ["SAMPLE_ERROR_BUSY", 9]}, {"functions": ["*"], "codes": [1]}],
      "parameters": {"pointer": ["Exchange.items"], "inout": ["Send.sent"]}})"));
    interface = generator::Generate(request);
  }

  static const generator::Function& Find(const std::string& name, size_t overload = 0) {
    const auto& all = interface.functions;
    const auto first = std::find_if(all.begin(), all.end(), [&](const auto& one) { return one.name == name; });
    return all.at(first - all.begin() + overload);
  }

  static inline std::vector<importer::ImportedHeader> imported;
  static inline generator::Interface interface;
};

TEST_F(Sample, GeneratedHeadersMeanWhatTheOriginalsDo) {
  const std::string checks = importer::ReadFile(std::string(kData) + "/same_meaning.h");
  for (const std::string& folder : {std::string(kData), Scratch("sample/include")}) {
    EXPECT_THAT(importer::SyntaxTree(checks, {"-xc++", "-std=c++17", "-I" + folder}).Errors(), IsEmpty()) << folder;
  }
}

TEST_F(Sample, CHeaderStaysCUnderItsAlias) {
  const importer::SyntaxTree tree("#include \"other/name.h\"\nint OnlyInCpp; Mixed mixed;",
                                  {"-xc", "-I" + Scratch("sample/include")});
  EXPECT_THAT(tree.Errors(), IsEmpty());
}

TEST_F(Sample, ImportingGeneratedHeadersGivesTheSameDeclarations) {
  const std::string folder = Scratch("sample/include");
  const std::string again = importer::Import({{folder + "/sample.h"}, {folder}, {}}).front().json;
  const auto declarations = [](const std::string& json) { return json.substr(json.find("{\"typedef\": \"Tight\"")); };
  EXPECT_EQ(declarations(again), declarations(imported.front().json));
}

TEST_F(Sample, NamesWhatItSkipsAndKeepsNoCodeOrProse) {
  ASSERT_EQ(imported.size(), 3);
  EXPECT_THAT(imported[0].skipped, ElementsAre("Twice: an inline function"));
  EXPECT_THAT(imported[1].skipped, ElementsAre(HasSubstr("Generic")));
  EXPECT_EQ(imported[2].name, "sub/base.h");
  EXPECT_THAT(imported[2].skipped,
              ElementsAre("SAMPLE_MAX: a function-like macro", "SAMPLE_LARGER: a macro that holds code",
                          "SAMPLE_ADVICE: a macro that holds a sentence"));
  for (const char* word : {"comment", "why", "Please", "SAMPLE_MAX"}) {
    EXPECT_THAT(imported[2].json, Not(HasSubstr(word)));
  }
}

TEST_F(Sample, DirectionsFollowTypesUnlessAnnotated) {
  const struct {
    const char* function;
    size_t index;
    Kind kind;
    Passing passing;
    int capacity = -1;
  } rows[] = {
      {"Open", 0, Kind::kText, Passing::kValue},
      {"Open", 1, Kind::kSigned, Passing::kValue},
      {"Open", 2, Kind::kPointer, Passing::kOut},
      {"Describe", 0, Kind::kPointer, Passing::kValue},
      {"Describe", 1, Kind::kCharacters, Passing::kOut, 2},
      {"Exchange", 0, Kind::kStruct, Passing::kIn},
      {"Exchange", 1, Kind::kStruct, Passing::kInOut},
      {"Exchange", 2, Kind::kPointer, Passing::kValue},
      {"Exchange", 3, Kind::kStruct, Passing::kIn},
      {"Exchange", 4, Kind::kPointer, Passing::kValue},
      {"Exchange", 5, Kind::kPointer, Passing::kValue},
      {"Exchange", 6, Kind::kSigned, Passing::kOut},
      {"Log", 0, Kind::kPointer, Passing::kValue},
      {"Describe", 4, Kind::kPointer, Passing::kValue},
      {"Send", 0, Kind::kOpaque, Passing::kIn},
      {"Send", 1, Kind::kUnsigned, Passing::kInOut},
  };
  for (const auto& row : rows) {
    const generator::Parameter& parameter = Find(row.function).parameters.at(row.index);
    SCOPED_TRACE(row.function + ("." + parameter.name));
    EXPECT_EQ(parameter.type.kind, row.kind);
    EXPECT_EQ(parameter.passing, row.passing);
    EXPECT_EQ(parameter.capacity, row.capacity);
  }
}

TEST_F(Sample, TextInAStructIsFollowedOnlyIfTheCallerMustHaveSetIt) {
  const std::vector<generator::Parameter>& parameters = Find("Exchange").parameters;
  std::vector<std::string> fields;
  for (const auto& field : parameters[0].type.fields) fields.push_back(field.name + "@" + std::to_string(field.offset));
  EXPECT_THAT(fields, ElementsAre("name@1", "label@8", "x@16", "y@20", "colour@28", "aligned@32", "callbacks@40"));
  EXPECT_EQ(parameters[0].type.fields.at(1).type->kind, Kind::kText);
  EXPECT_EQ(parameters[1].type.fields.at(1).type->kind, Kind::kPointer);
}

TEST_F(Sample, SymbolsAndLibraries) {
  EXPECT_EQ(Find("Open").symbol, "Open");
  EXPECT_EQ(Find("Plain").symbol, "Plain");
  EXPECT_EQ(Find("OnlyInCpp").symbol, "_Z9OnlyInCppi");
  EXPECT_EQ(Find("Send").old_abi_symbol, "");
  EXPECT_EQ(Find("Send", 1).old_abi_symbol, "_ZN5outer5inner4SendERKSsRKSt6vectorINS0_4ItemESaIS4_EE");
  EXPECT_THAT(Find("Send").libraries, ElementsAre("small", "all"));
  EXPECT_THAT(Find("Open").libraries, ElementsAre("all"));
}

TEST_F(Sample, StatusCodes) {
  EXPECT_THAT(Find("Open").errors, ElementsAre(5, 9));
  EXPECT_THAT(Find("Send").errors, ElementsAre(1));
  EXPECT_FALSE(Find("Count").convention);
  EXPECT_THAT(Find("Count").errors, IsEmpty());
  std::vector<std::string> names;
  for (const auto& code : interface.conventions.at(0).codes) names.push_back(code.name);
  EXPECT_THAT(names, ElementsAre("SAMPLE_OK", "SAMPLE_ERROR_BUSY", "SAMPLE_ERROR_AGAIN"));
}

TEST(Importer, BadInputNamesItsCause) {
  const auto fails = [](const std::vector<std::string>& headers, const std::string& message) {
    EXPECT_THAT([&] { importer::Import({headers, {}, {}}); }, ThrowsMessage<std::runtime_error>(HasSubstr(message)));
  };
  fails({Scratch("absent.h")}, "absent.h: no such file");
  fails({Saved("broken.h", "\nunknown_t f();")}, "broken.h:2: error: unknown type name");
  fails({Saved("a/twin.h", ""), Saved("b/twin.h", "")}, "would both be named twin.h");
}

TEST(Generator, BadInputNamesItsCause) {
  const auto file = [](const std::string& declarations, const std::string& includes = "") {
    return R"({"version": 1, "header": "a.h", "includes": [)" + includes + R"(], "declarations": [)" + declarations +
           "]}";
  };
  const std::string good = file(R"({"function": "f", "returns": "int", "parameters": [["p", "int *"]]})");
  const std::string library = R"(, "libraries": [{"name": "a", "headers": ["*"]}])";
  const struct {
    std::string catalog;
    std::string annotations;
    std::string message;
  } rows[] = {
      {"{\n,", library, "bad.json: parse error at line 2"},
      {file(R"({"macro": "M", "value": )" + std::string(200'000, '[') + std::string(200'000, ']') + "}"), library,
       "bad.json: is nested more than 64 deep"},
      {R"({"version": 2})", library, "bad.json: has format version 2"},
      {R"({"version": 1, "header": "../a.h"})", library, "lies outside the include folder"},
      {file("", R"("b.h")"), library, "includes b.h, which is not in the catalogue"},
      {file(R"({"funtion": "f"})"), library, "bad.json: unknown key \"funtion\""},
      {file(R"({"struct": "s", "size": 1e300})"), library, "expected a size in bytes, not 1e+300"},
      {file(R"({"symbol": "f"})"), library, "bad.json: f: declares nothing"},
      {file(R"({"function": "f", "parameters": []})"), library, "bad.json: f: key 'returns' not found"},
      {file(R"({"function": "f", "returns": "int", "parameters": ["p"]})"), library, "f: expected [name, type]"},
      {file(R"({"typedef": "t", "type": "nope"})"), library, "unknown type name 'nope'"},
      {file(R"({"struct": "s", "size": 8, "fields": [["x", "int"]]})"), library, "a.h: s has the size 8"},
      {file(R"({"function": "f", "returns": "long double", "parameters": []})"), library, "does not fit a word"},
      {file(R"({"function": "f", "returns": "int", "parameters": [], "linkage": "c++"})"), library,
       R"(f needs "symbol": "_Z1fv")"},
      {good, "", "no library exports a.h"},
      {good, library + R"(, "parameters": {"in": ["f.q"]})", "\"f.q\" applies to no pointer"},
      {good, library + R"(, "parameters": {"input": []})", "notes.json: unknown key \"input\""},
      {good, library + R"(, "conventions": [{"success": "OK", "unsupported": 1}])", "no constant is named OK"},
      {good, library + R"(, "header_aliases": {"b.h": "c.h"})", "its target c.h is not one"},
  };
  for (const auto& row : rows) {
    const generator::Request request = {{Saved("bad.json", row.catalog)},
                                        {Saved("notes.json", R"({"version": 1)" + row.annotations + "}")},
                                        Scratch("bad")};
    EXPECT_THAT([&] { generator::Generate(request); }, ThrowsMessage<std::runtime_error>(HasSubstr(row.message)));
  }
}

}  // namespace
}  // namespace fakenpu
