#include "stubs/core/plugin_api.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

namespace fakenpu {

using catalog::Kind;
using catalog::Span;
using Json = nlohmann::json;

class PluginApi::Reader {
 public:
  explicit Reader(PluginApi& api) : api_(api) {}

  void Read(const Json& file) {
    if (file.at("version") != catalog::kPluginVersion) throw std::runtime_error("it is of another version of fakenpu");
    api_.library = file.at("library");
    api_.aliases = file.at("aliases");
    api_.constants = Constants(file.at("constants"));
    // A type comes after those of its fields.
    for (const Json& type : file.at("types")) types_.push_back(Keep(std::vector{ReadType(type)}).data);
    conventions_ = Keep(Each(file.at("conventions"), [&](const Json& convention) {
      return catalog::Convention{Number(convention.at("success")), Number(convention.at("unsupported")),
                                 Constants(convention.at("codes")), Numbers(convention.at("harmless")),
                                 convention.at("guessed")};
    }));
    for (const Json& function : file.at("functions")) {
      api_.functions.push_back(ReadFunction(function));
      api_.backings.push_back(Choice(function.at("backing"), catalog::Backing::kRealLibrary));
    }
    const auto by_name = [](const auto& one, const auto& other) { return std::strcmp(one.name, other.name) < 0; };
    Require(std::is_sorted(api_.functions.begin(), api_.functions.end(), by_name) &&
                std::is_sorted(api_.constants.begin(), api_.constants.end(), by_name),
            "the names are out of order");
  }

 private:
  // The core reads and writes the program's memory by these tables, so it takes none that `fakenpu stub` cannot write.
  static void Require(bool holds, const char* problem) {
    if (!holds) throw std::runtime_error(std::string("it is damaged: ") + problem);
  }

  static int64_t Number(const Json& number, int64_t least = INT64_MIN, int64_t most = INT64_MAX) {
    Require(number.is_number_integer(), "a whole number is missing");
    const int64_t value = number;
    Require(value >= least && value <= most, "a number is out of range");
    return value;
  }

  template <typename Enum>
  static Enum Choice(const Json& number, Enum last) {
    return static_cast<Enum>(Number(number, 0, static_cast<int64_t>(last)));
  }

  static size_t Index(const Json& number, size_t size) { return Number(number, 0, static_cast<int64_t>(size) - 1); }

  static bool CanHaveSize(Kind kind, uint32_t size) {
    if (kind == Kind::kVoid) return size == 0;
    if (kind == Kind::kBool) return size == 1;
    if (kind == Kind::kSigned || kind == Kind::kUnsigned) return size == 1 || size == 2 || size == 4 || size == 8;
    if (kind == Kind::kFloat) return size == sizeof(float) || size == sizeof(double);
    return (kind != Kind::kText && kind != Kind::kPointer) || size == sizeof(void*);
  }

  template <typename Convert>
  static std::vector<std::invoke_result_t<Convert, const Json&>> Each(const Json& list, const Convert& convert) {
    std::vector<std::invoke_result_t<Convert, const Json&>> items;
    for (const Json& item : list) items.push_back(convert(item));
    return items;
  }

  template <typename T>
  Span<T> Keep(std::vector<T> items) {
    const auto table = std::make_shared<std::vector<T>>(std::move(items));
    api_.tables_.push_back(table);
    return {table->data(), table->size()};
  }

  const char* Text(const Json& text) { return api_.texts_.emplace_back(text.get<std::string>()).c_str(); }

  Span<int64_t> Numbers(const Json& list) {
    return Keep(Each(list, [](const Json& number) { return Number(number); }));
  }

  Span<catalog::Constant> Constants(const Json& list) {
    return Keep(Each(list, [&](const Json& pair) { return catalog::Constant{Text(pair.at(0)), Number(pair.at(1))}; }));
  }

  const catalog::Type* TypeAt(const Json& index) const { return types_[Index(index, types_.size())]; }

  catalog::Type ReadType(const Json& type) {
    const Kind kind = Choice(type.at("kind"), Kind::kOpaque);
    const auto size = static_cast<uint32_t>(Number(type.at("size"), 0));
    Require(CanHaveSize(kind, size), "a type has a size that it cannot have");
    const auto fields = Keep(Each(type.at("fields"), [&](const Json& one) {
      const catalog::Field field{Text(one.at(0)), static_cast<uint32_t>(Number(one.at(1), 0, size)), TypeAt(one.at(2))};
      Require(field.type->size != 0 && field.type->size <= size - field.offset, "a field lies outside its struct");
      return field;
    }));
    return {kind, size, Constants(type.at("enumerators")), fields};
  }

  catalog::Function ReadFunction(const Json& function) {
    const Json& convention = function.at("convention");
    const auto count = static_cast<int64_t>(function.at("parameters").size());
    Require(count <= static_cast<int64_t>(catalog::kMostParameters), "a function has too many parameters");
    const auto parameters = Keep(Each(function.at("parameters"), [&](const Json& one) {
      return catalog::Parameter{Text(one.at(0)), Text(one.at(1)), TypeAt(one.at(2)),
                                Choice(one.at(3), catalog::Passing::kInOut),
                                static_cast<int8_t>(Number(one.at(4), -1, count - 1))};
    }));
    return {Text(function.at("name")),
            Text(function.at("symbol")),
            Text(function.at("header")),
            api_.library.c_str(),
            Text(function.at("returns")),
            TypeAt(function.at("result")),
            convention.is_null() ? nullptr : &conventions_[Index(convention, conventions_.size)],
            parameters,
            Numbers(function.at("errors"))};
  }

  PluginApi& api_;
  std::vector<const catalog::Type*> types_;
  Span<catalog::Convention> conventions_;
};

PluginApi::PluginApi(std::string description, std::string folder)
    : description(std::move(description)), folder(std::move(folder)) {
  try {
    Reader(*this).Read(Json::parse(this->description));
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("cannot read the plugin {} ({}); run \"fakenpu stub\" again",
                                         this->folder.empty() ? "that this program links" : this->folder,
                                         error.what()));
  }
}

}  // namespace fakenpu
