// What the generator's input files have in common. For .cc files only: it brings in all of nlohmann.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <string_view>

#include "tools/importer/files.h"
#include "tools/importer/format.h"

namespace fakenpu::generator {

using Json = nlohmann::ordered_json;

// Runs `work`, and puts `place` before the message of anything that it throws.
template <typename Work>
auto Within(const std::string& place, const Work& work) {
  try {
    return work();
  } catch (const Json::exception& error) {
    const std::string_view text = error.what();
    throw std::runtime_error(place + ": " + std::string(text.substr(text.find("] ") + 2)));
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(place + ": " + error.what());
  }
}

inline void AllowKeys(const Json& object, std::initializer_list<std::string_view> keys) {
  if (!object.is_object()) throw std::runtime_error("expected an object, not " + object.dump());
  for (const auto& item : object.items()) {
    if (std::find(keys.begin(), keys.end(), item.key()) == keys.end()) {
      throw std::runtime_error("unknown key \"" + item.key() + "\"");
    }
  }
}

inline Json ReadJsonFile(const std::string& path) {
  const std::string text = importer::ReadFile(path);
  return Within(path, [&] {
    const auto limit_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
      constexpr int kDeepest = 64;  // Copying and rendering are recursive.
      if (depth > kDeepest) throw std::runtime_error("is nested more than " + std::to_string(kDeepest) + " deep");
      return true;
    };
    Json json = Json::parse(text, limit_depth, /*allow_exceptions=*/true, /*ignore_comments=*/true);
    if (json.at("version") != importer::kFormatVersion) {
      throw std::runtime_error("has format version " + json["version"].dump() + ", but only " +
                               std::to_string(importer::kFormatVersion) + " is known");
    }
    return json;
  });
}

}  // namespace fakenpu::generator
