#include "tools/generator/sources.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <vector>

namespace fakenpu::generator {
namespace {

constexpr const char* kBanner = "// Generated from the API catalogue.\n";

constexpr std::array kKindNames = {"kVoid", "kBool",       "kSigned",  "kUnsigned", "kFloat",
                                   "kText", "kCharacters", "kPointer", "kStruct",   "kOpaque"};
static_assert(kKindNames.size() == static_cast<size_t>(catalog::Kind::kOpaque) + 1);
constexpr std::array kPassingNames = {"kValue", "kIn", "kOut", "kInOut"};
static_assert(kPassingNames.size() == static_cast<size_t>(catalog::Passing::kInOut) + 1);

template <typename Item, typename Write>
std::vector<std::string> Each(const std::vector<Item>& items, const Write& write) {
  std::vector<std::string> texts;
  texts.reserve(items.size());
  for (const Item& item : items) texts.push_back(write(item));
  return texts;
}

std::string Integer(int64_t value) {
  return value == std::numeric_limits<int64_t>::min() ? "INT64_MIN" : std::to_string(value);
}

std::string Quoted(const std::string& text) { return '"' + text + '"'; }

std::string LibraryFile(const std::string& library) { return Quoted("lib" + library + ".so"); }

// Writes each distinct object once, since every pointer in the tables is a relocation at start-up.
class Tables {
 public:
  std::string Write(const Interface& interface) {
    const auto conventions = Each(interface.conventions, [&](const Convention& convention) {
      return Object("Convention",
                    fmt::format("{}, {}, {}, {}", Integer(convention.success), Integer(convention.unsupported),
                                Constants(convention.codes), Span("int64_t", Each(convention.harmless, Integer))));
    });
    const auto functions = Each(interface.functions, [&](const Function& function) {
      return fmt::format(R"({{"{}", "{}", "{}", {}, "{}", {}, {}, {}, {}}})", function.name, function.symbol,
                         function.header, LibraryFile(function.libraries.front()), function.result_spelling,
                         TypeObject(function.result),
                         function.convention ? conventions[*function.convention] : "nullptr",
                         Parameters(function.parameters), Span("int64_t", Each(function.errors, Integer)));
    });
    const std::string api =
        Object("Api", fmt::format("{}, {}, {}", Span("Function", functions), Constants(interface.constants),
                                  Span("const char*", Each(interface.libraries, LibraryFile))));
    return fmt::format(
        "{}#include \"stubs/catalog/api.h\"\n\nnamespace fakenpu::catalog {{\nnamespace {{\n\n{}\n}}\n\n"
        "const Api& BuiltInApi() {{ return *{}; }}\n\n}}\n",
        kBanner, definitions_, api);
  }

 private:
  std::string Define(const std::string& type, const std::string& bounds, const std::string& initializer) {
    const auto [entry, added] = names_.emplace(type + bounds + initializer, fmt::format("k{}", names_.size()));
    if (added) definitions_ += fmt::format("constexpr {} {}{} = {{{}}};\n", type, entry->second, bounds, initializer);
    return entry->second;
  }

  std::string Object(const std::string& type, const std::string& members) { return "&" + Define(type, "", members); }

  std::string Span(const std::string& type, const std::vector<std::string>& items) {
    if (items.empty()) return "{}";
    return fmt::format("{{{}, {}}}", Define(type, "[]", fmt::to_string(fmt::join(items, ",\n    "))), items.size());
  }

  std::string Constants(const std::vector<Constant>& constants) {
    return Span("Constant", Each(constants, [](const Constant& constant) {
                  return fmt::format("{{{}, {}}}", Quoted(constant.name), Integer(constant.value));
                }));
  }

  std::string TypeObject(const Type& type) {
    const auto fields = Each(type.fields, [&](const Field& field) {
      return fmt::format("{{{}, {}, {}}}", Quoted(field.name), field.offset, TypeObject(*field.type));
    });
    return Object("Type", fmt::format("Kind::{}, {}, {}, {}", kKindNames.at(static_cast<size_t>(type.kind)), type.size,
                                      Constants(type.enumerators), Span("Field", fields)));
  }

  std::string Parameters(const std::vector<Parameter>& parameters) {
    return Span("Parameter", Each(parameters, [&](const Parameter& parameter) {
                  return fmt::format(R"({{"{}", "{}", {}, Passing::{}, {}}})", parameter.name, parameter.spelling,
                                     TypeObject(parameter.type),
                                     kPassingNames.at(static_cast<size_t>(parameter.passing)), parameter.capacity);
                }));
  }

