// What the dump library's handlers share.
#pragma once

#include <atomic>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "stubs/adx/arguments.h"
#include "stubs/rt/rt.h"

namespace fakenpu::adx {

using namespace device;  // NOLINT(google-build-using-namespace): handlers are written in its terms.

inline void RequireDump(bool holds, const char* reason, int32_t status = Adx::ADUMP_FAILED) {
  Require(holds, reason, static_cast<Status>(status));
}

// Numbers what the library keeps, so that a test can ask for what came after some moment.
inline uint64_t NextSerial() {
  static std::atomic<uint64_t> serial{0};
  return ++serial;
}

constexpr bool IsExceptionType(Adx::DumpType type) {
  return type == Adx::DumpType::EXCEPTION || type == Adx::DumpType::ARGS_EXCEPTION ||
         type == Adx::DumpType::AIC_ERR_DETAIL_DUMP;
}

// Which dumps are on, and where they go.
struct Settings {
  // Refuses the call for a bad configuration.
  void Configure(Adx::DumpType type, const Adx::DumpConfig& config);

  bool IsOn(Adx::DumpType type) const { return configs.count(type) != 0; }
  bool IsEnabled(Adx::DumpType type) const;  // As the library answers.
  bool DumpsExceptions() const;

  std::map<Adx::DumpType, Adx::DumpConfig> configs;  // Of those that are on.
  uint64_t dump_switch = 0;
  std::optional<bool> forced_switch;  // A test's answer to every question of whether a dump is on.
  bool on_by_scenario = false;        // ARGS_EXCEPTION is, which gives way to the program's own choice.
  bool on_by_environment = false;
  uint32_t server_users = 0;
  bool has_chunk_callback = false;
  std::string exception_path;
  std::string data_path;
  std::string arguments_path;
};

// The current machine's.
Settings& TheSettings();

bool IsStatistic(std::string_view name);

// The local time, as the library puts it into names.
std::string TimeStamp();

// The "dump" section of a configuration file. Nothing if it asks for no dump; refuses the call if it is invalid.
std::optional<std::pair<Adx::DumpType, Adx::DumpConfig>> ParseConfig(std::string_view text);

// The exception dump that the environment's variables ask for.
std::optional<std::pair<Adx::DumpType, Adx::DumpConfig>> ConfigOfEnvironment();

// Makes the folder for the current device's exception dumps. Refuses the call if there can be none.
std::string ExceptionFolderOfDevice();

bool LeadsUpwards(std::string_view name);

// Writes a file beneath `folder`. Refuses the call with `status` if it cannot, or the name leads elsewhere.
void SaveFile(const std::string& folder, std::string_view name, std::string_view data, bool append, int32_t status);

}  // namespace fakenpu::adx
