// Apart from describe.cc, so that only this file pays for compiling the JSON library.
#include <nlohmann/json.hpp>

#include "stubs/core/describe.h"

namespace fakenpu {

void AppendJsonText(std::string& out, std::string_view text) {
  out += nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace fakenpu
