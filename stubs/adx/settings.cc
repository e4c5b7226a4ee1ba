// Switching dumps on and off, and telling the modules that asked to know.
#include <algorithm>
#include <array>
#include <ctime>
#include <filesystem>

#include "stubs/adx/adx.h"
#include "stubs/adx/operators.h"
#include "stubs/adx/rings.h"
#include "stubs/core/descriptor.h"

namespace fakenpu {
namespace adx {
namespace {

using Adx::DumpType;

constexpr uint64_t kSwitchMask = 0xffffffff;

bool IsSwitchedOn(const Adx::DumpConfig& config) { return config.dumpStatus == "on" || config.dumpStatus == "ON"; }
bool IsSwitchedOff(const Adx::DumpConfig& config) { return config.dumpStatus == "off" || config.dumpStatus == "OFF"; }

void ConfigureExceptions(Settings& settings, DumpType type, const Adx::DumpConfig& config) {
  const bool on = IsSwitchedOn(config);
  if (!on && !IsSwitchedOff(config)) return;  // The library only logs it.
  if (std::exchange(settings.on_by_scenario, false)) settings.configs.erase(DumpType::ARGS_EXCEPTION);
  // The first exception dump stays until it is switched off, which the detailed one never is.
  if (on && settings.DumpsExceptions()) return;
  settings.dump_switch = config.dumpSwitch & kSwitchMask;
  if (!on && (type == DumpType::AIC_ERR_DETAIL_DUMP || settings.configs.erase(type) == 0)) return;
  settings.exception_path = config.dumpPath;
  if (!on) return;
  settings.configs[type] = config;
  if (type != DumpType::EXCEPTION) TheRings().Open();
  WatchForTaskFailures();
}

void ConfigureData(Settings& settings, DumpType type, const Adx::DumpConfig& config) {
  RequireDump(type == DumpType::OPERATOR || type == DumpType::OP_OVERFLOW, "there is no such dump type");
  if (IsSwitchedOff(config)) return void(settings.configs.erase(type));
  RequireDump(IsSwitchedOn(config), "dumpStatus must be on or off");
  RequireDump(!config.dumpPath.empty(), "dumpPath is empty");
  if (type == DumpType::OPERATOR) {
    RequireDump(config.dumpMode == "input" || config.dumpMode == "output" || config.dumpMode == "all",
                "dumpMode must be input, output or all");
    RequireDump(std::all_of(config.dumpStatsItem.begin(), config.dumpStatsItem.end(), IsStatistic),
                "dumpStatsItem names an unknown statistic");
  }
  settings.data_path = config.dumpPath + (config.dumpPath.back() == '/' ? "" : "/") + TimeStamp();
  settings.dump_switch = config.dumpSwitch & kSwitchMask;
  settings.configs[type] = config;
  settings.server_users = std::max(settings.server_users, 1U);
}

// Those that registered callbacks, and what they are told.
struct Modules {
  struct Callbacks {
    Adx::AdumpCallback enable;
    Adx::AdumpCallback disable;
  };
  std::map<uint32_t, Callbacks> callbacks;
  std::string config_text;
  std::set<DumpType> opened_by_text;
};

Modules& TheModules() { return TheMachine().parts.Get<Modules>(); }

int32_t Tell(Adx::AdumpCallback callback) {
  const uint64_t dump_switch = TheSettings().dump_switch;
  const std::string text = TheModules().config_text;
  const Unlocked unlocked;
  return callback(dump_switch, text.c_str(), static_cast<int32_t>(text.size()));
}

void TellOfEnvironment(Adx::AdumpCallback enable) {
  constexpr uint64_t kArgumentsLevel = 4;
  constexpr uint64_t kNormalLevel = 8;
  const Settings& settings = TheSettings();
  if (!settings.on_by_environment || !settings.DumpsExceptions()) return;
  const uint64_t level = settings.IsOn(DumpType::EXCEPTION) ? kNormalLevel : kArgumentsLevel;
  const Unlocked unlocked;
  enable(level, nullptr, 0);
}

void TellAll(Adx::AdumpCallback Modules::Callbacks::*which) {
  const auto callbacks = TheModules().callbacks;
  for (const auto& [module, pair] : callbacks) Tell(pair.*which);
}

}  // namespace

bool IsStatistic(std::string_view name) {
  constexpr std::array<std::string_view, 7> kNames{"Max",          "Min",          "Avg",   "Nan",
                                                   "Negative Inf", "Positive Inf", "L2norm"};
  name.remove_prefix(std::min(name.size(), name.find_first_not_of(" \t")));
  return std::count(kNames.begin(), kNames.end(), name.substr(0, name.find_last_not_of(" \t") + 1)) != 0;
}

std::string TimeStamp() {
  const time_t now = time(nullptr);
  tm parts{};
  std::array<char, 16> text{};
  return {text.data(), strftime(text.data(), text.size(), "%Y%m%d%H%M%S", localtime_r(&now, &parts))};
}

void Settings::Configure(DumpType type, const Adx::DumpConfig& config) {
  IsExceptionType(type) ? ConfigureExceptions(*this, type, config) : ConfigureData(*this, type, config);
}

bool Settings::IsEnabled(DumpType type) const {
  if (forced_switch) return *forced_switch;
  if (type == DumpType::OPERATOR) return IsOn(type) && (dump_switch & Adx::OPERATOR_KERNEL_DUMP) != 0;
  return IsOn(type) || (type == DumpType::ARGS_EXCEPTION && IsOn(DumpType::AIC_ERR_DETAIL_DUMP));
}

bool Settings::DumpsExceptions() const {
  return std::any_of(configs.begin(), configs.end(), [](const auto& entry) { return IsExceptionType(entry.first); });
}

Settings& TheSettings() {
  Machine& machine = TheMachine();
  if (auto* settings = machine.parts.Find<Settings>()) return *settings;
  auto& settings = machine.parts.Get<Settings>();
  if (const auto wanted = ConfigOfEnvironment()) {
    settings.Configure(wanted->first, wanted->second);
    settings.on_by_environment = true;
  } else if (machine.config.dump_rings) {
    Adx::DumpConfig config;
    config.dumpStatus = "on";
    settings.Configure(DumpType::ARGS_EXCEPTION, config);
    settings.on_by_scenario = true;
  }
  return settings;
}

}  // namespace adx

namespace model {

using adx::RequireDump;
using adx::TheModules;
using adx::TheSettings;

int AdxDataDumpServerInit() {
  ++TheSettings().server_users;
  return Adx::ADUMP_SUCCESS;
}

int AdxDataDumpServerUnInit() {
  if (uint32_t& users = TheSettings().server_users; users != 0) --users;
  return Adx::ADUMP_SUCCESS;
}

bool AdumpIsDumpEnable(Adx::DumpType dumpType) { return TheSettings().IsEnabled(dumpType); }

bool AdumpIsDumpEnable(Adx::DumpType dumpType, uint64_t& dumpSwitch) {
  dumpSwitch = TheSettings().dump_switch;
  return TheSettings().IsEnabled(dumpType);
}

uint64_t AdumpGetDumpSwitch(const Adx::DumpType dumpType) {
  const adx::Settings& settings = TheSettings();
  if (!settings.IsEnabled(dumpType)) return 0;
  return settings.forced_switch || adx::IsExceptionType(dumpType) ? 1 : settings.dump_switch;
}

int32_t AdumpSetDumpConfig(Adx::DumpType dumpType, const Adx::DumpConfig& /*dumpConfig*/) {
  TheSettings().Configure(dumpType, adx::Argument<Adx::DumpConfig>(1));
  return Adx::ADUMP_SUCCESS;
}

int32_t AdumpSetDumpConfig(const Adx::DumpConfigInfo configInfo) {
  RequireDump(configInfo.dumpConfigPath != nullptr, "the configuration's path is null");
  return model::AdumpSetDump(configInfo.dumpConfigData, configInfo.dumpConfigSize);
}

int32_t AdumpSetDump(const char* dumpConfigData, size_t dumpConfigSize) {
  RequireDump(dumpConfigData != nullptr && dumpConfigSize != 0, "the configuration is null or empty");
  const auto wanted = adx::ParseConfig({dumpConfigData, dumpConfigSize});
  adx::Settings& settings = TheSettings();
  if (!wanted || (adx::IsExceptionType(wanted->first) && settings.DumpsExceptions() && !settings.on_by_scenario)) {
    return Adx::ADUMP_SUCCESS;
  }
  settings.Configure(wanted->first, wanted->second);
  TheModules().config_text.assign(dumpConfigData, dumpConfigSize);
  TheModules().opened_by_text.insert(wanted->first);
  const auto callbacks = TheModules().callbacks;
  for (const auto& [module, pair] : callbacks) {
    adx::TellOfEnvironment(pair.enable);
    adx::Tell(pair.enable);
  }
  return Adx::ADUMP_SUCCESS;
}

int32_t AdumpUnSetDump() {
  adx::Settings& settings = TheSettings();
  Adx::DumpConfig off;
  off.dumpStatus = "off";
  off.dumpSwitch = 0;
  for (const Adx::DumpType type : std::exchange(TheModules().opened_by_text, {})) {
    if (settings.IsEnabled(type)) settings.Configure(type, off);
  }
  adx::TellAll(&adx::Modules::Callbacks::disable);
  TheModules().config_text.clear();
  settings.server_users = 0;
  return Adx::ADUMP_SUCCESS;
}

int32_t AdumpRegisterCallback(uint32_t moduleId, Adx::AdumpCallback enableFunc, Adx::AdumpCallback disableFunc) {
  RequireDump(enableFunc != nullptr && disableFunc != nullptr, "a callback is null");
  TheModules().callbacks[moduleId] = {enableFunc, disableFunc};
  adx::TellOfEnvironment(enableFunc);
  if (TheModules().config_text.empty()) return Adx::ADUMP_SUCCESS;
  return adx::Tell(TheSettings().dump_switch != 0 ? enableFunc : disableFunc);
}

aclError aclopStartDumpArgs(uint32_t dumpType, const char* path) {
  adx::Settings& settings = TheSettings();
  RequireDump(path != nullptr && (dumpType & ACL_OP_DUMP_OP_AICORE_ARGS) != 0, "the path is null or the type unknown",
              ACL_ERROR_FAILURE);
  RequireDump((settings.dump_switch & Adx::OP_INFO_RECORD_DUMP) == 0, "it has been started already", ACL_ERROR_FAILURE);
  std::error_code error;
  std::filesystem::create_directories(path, error);
  RequireDump(!error && access(path, R_OK | W_OK) == 0, "the path is not a folder that can be written",
              ACL_ERROR_FAILURE);
  settings.dump_switch |= Adx::OP_INFO_RECORD_DUMP;
  settings.arguments_path = path;
  adx::TellAll(&adx::Modules::Callbacks::enable);
  return ACL_SUCCESS;
}

aclError aclopStopDumpArgs(uint32_t dumpType) {
  uint64_t& dump_switch = TheSettings().dump_switch;
  if ((dumpType & ACL_OP_DUMP_OP_AICORE_ARGS) == 0 || (dump_switch & Adx::OP_INFO_RECORD_DUMP) == 0) return ACL_SUCCESS;
  dump_switch &= ~Adx::OP_INFO_RECORD_DUMP;
  adx::TellAll(&adx::Modules::Callbacks::disable);
  return ACL_SUCCESS;
}

aclError acldumpRegCallback(int32_t (*const messageCallback)(const acldumpChunk*, int32_t), int32_t flag) {
  RequireDump(messageCallback != nullptr && flag == 0, "the callback is null or the flag not 0", ACL_ERROR_FAILURE);
  TheSettings().has_chunk_callback = true;
  return ACL_SUCCESS;
}

void acldumpUnregCallback() { TheSettings().has_chunk_callback = false; }

}  // namespace model
}  // namespace fakenpu
