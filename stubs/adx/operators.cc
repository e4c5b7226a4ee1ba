#include "stubs/adx/operators.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <deque>

#include "stubs/adx/adx.h"
#include "stubs/device/address_space.h"
#include "stubs/rt/exception_info.h"

namespace fakenpu {
namespace adx {
namespace {

constexpr size_t kMostOperators = 2048 * 2048 / 20;
constexpr size_t kFailuresRemembered = 64;

struct Operator {
  Adx::OperatorInfoV2 info;
  uint64_t serial;
  Origin added;
  bool delivered;
};

struct Operators {
  std::deque<Operator> aging;
  std::map<std::pair<uint32_t, uint32_t>, std::deque<Operator>> resident;  // By device and stream.
  std::deque<TaskFailure> unnamed;  // A task may fail before the framework has had time to describe it.
  std::vector<Adx::ExceptionDumpCallback> callbacks;
};

Operators& TheOperators() { return TheMachine().parts.Get<Operators>(); }

bool Describes(const Operator& known, const TaskFailure& failure) {
  const Adx::OperatorInfoV2& info = known.info;
  return known.delivered && info.deviceId == failure.logic_device && info.streamId == failure.stream_id &&
         info.taskId == failure.task_id;
}

void Name(const Operator& known, const TaskFailure& failure) {
  Report(FindingKind::kExceptionDump,
         fmt::format("operator {} ({}) failed with {}: task {} of stream {} on device {}", known.info.opName,
                     known.info.opType, static_cast<int32_t>(failure.status), failure.task_id, failure.stream_id,
                     failure.logic_device),
         known.added);
}

bool NameOperatorOf(const TaskFailure& failure, Operators& operators) {
  const auto name_from = [&](const std::deque<Operator>& list) {
    const auto found = std::find_if(list.begin(), list.end(), [&](const auto& one) { return Describes(one, failure); });
    if (found != list.end()) Name(*found, failure);
    return found != list.end();
  };
  const auto resident = operators.resident.find({failure.logic_device, failure.stream_id});
  return name_from(operators.aging) || (resident != operators.resident.end() && name_from(resident->second));
}

bool IsWorthADump(Status status) {
  constexpr std::array kExempt{ACL_ERROR_RT_AICORE_OVER_FLOW, ACL_ERROR_RT_AIVEC_OVER_FLOW,
                               ACL_ERROR_RT_DEVICE_MEM_ERROR, ACL_ERROR_RT_SUSPECT_REMOTE_ERROR,
                               ACL_ERROR_RT_LINK_ERROR};
  return std::count(kExempt.begin(), kExempt.end(), static_cast<int32_t>(status)) == 0;
}

void AskForMore(Adx::ExceptionDumpCallback callback, const TaskFailure& failure) {
  rtExceptionInfo_t exception = model::ExceptionInfoOf(failure);
  const std::unique_ptr<void, void (*)(void*)> memory(std::calloc(1, sizeof(Adx::ExceptionDumpInfo)), std::free);
  if (memory == nullptr) return;
  auto* info = new (memory.get()) Adx::ExceptionDumpInfo();
  uint32_t filled = 0;
  auto mode = Adx::ExceptionDumpMode::DUMP_MODE_NONE;
  callback(&exception, info, 1, &filled, &mode);
  // The shapes came from the program's operator new, which is not ours.
  const auto release = reinterpret_cast<void (*)(void*)>(dlsym(RTLD_DEFAULT, "_ZdlPv"));
  for (Adx::TensorInfo& tensor : info->extraTensor) {
    for (int64_t* shape : {tensor.shape.data(), tensor.originShape.data()}) (release ? release : std::free)(shape);
  }
}

// The scheduler calls this with the model unlocked, and expects it so afterwards.
void OnTaskFailure(const Settings& settings, Operators& operators, const TaskFailure& failure) {
  std::vector<Adx::ExceptionDumpCallback> callbacks;
  LockModel();
  if (settings.DumpsExceptions() && IsWorthADump(failure.status)) {
    if (!NameOperatorOf(failure, operators)) {
      operators.unnamed.push_back(failure);
      operators.unnamed.back().work.reset();
      if (operators.unnamed.size() > kFailuresRemembered) operators.unnamed.pop_front();
    }
    if (!settings.IsOn(Adx::DumpType::EXCEPTION)) callbacks = operators.callbacks;
  }
  UnlockModel(CurrentThread());
  for (const Adx::ExceptionDumpCallback callback : callbacks) AskForMore(callback, failure);
}

const Operator& Keep(Adx::OperatorInfoV2 info, bool delivered) {
  Operators& operators = TheOperators();
  auto& list = info.agingFlag ? operators.aging : operators.resident[{info.deviceId, info.streamId}];
  if (list.size() == kMostOperators) list.pop_front();
  return list.emplace_back(Operator{std::move(info), NextSerial(), Here(), delivered});
}

// Frameworks give placeholders for addresses that a dump takes from the launch's arguments, so only an address in
// memory of ours can be known to be wrong. The library itself does not look, and the call goes on.
void CheckTensors(const Adx::OperatorInfoV2& info) {
  for (const Adx::TensorInfoV2& tensor : info.tensorInfos) {
    if (tensor.placement != Adx::kOnDeviceHbm || tensor.tensorSize == 0 ||
        AddressSpace::Get().Find(ToWord<const void*>(tensor.tensorAddr)) == nullptr) {
      continue;
    }
    try {
      Resolve(TheMachine(), tensor.tensorAddr, tensor.tensorSize, false);
    } catch (const Refusal&) {
      continue;
    }
  }
}

int32_t AddOperator() {
  const Operator& added = Keep(Argument<Adx::OperatorInfoV2>(0), true);
  if (TheSettings().DumpsExceptions()) CheckTensors(added.info);
  auto& unnamed = TheOperators().unnamed;
  const auto failure =
      std::find_if(unnamed.begin(), unnamed.end(), [&](const TaskFailure& one) { return Describes(added, one); });
  if (failure != unnamed.end()) {
    Name(added, *failure);
    unnamed.erase(failure);
  }
  return Adx::ADUMP_SUCCESS;
}

}  // namespace

void WatchForTaskFailures() {
  TheMachine().scheduler.failure_callbacks["AdumpException"] =
      [&settings = TheSettings(), &operators = TheOperators()](const TaskFailure& failure) {
        OnTaskFailure(settings, operators, failure);
      };
}

void KeepUndeliveredOperator(Adx::OperatorInfoV2 info) { Keep(std::move(info), false); }

std::vector<Adx::OperatorInfoV2> OperatorsSince(uint64_t serial) {
  std::map<uint64_t, const Operator*> ordered;
  const auto add = [&](const std::deque<Operator>& list) {
    for (auto one = list.rbegin(); one != list.rend() && one->serial > serial; ++one) ordered[one->serial] = &*one;
  };
  add(TheOperators().aging);
  for (const auto& [stream, list] : TheOperators().resident) add(list);
  std::vector<Adx::OperatorInfoV2> infos;
  infos.reserve(ordered.size());
  for (const auto& [number, known] : ordered) infos.push_back(known->info);
  return infos;
}

}  // namespace adx

namespace model {

int32_t AdumpAddExceptionOperatorInfo(const Adx::OperatorInfo& /*opInfo*/) { return adx::AddOperator(); }
int32_t AdumpAddExceptionOperatorInfoV2(const Adx::OperatorInfoV2& /*opInfo*/) { return adx::AddOperator(); }

int32_t AdumpDelExceptionOperatorInfo(uint32_t deviceId, uint32_t streamId) {
  adx::TheOperators().resident.erase({deviceId, streamId});
  return Adx::ADUMP_SUCCESS;
}

int32_t AdumpRegExceptionDumpCallback(Adx::ExceptionDumpCallback callback) {
  adx::RequireDump(callback != nullptr, "the callback is null", Adx::ADUMP_INPUT_FAILED);
  auto& callbacks = adx::TheOperators().callbacks;
  if (std::count(callbacks.begin(), callbacks.end(), callback) == 0) callbacks.push_back(callback);
  return Adx::ADUMP_SUCCESS;
}

int32_t AdumpUnregExceptionDumpCallback(Adx::ExceptionDumpCallback callback) {
  adx::RequireDump(callback != nullptr, "the callback is null", Adx::ADUMP_INPUT_FAILED);
  auto& callbacks = adx::TheOperators().callbacks;
  callbacks.erase(std::remove(callbacks.begin(), callbacks.end(), callback), callbacks.end());
  return Adx::ADUMP_SUCCESS;
}

}  // namespace model
}  // namespace fakenpu
