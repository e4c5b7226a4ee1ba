// ACL's way to the dump library.
#include "stubs/acl/acl.h"

namespace fakenpu::model {
namespace {

struct ModelDump {
  bool started = false;
};

ModelDump& InitialisedDump() {
  Require(IsInitialised(), "aclInit must be called first", static_cast<Status>(ACL_ERROR_UNINITIALIZE));
  return TheMachine().parts.Get<ModelDump>();
}

ModelDump& StartedDump() {
  ModelDump& dump = InitialisedDump();
  Require(dump.started, "aclmdlInitDump must be called first", static_cast<Status>(ACL_ERROR_DUMP_NOT_RUN));
  return dump;
}

}  // namespace

void ApplyDumpConfig(const std::string& text, const char* path) {
  if (text.empty()) return;
  try {
    model::AdumpSetDumpConfig(Adx::DumpConfigInfo{path, text.data(), text.size()});
  } catch (const Refusal& refusal) {
    const bool invalid = refusal.status == Adx::ADUMP_INPUT_FAILED;
    Refuse(static_cast<Status>(invalid ? ACL_ERROR_INVALID_DUMP_CONFIG : ACL_ERROR_INTERNAL_ERROR), refusal.reason);
  }
}

aclError aclmdlInitDump() {
  if (std::exchange(InitialisedDump().started, true)) return ACL_ERROR_REPEAT_INITIALIZE;
  return model::AdxDataDumpServerInit();
}

aclError aclmdlSetDump(const char* dumpCfgPath) {
  StartedDump();
  RequireGiven(dumpCfgPath);
  ApplyDumpConfig(ReadConfig(dumpCfgPath), dumpCfgPath);
  return ACL_SUCCESS;
}

aclError aclmdlFinalizeDump() {
  StartedDump().started = false;
  return model::AdumpUnSetDump();
}

}  // namespace fakenpu::model
