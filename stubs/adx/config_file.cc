// Dump settings that come as JSON, or from the environment.
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <sstream>

#include "stubs/adx/adx.h"

namespace fakenpu::adx {
namespace {

using Adx::DumpType;
using Json = nlohmann::json;

void RequireValid(bool holds, const std::string& reason) {
  RequireDump(holds, reason.c_str(), Adx::ADUMP_INPUT_FAILED);
}

// `allowed` is empty if any text will do.
std::string Text(const Json& dump, const char* key, const char* otherwise,
                 std::initializer_list<std::string_view> allowed = {}) {
  if (!dump.contains(key)) return otherwise;
  std::string text = dump[key];
  RequireValid(allowed.size() == 0 || std::count(allowed.begin(), allowed.end(), text) != 0,
               std::string(key) + " cannot be " + text);
  return text;
}

std::optional<DumpType> TypeOfScene(std::string_view scene) {
  if (scene == "aic_err_brief_dump" || scene == "lite_exception") return DumpType::ARGS_EXCEPTION;
  if (scene == "aic_err_norm_dump") return DumpType::EXCEPTION;
  if (scene == "aic_err_detail_dump") return DumpType::AIC_ERR_DETAIL_DUMP;
  return std::nullopt;
}

std::string Variable(const char* name, const std::string& otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

std::string ExceptionPath(const std::string& otherwise) {
  return Variable("ASCEND_DUMP_PATH", Variable("ASCEND_WORK_PATH", otherwise));
}

void CheckPath(const std::string& path) {
  constexpr size_t kLongest = 512;
  RequireValid(!path.empty() && path.size() <= kLongest, "dump_path is missing, empty or too long");
  const size_t colon = path.find(':');
  if (colon != std::string::npos && path.find_first_not_of("0123456789.") == colon) return;  // On another host.
  struct stat status {};
  RequireValid(stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && access(path.c_str(), R_OK | W_OK) == 0,
               "dump_path is not a folder that can be written");
}

// Such as "0|5|10-20".
void CheckSteps(const std::string& steps) {
  const auto number = [](const std::string& text) {
    RequireValid(!text.empty() && text.find_first_not_of("0123456789") == std::string::npos,
                 "dump_step must be numbers and ranges, parted by |");
    return std::strtoull(text.c_str(), nullptr, 10);
  };
  std::istringstream parts(steps);
  for (std::string part; std::getline(parts, part, '|');) {
    const size_t dash = part.find('-');
    RequireValid(number(part.substr(0, dash)) <= number(part.substr(dash + 1)), "a range of dump_step descends");
  }
}

std::optional<std::pair<DumpType, Adx::DumpConfig>> Interpret(const Json& dump) {
  RequireValid(dump.is_object(), "dump must be an object");
  if (dump.empty()) return std::nullopt;
  Adx::DumpConfig config;
  config.dumpStatus = "on";
  config.dumpPath = Text(dump, "dump_path", "");
  config.dumpMode = Text(dump, "dump_mode", "output", {"input", "output", "all"});
  config.dumpData = Text(dump, "dump_data", "", {"tensor", "stats"});
  config.dumpStatsItem = dump.value("dump_stats", std::vector<std::string>());
  RequireValid(std::all_of(config.dumpStatsItem.begin(), config.dumpStatsItem.end(), IsStatistic),
               "dump_stats names an unknown statistic");
  const std::string level = Text(dump, "dump_level", "all", {"op", "kernel", "all"});
  if (level != "all") config.dumpSwitch = level == "op" ? Adx::OPERATOR_OP_DUMP : Adx::OPERATOR_KERNEL_DUMP;
  const bool operators = Text(dump, "dump_op_switch", "off", {"on", "off"}) == "on";
  const bool overflow = Text(dump, "dump_debug", "off", {"on", "off"}) == "on";
  const std::string scene =
      Text(dump, "dump_scene", "",
           {"lite_exception", "aic_err_brief_dump", "aic_err_norm_dump", "aic_err_detail_dump", "watcher"});
  const auto models = dump.value("dump_list", std::vector<Json::object_t>());
  RequireValid(int{operators} + int{overflow} + int{!scene.empty()} <= 1,
               "only one of dump_op_switch, dump_debug and dump_scene may be on");
  if (const std::optional<DumpType> type = TypeOfScene(scene)) {
    config.dumpPath = ExceptionPath(config.dumpPath);
    return std::pair(*type, config);
  }
  RequireValid(scene.empty() || config.dumpMode == "output", "the watcher scene dumps only outputs");
  CheckPath(config.dumpPath);
  if (overflow) return std::pair(DumpType::OP_OVERFLOW, config);
  CheckSteps(Text(dump, "dump_step", ""));
  RequireValid(!dump.contains("dump_stats") || (!config.dumpStatsItem.empty() && config.dumpData == "stats"),
               "dump_stats must not be empty, and needs dump_data to be stats");
  if (models.empty() && !operators && scene.empty()) return std::nullopt;
  return std::pair(DumpType::OPERATOR, config);
}

}  // namespace

std::optional<std::pair<DumpType, Adx::DumpConfig>> ParseConfig(std::string_view text) {
  try {
    const Json file = Json::parse(text);
    return file.contains("dump") ? Interpret(file["dump"]) : std::nullopt;
  } catch (const Json::exception& error) {
    Refuse(static_cast<Status>(Adx::ADUMP_INPUT_FAILED), error.what());
  }
}

std::optional<std::pair<DumpType, Adx::DumpConfig>> ConfigOfEnvironment() {
  const std::string scene = Variable("ASCEND_DUMP_SCENE");
  const std::optional<DumpType> type = scene != "lite_exception" ? TypeOfScene(scene) : std::nullopt;
  Adx::DumpConfig config;
  config.dumpStatus = "on";
  config.dumpPath = type ? ExceptionPath("./") : Variable("NPU_COLLECT_PATH");
  if (config.dumpPath.empty()) return std::nullopt;
  return std::pair(type.value_or(DumpType::EXCEPTION), config);
}

}  // namespace fakenpu::adx
