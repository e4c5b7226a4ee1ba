// Making, asking about and destroying HCCL's communicators.
#include <fmt/core.h>

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <set>

#include "stubs/catalog/function_id.h"
#include "stubs/core/apis.h"
#include "stubs/hccl/hccl.h"

namespace fakenpu::model {
namespace {

using links::Communicator;
using links::Demand;
using links::Error;
using links::Group;

// What starts an HcclCommConfig.
struct ConfigHeader {
  size_t size;
  uint32_t magic;
  uint32_t version;
};

struct Determinism {
  int32_t level = 0;
};

scenario::Duration Seconds(double seconds) {
  return std::chrono::duration_cast<scenario::Duration>(std::chrono::duration<double>(seconds));
}

double NumberFrom(const char* variable, double usual, double least, double most) {
  const char* text = std::getenv(variable);
  if (text == nullptr || *text == '\0') return usual;
  char* end = nullptr;
  const double number = std::strtod(text, &end);
  Demand(*end == '\0' && number >= least && number <= most, Error::kInvalid,
         fmt::format("{} must be a number from {} to {}", variable, least, most).c_str());
  return number;
}

// What the environment and a configuration ask of a communicator.
class Settings {
 public:
  explicit Settings(const HcclCommConfig* config) {
    if (config == nullptr) return;
    ConfigHeader header{};
    std::memcpy(&header, config->reserved, sizeof header);
    Demand(header.magic == HCCL_COMM_CONFIG_MAGIC_WORD, Error::kInvalid,
           "call HcclCommConfigInit on the configuration");
    if (header.size > offsetof(HcclCommConfig, hcclCommName))
      name_.assign(config->hcclCommName, strnlen(config->hcclCommName, COMM_NAME_MAX_LENGTH - 1));
    if (header.size > offsetof(HcclCommConfig, hcclAlgo) && config->hcclExecTimeOut >= 0)
      task_seconds_ = config->hcclExecTimeOut;
  }

  HcclComm Open(Communicator& communicator) const {
    constexpr double kSecondsToTellOfFailure = 20;
    if (!name_.empty()) communicator.name = name_;
    if (task_seconds_ != 0) communicator.patience = Seconds(task_seconds_);
    communicator.Open(Seconds(connect_seconds_ + kSecondsToTellOfFailure));
    return communicator.handle();
  }

