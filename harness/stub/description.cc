#include <nlohmann/json.hpp>

#include "harness/stub/library.h"

namespace fakenpu::stub {
namespace {

using Json = nlohmann::json;

template <typename Constants>
Json Pairs(const Constants& constants) {
  Json pairs = Json::array();
  for (const auto& [name, value] : constants) pairs.push_back(Json::array({name, value}));
  return pairs;
}

// Each distinct type once, after those of its fields.
class Types {
 public:
  size_t IndexOf(const generator::Type& type) {
    Json fields = Json::array();
    for (const generator::Field& field : type.fields) {
      fields.push_back(Json::array({field.name, field.offset, IndexOf(*field.type)}));
    }
    Json entry = {
        {"kind", type.kind}, {"size", type.size}, {"enumerators", Pairs(type.enumerators)}, {"fields", fields}};
    const auto [place, added] = places_.emplace(entry.dump(), list.size());
    if (added) list.push_back(std::move(entry));
    return place->second;
  }

  Json list = Json::array();

 private:
  std::map<std::string, size_t> places_;
};

}  // namespace

std::string Describe(const Library& library) {
  Types types;
  Json functions = Json::array();
  for (const Function& function : library.functions) {
    Json parameters = Json::array();
    for (const generator::Parameter& parameter : function.parameters) {
      parameters.push_back(Json::array(
          {parameter.name, parameter.spelling, types.IndexOf(parameter.type), parameter.passing, parameter.capacity}));
    }
    functions.push_back({{"name", function.name},
                         {"symbol", function.symbol},
                         {"header", function.header},
                         {"returns", function.result_spelling},
                         {"result", types.IndexOf(function.result)},
                         {"convention", function.convention ? Json(*function.convention) : Json()},
                         {"parameters", parameters},
                         {"errors", function.errors},
                         {"backing", function.backing}});
  }
  Json conventions = Json::array();
  for (const Convention& convention : library.conventions) {
    conventions.push_back({{"success", convention.success},
                           {"unsupported", convention.unsupported},
                           {"codes", Pairs(convention.codes)},
                           {"harmless", convention.harmless},
                           {"guessed", convention.guessed}});
  }
  const Json file = {{"version", catalog::kPluginVersion},
                     {"library", library.soname},
                     {"aliases", library.aliases},
                     {"constants", Pairs(library.constants)},
                     {"types", types.list},
                     {"conventions", conventions},
                     {"functions", functions}};
  std::string text = file.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + "\n";
  if (text.size() % 4 == 0) text += "\n";  // In the library's note, C's terminator must fall in the padding.
  return text;
}

}  // namespace fakenpu::stub
