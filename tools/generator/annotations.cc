#include "tools/generator/annotations.h"

#include <fnmatch.h>

#include "tools/generator/json_file.h"

namespace fakenpu::generator {
namespace {

std::string Code(const Json& code) { return code.is_number_integer() ? code.dump() : code.get<std::string>(); }

std::vector<std::string> Codes(const Json& list) {
  std::vector<std::string> codes;
  for (const Json& code : list) codes.push_back(Code(code));
  return codes;
}

Patterns Globs(const Json& object, const char* key) { return Patterns(object.value(key, std::vector<std::string>())); }

void Read(const Json& file, Annotations& annotations) {
  AllowKeys(file, {"version", "libraries", "header_aliases", "conventions", "errors", "parameters"});
  for (const Json& library : file.value("libraries", Json::array())) {
    AllowKeys(library, {"name", "headers"});
    annotations.libraries.push_back({library.at("name"), Globs(library, "headers")});
  }
  annotations.header_aliases.merge(file.value("header_aliases", std::map<std::string, std::string>()));
  for (const Json& convention : file.value("conventions", Json::array())) {
    AllowKeys(convention, {"results", "functions", "success", "unsupported", "codes", "harmless"});
    annotations.conventions.push_back({Globs(convention, "results"), Globs(convention, "functions"),
                                       Code(convention.at("success")), Code(convention.at("unsupported")),
                                       Globs(convention, "codes"), Codes(convention.value("harmless", Json::array()))});
  }
  for (const Json& errors : file.value("errors", Json::array())) {
    AllowKeys(errors, {"functions", "codes"});
    annotations.errors.push_back({Globs(errors, "functions"), Codes(errors.at("codes"))});
  }
  const Json parameters = file.value("parameters", Json::object());
  AllowKeys(parameters, {"pointer", "in", "out", "inout"});
  for (const auto& item : parameters.items()) {
    annotations.directions.push_back({item.key(), Globs(parameters, item.key().c_str())});
  }
}

}  // namespace

Patterns::Patterns(const std::vector<std::string>& globs) : globs_(globs), used_(globs.size()) {}

std::optional<size_t> Patterns::Find(const std::string& name) {
  for (size_t i = 0; i < globs_.size(); ++i) {
    if (fnmatch(globs_[i].c_str(), name.c_str(), 0) != 0) continue;
    used_[i] = true;
    return i;
  }
  return std::nullopt;
}

void Patterns::RequireUsed(const std::string& what) const {
  for (size_t i = 0; i < globs_.size(); ++i) {
    if (!used_[i]) throw std::runtime_error("annotations: \"" + globs_[i] + "\" applies to no " + what);
  }
}

void Annotations::RequireAllUsed() const {
  for (const Library& library : libraries) library.headers.RequireUsed("header with functions");
  for (const Convention& convention : conventions) {
    convention.results.RequireUsed("result type");
    convention.functions.RequireUsed("function");
    convention.codes.RequireUsed("constant");
  }
  for (const Errors& group : errors) group.functions.RequireUsed("function that returns a status");
  for (const Direction& direction : directions) direction.places.RequireUsed("pointer parameter or field");
}

Annotations ReadAnnotations(const std::vector<std::string>& files) {
  Annotations annotations;
  for (const std::string& path : files) {
    const Json file = ReadJsonFile(path);
    Within(path, [&] { Read(file, annotations); });
  }
  return annotations;
}

}  // namespace fakenpu::generator