  std::map<std::string, std::string> names_;
  std::string definitions_;
};

std::string Includes(const std::vector<std::string>& headers) {
  std::string text;
  for (const std::string& header : headers) text += "#include " + Quoted(header) + "\n";
  return text;
}

std::string Prototype(const Function& function, const std::string& name, bool variadic = false) {
  auto parameters = Each(function.parameters, [](const Parameter& parameter) {
    return Declare(parameter.qualified_spelling, parameter.name);
  });
  if (variadic) parameters.emplace_back("...");
  return Declare(function.result_spelling, fmt::format("{}({})", name, fmt::join(parameters, ", ")));
}

std::string ModelDeclarations(const Interface& interface, const std::string& attributes) {
  std::string text = Includes(interface.headers) + "\nnamespace fakenpu::model {\n\n";
  for (const Function& function : interface.functions) text += attributes + Prototype(function, function.name) + ";\n";
  return text + "\n}\n";
}

// The symbol is given outright, so one definition serves C, C++ and both string ABIs.
std::string Facade(const Function& function, size_t id, const std::string& symbol) {
  const std::string prototype = Prototype(function, function.name, function.variadic);
  auto words = Each(function.parameters, [](const Parameter& parameter) {
    return fmt::format("ToWord<decltype({0})>({0})", parameter.name);
  });
  // Only the symbol tells which std::string the caller has, so one more word passes that on.
  if (!function.old_abi_symbol.empty()) words.emplace_back(symbol == function.symbol ? "1" : "0");
  std::string call = fmt::format("fakenpu_call({}, fakenpu_words)", id);
  if (function.result.kind != catalog::Kind::kVoid) {
    call = fmt::format("return FromWord<{}>({})", function.result_spelling, call);
  }
  return fmt::format(
      "[[gnu::visibility(\"default\")]] {0} __asm__(\"{1}\");\n{0} {{\n  const Word fakenpu_words[] = {{{2}}};\n"
      "  {3};\n}}\n",
      prototype, symbol, words.empty() ? "0" : fmt::to_string(fmt::join(words, ", ")), call);
}

}  // namespace

std::string TablesSource(const Interface& interface) { return Tables().Write(interface); }

std::string ModelHeader(const Interface& interface) {
  return kBanner + ("#pragma once\n\n" + ModelDeclarations(interface, ""));
}

std::string FunctionIdHeader(const Interface& interface) {
  std::string enumerators;
  std::map<std::string, int> overloads;
  for (const Function& function : interface.functions) {
    const int number = ++overloads[function.name];
    enumerators += "  " + function.name + (number == 1 ? "" : fmt::format("_{}", number)) + ",\n";
  }
  return fmt::format(
      "{}#pragma once\n\n#include <cstdint>\n\nnamespace fakenpu {{\n\nenum class FunctionId : uint32_t {{\n{}}};\n\n"
      "inline constexpr uint32_t kFunctionCount = {};\n\n}}\n",
      kBanner, enumerators, interface.functions.size());
}

std::string MocksHeader(const Interface& interface) {
  std::map<std::string, std::vector<std::string>> overloads;
  for (size_t id = 0; id < interface.functions.size(); ++id) {
    const Function& function = interface.functions[id];
    overloads[function.name].push_back(fmt::format("internal::MockOf<{}, {}>", id, Prototype(function, "")));
  }
  std::string aliases;
  for (const auto& [name, mocks] : overloads) {
    aliases +=
        fmt::format("using {} = {};\n", name,
                    mocks.size() == 1 ? mocks[0] : fmt::format("internal::Overloads<{}>", fmt::join(mocks, ", ")));
  }
  return fmt::format("{}#pragma once\n\n{}#include \"fakenpu/mock.h\"\n\nnamespace fakenpu::mock {{\n\n{}\n}}\n",
                     kBanner, Includes(interface.headers), aliases);
}

std::string HandlersSource(const Interface& interface) {
  constexpr const char* kWeakly = R"([[gnu::weak, gnu::visibility("hidden"), gnu::alias("fakenpu_no_model")]] )";
  std::string cases;
  for (size_t id = 0; id < interface.functions.size(); ++id) {
    const Function& function = interface.functions[id];
    cases +=
        fmt::format("    case {}: return IfLinked<{}, &model::{}>();\n", id, Prototype(function, ""), function.name);
  }
  // A model that nobody defines is a weak alias of one placeholder, which costs the loader nothing. A hidden weak
  // reference would do as well, but the gold linker turns it into the load address rather than null.
  return fmt::format(R"({}#include "stubs/catalog/handlers.h"

extern "C" [[gnu::visibility("hidden")]] void fakenpu_no_model() {{ __builtin_trap(); }}

#ifndef __clang__
#pragma GCC diagnostic ignored "-Wattribute-alias"
#pragma GCC diagnostic ignored "-Wmissing-attributes"
#endif
{}
namespace fakenpu::catalog {{
namespace {{

template <typename Signature, Signature* kModel>
Word Call(const Word* arguments) {{
  return CallWithWords(kModel, arguments);
}}

template <typename Signature, Signature* kModel>
Handler IfLinked() {{
  // Volatile, since only the linker knows the answer.
  void* volatile address = reinterpret_cast<void*>(kModel);
  return address == reinterpret_cast<void*>(&fakenpu_no_model) ? nullptr : &Call<Signature, kModel>;
}}

}}

Handler BuiltInHandler(uint32_t id) {{
  switch (id) {{
{}    default: return nullptr;
  }}
}}

}}
)",
                     kBanner, ModelDeclarations(interface, kWeakly), cases);
}

std::string FacadeSource(const Interface& interface, const std::string& library) {
  std::string definitions;
  for (size_t id = 0; id < interface.functions.size(); ++id) {
    const Function& function = interface.functions[id];
    if (std::count(function.libraries.begin(), function.libraries.end(), library) == 0) continue;
    definitions += Facade(function, id, function.symbol);
    if (function.old_abi_symbol.empty()) continue;
    definitions += "namespace old_abi {\n" + Facade(function, id, function.old_abi_symbol) + "}\n";
  }
  for (const Variable& variable : interface.variables) {
    if (std::count(variable.libraries.begin(), variable.libraries.end(), library) == 0) continue;
    definitions += fmt::format("[[gnu::visibility(\"default\"), gnu::aligned(16)]] char v{0}[{1}] __asm__(\"{0}\");\n",
                               variable.symbol, variable.size);
  }
  return fmt::format("{}#include \"stubs/catalog/word.h\"\n{}\nnamespace fakenpu::facade {{\n\n{}\n}}\n", kBanner,
                     Includes(interface.headers), definitions);
}

}  // namespace fakenpu::generator
