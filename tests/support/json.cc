#include "tests/support/json.h"

#include <nlohmann/json.hpp>

namespace fakenpu::test {
namespace {

using Pointer = nlohmann::json::json_pointer;

std::string ValueAt(const nlohmann::json& root, const std::string& pointer) {
  if (!root.contains(Pointer(pointer))) return "(absent)";
  const nlohmann::json& value = root.at(Pointer(pointer));
  return value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace

std::string Json::operator[](const std::string& pointer) const { return ValueAt(nlohmann::json::parse(text), pointer); }

std::vector<std::string> Json::Each(const std::string& pointer, const std::string& member) const {
  const nlohmann::json root = nlohmann::json::parse(text);
  std::vector<std::string> values;
  for (const nlohmann::json& element : root.at(Pointer(pointer))) values.push_back(ValueAt(element, member));
  return values;
}

}  // namespace fakenpu::test
