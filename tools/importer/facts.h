// Turns one header's declarations into catalogue entries.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <set>
#include <string>
#include <vector>

#include "tools/importer/syntax_tree.h"

namespace fakenpu::importer {

// `cursors` are the header's macros and declarations. `seen_by_c` names those that a C compiler sees too, and is null
// if the header is not C. What has no entry is described in `skipped`.
nlohmann::ordered_json FactsOf(const std::vector<CXCursor>& cursors, const std::set<std::string>* seen_by_c,
                               std::vector<std::string>& skipped);

}  // namespace fakenpu::importer
