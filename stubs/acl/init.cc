// Initialising and finalizing.
#include <fcntl.h>

#include <nlohmann/json.hpp>

#include "stubs/acl/acl.h"
#include "stubs/core/descriptor.h"
#include "stubs/rt/error_state.h"

namespace fakenpu::model {
namespace {

// What libraries above ACL have asked to be called with.
template <typename Function>
class Callbacks {
 public:
  void Add(aclRegisterCallbackType type, Function function, void* data) {
    RequireGiven(function);
    Require(type == ACL_REG_TYPE_OTHER || all_.count(type) == 0, "that type has a callback already", kInternalError);
    all_.emplace(type, std::pair(function, data));
  }

  void Remove(aclRegisterCallbackType type, Function function) {
    RequireGiven(function);
    const auto [first, last] = all_.equal_range(type);
    const auto found = std::find_if(first, last, [&](const auto& entry) { return entry.second.first == function; });
    Require(found != last, "there is no such callback", kInternalError);
    all_.erase(found);
  }

  // Stops at the first that fails, and returns its status.
  template <typename... Arguments>
  aclError Call(std::initializer_list<aclRegisterCallbackType> types, Arguments... arguments) const {
    const auto all = all_;
    for (const aclRegisterCallbackType type : types) {
      for (auto [entry, last] = all.equal_range(type); entry != last; ++entry) {
        const Unlocked unlocked;
        if (const aclError status = entry->second.first(arguments..., entry->second.second)) return status;
      }
    }
    return ACL_SUCCESS;
  }

 private:
  static constexpr auto kInternalError = static_cast<Status>(ACL_ERROR_INTERNAL_ERROR);

  std::multimap<aclRegisterCallbackType, std::pair<Function, void*>> all_;
};

struct Initialisation {
  Callbacks<aclInitCallbackFunc> on_init;
  Callbacks<aclFinalizeCallbackFunc> on_finalize;
  uint64_t count = 0;
  bool finalized = false;
  bool set_default_device = false;
  std::optional<std::string> first_config;
};

void ApplyConfig(const std::string& text, Initialisation& state) {
  if (text.empty()) return;
  const auto config = nlohmann::json::parse(text, nullptr, false);
  Require(!config.is_discarded(), "the configuration file is not JSON", static_cast<Status>(ACL_ERROR_PARSE_FILE));
  if (const auto mode = config.find("err_msg_mode"); mode != config.end()) {
    RequireValid(*mode == "0" || *mode == "1", R"(err_msg_mode must be "0" or "1")");
    if (*mode == "1") ShareErrorText();
  }
  const auto section = config.find("defaultDevice");
  if (section == config.end() || !section->contains("default_device")) return;
  const auto* id = section->at("default_device").get_ptr<const std::string*>();
  Require(id != nullptr && !id->empty() && id->find_first_not_of("0123456789") == std::string::npos,
          "default_device must be a number in quotes", static_cast<Status>(ACL_ERROR_FAILURE));
  Check(model::rtSetDefaultDeviceId(static_cast<int32_t>(std::strtol(id->c_str(), nullptr, 10))));
  state.set_default_device = true;
}

aclError Finalize(Initialisation& state) {
  Machine& machine = TheMachine();
  Check(state.on_finalize.Call(
      {ACL_REG_TYPE_ACL_OP_COMPILER, ACL_REG_TYPE_ACL_MODEL, ACL_REG_TYPE_ACL_DVPP, ACL_REG_TYPE_OTHER}));
  if (std::exchange(state.set_default_device, false)) machine.default_device.reset();
  state.count = 0;
  state.finalized = true;
  machine.NoteFinalize(true);
  return ACL_SUCCESS;
}

}  // namespace

std::string ReadConfig(const char* path) {
  if (path == nullptr || *path == '\0') return "";
  const Descriptor file(open(path, O_RDONLY | O_CLOEXEC));
  Require(file.get() >= 0, "the configuration file cannot be opened", static_cast<Status>(ACL_ERROR_INVALID_FILE));
  return ReadAll(file.get());
}

bool IsInitialised() { return TheMachine().parts.Get<Initialisation>().count != 0; }

aclError aclInit(const char* configPath) {
  Machine& machine = TheMachine();
  auto& state = machine.parts.Get<Initialisation>();
  if (state.count != 0) {
    ++state.count;
    return ACL_ERROR_REPEAT_INITIALIZE;
  }
  const std::string config = ReadConfig(configPath);
  RequireValid(config == state.first_config.value_or(config),
               "the configuration differs from that of the first aclInit");
  ApplyConfig(config, state);
  ApplyDumpConfig(config, configPath);
  // Before the callbacks, during which other threads can call.
  state.first_config = config;
  state.count = 1;
  machine.NoteFinalize(false);
  machine.NoteStart();
  if (const aclError status = state.on_init.Call(
          {ACL_REG_TYPE_ACL_MODEL, ACL_REG_TYPE_ACL_OP_EXECUTOR, ACL_REG_TYPE_ACL_DVPP, ACL_REG_TYPE_OTHER},
          config.c_str(), config.size())) {
    state.count = 0;
    return status;
  }
  state.first_config = config;
  state.finalized = false;
  return ACL_SUCCESS;
}

aclError aclInitCallbackRegister(aclRegisterCallbackType type, aclInitCallbackFunc cbFunc, void* userData) {
  auto& state = TheMachine().parts.Get<Initialisation>();
  state.on_init.Add(type, cbFunc, userData);
  if (state.count == 0) return ACL_SUCCESS;
  const std::string config = state.first_config.value_or("");
  const Unlocked unlocked;
  cbFunc(config.c_str(), config.size(), userData);
  return ACL_SUCCESS;
}

aclError aclInitCallbackUnRegister(aclRegisterCallbackType type, aclInitCallbackFunc cbFunc) {
  TheMachine().parts.Get<Initialisation>().on_init.Remove(type, cbFunc);
  return ACL_SUCCESS;
}

aclError aclFinalizeCallbackRegister(aclRegisterCallbackType type, aclFinalizeCallbackFunc cbFunc, void* userData) {
  TheMachine().parts.Get<Initialisation>().on_finalize.Add(type, cbFunc, userData);
  return ACL_SUCCESS;
}

aclError aclFinalizeCallbackUnRegister(aclRegisterCallbackType type, aclFinalizeCallbackFunc cbFunc) {
  TheMachine().parts.Get<Initialisation>().on_finalize.Remove(type, cbFunc);
  return ACL_SUCCESS;
}

aclError aclFinalize() {
  auto& state = TheMachine().parts.Get<Initialisation>();
  return state.finalized ? ACL_ERROR_REPEAT_FINALIZE : Finalize(state);
}

aclError aclFinalizeReference(uint64_t* refCount) {
  auto& state = TheMachine().parts.Get<Initialisation>();
  if (refCount != nullptr) *refCount = state.count - std::min<uint64_t>(state.count, 1);
  if (state.count == 0) return ACL_ERROR_REPEAT_FINALIZE;
  return --state.count == 0 ? Finalize(state) : ACL_SUCCESS;
}

}  // namespace fakenpu::model