 private:
  double connect_seconds_ = NumberFrom("HCCL_CONNECT_TIMEOUT", 120, 120, 7200);
  double task_seconds_ = NumberFrom("HCCL_EXEC_TIMEOUT", 1836, 0, INT32_MAX);
  std::string name_;
};

void CheckSize(uint32_t ranks) {
  Demand(ranks != 0, Error::kInvalid, "there must be at least one rank");
  if (ranks > links::kMostRanks) NotModelled(fmt::format("more than {} ranks", links::kMostRanks));
}

HcclResult Join(uint32_t ranks, const HcclRootInfo* root_info, uint32_t rank, const HcclCommConfig* config,
                HcclComm* comm) {
  return WithRuntimeErrorsAs(HCCL_E_RUNTIME, [&] {
    const links::Invitation invitation = ReadRootInfo(NotNull(root_info));
    NotNull(comm);
    Demand(rank < ranks, Error::kInvalid, "the rank must be less than the number of ranks");
    CheckSize(ranks);
    const Settings settings(config);
    *comm =
        settings.Open(*std::make_shared<Communicator>(device::CurrentDevice(), invitation, Group::kTeam, ranks, rank));
  });
}

}  // namespace

HcclResult HcclGetRootInfo(HcclRootInfo* rootInfo) {
  return WithRuntimeErrorsAs(HCCL_E_RUNTIME, [&] {
    NotNull(rootInfo);
    device::CurrentDevice();
    WriteRootInfo(Group::kTeam, *rootInfo);
  });
}

HcclResult HcclCommInitRootInfo(uint32_t nRanks, const HcclRootInfo* rootInfo, uint32_t rank, HcclComm* comm) {
  return Join(nRanks, rootInfo, rank, nullptr, comm);
}

HcclResult HcclCommInitRootInfoConfig(uint32_t nRanks, const HcclRootInfo* rootInfo, uint32_t rank,
                                      const HcclCommConfig* config, HcclComm* comm) {
  return Join(nRanks, rootInfo, rank, &NotNull(config), comm);
}

HcclResult HcclCommInitAll(uint32_t ndev, int32_t* devices, HcclComm* comms) {
  return WithRuntimeErrorsAs(HCCL_E_RUNTIME, [&] {
    NotNull(devices);
    NotNull(comms);
    CheckSize(ndev);
    Demand(std::set(devices, devices + ndev).size() == ndev, Error::kInvalid, "a device is listed twice");
    const Settings settings(nullptr);
    device::Machine& machine = device::TheMachine();
    for (uint32_t rank = 0; rank < ndev; ++rank) machine.DeviceAt(devices[rank]).RequireWorking();
    const links::Invitation invitation = links::Invite(machine, Group::kTeam);
    std::vector<std::shared_ptr<Communicator>> ranks;
    for (uint32_t rank = 0; rank < ndev; ++rank)
      ranks.push_back(
          std::make_shared<Communicator>(machine.DeviceAt(devices[rank]), invitation, Group::kTeam, ndev, rank));
    for (uint32_t rank = 0; rank < ndev; ++rank) comms[rank] = settings.Open(*ranks[rank]);
  });
}

HcclResult HcclCommDestroy(HcclComm comm) {
  TeamOf(comm).Destroy();
  return HCCL_SUCCESS;
}

HcclResult HcclGetRankSize(HcclComm comm, uint32_t* rankSize) {
  NotNull(rankSize) = TeamOf(comm).size;
  return HCCL_SUCCESS;
}

HcclResult HcclGetRankId(HcclComm comm, uint32_t* rank) {
  NotNull(rank) = TeamOf(comm).rank;
  return HCCL_SUCCESS;
}

HcclResult HcclGetCommName(HcclComm comm, char* commName) {
  const std::string& name = TeamOf(comm).name;
  std::memcpy(&NotNull(commName), name.c_str(), name.size() + 1);
  return HCCL_SUCCESS;
}

HcclResult HcclGetCommAsyncError(HcclComm comm, HcclResult* asyncError) {
  Communicator& communicator = TeamOf(comm);
  NotNull(asyncError) = HCCL_SUCCESS;
  communicator.LookAround();
  for (uint32_t rank = 0; rank < communicator.size; ++rank) {
    if (communicator.FateOf(rank) == Communicator::Fate::kDead) *asyncError = HCCL_E_REMOTE;
  }
  return HCCL_SUCCESS;
}

const char* HcclGetErrorString(HcclResult code) {
  for (const catalog::Constant& known : Functions()[static_cast<uint32_t>(FunctionId::HcclSend)].convention->codes) {
    if (known.value == code) return known.name;
  }
  return "unknown error";
}

uint32_t HcclGetCommConfigCapability() { return HCCL_COMM_CONFIG_RESERVED; }

void HcclCommConfigInit(HcclCommConfig* config) {
  if (config == nullptr) return;
  *config = {};
  const ConfigHeader header{sizeof *config, HCCL_COMM_CONFIG_MAGIC_WORD, HCCL_COMM_CONFIG_VERSION};
  std::memcpy(config->reserved, &header, sizeof header);
  config->hcclBufferSize = config->hcclDeterministic = config->hcclQos = UINT32_MAX;
  config->hcclRdmaTrafficClass = config->hcclRdmaServiceLevel = UINT32_MAX;
  config->hcclExecTimeOut = HCCL_COMM_EXECTIMEOUT_CONFIG_NOT_SET;
  config->hcclSymWinMaxMemSizePerRank = HCCL_DEFAULT_SYMMETRIC_MEMORY_STRIDE;
}

// Our reductions are deterministic at every level.
HcclResult HcclSetConfig(HcclConfig config, HcclConfigValue configValue) {
  Demand(config == HCCL_DETERMINISTIC && configValue.value >= 0 && configValue.value <= 2, Error::kInvalid,
         "only HCCL_DETERMINISTIC can be set, to 0, 1 or 2");
  device::TheMachine().parts.Get<Determinism>().level = configValue.value;
  return HCCL_SUCCESS;
}

HcclResult HcclGetConfig(HcclConfig config, HcclConfigValue* configValue) {
  Demand(config == HCCL_DETERMINISTIC, Error::kInvalid, "there is no such setting");
  NotNull(configValue).value = device::TheMachine().parts.Get<Determinism>().level;
  return HCCL_SUCCESS;
}

}  // namespace fakenpu::model
