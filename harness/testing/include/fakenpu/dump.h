// What the program has given the dump library. The names are those of the DumpStub that this replaces.
#pragma once

#include <array>
#include <list>
#include <map>
#include <string>
#include <vector>

#include "fakenpu/internal/results.h"

namespace fakenpu {
inline namespace FAKENPU_ABI {

// Empty if the operator has no such entry.
inline std::string AdxGetAdditionalInfo(const Adx::OperatorInfoV2& info, const std::string& key) {
  return info.additionalInfo.count(key) != 0 ? info.additionalInfo.at(key) : std::string();
}

inline std::string AdxGetTilingKey(const Adx::OperatorInfoV2& info) {
  return AdxGetAdditionalInfo(info, Adx::DUMP_ADDITIONAL_TILING_KEY);
}

inline bool AdxGetArgsInfo(const Adx::OperatorInfoV2& info, void*& address, uint64_t& length) {
  for (const Adx::DeviceInfo& block : info.deviceInfos) {
    if (block.name != Adx::DEVICE_INFO_NAME_ARGS) continue;
    address = block.addr;
    length = block.length;
    return true;
  }
  return false;
}

// `index` counts only workspaces.
inline bool AdxGetWorkspaceInfo(const Adx::OperatorInfoV2& info, uint32_t index, void*& address, uint64_t& length) {
  for (const Adx::TensorInfoV2& tensor : info.tensorInfos) {
    if (tensor.type != Adx::TensorType::WORKSPACE || index-- != 0) continue;
    address = tensor.tensorAddr;
    length = tensor.tensorSize;
    return true;
  }
  return false;
}

// A list that it returns is a snapshot, which lasts as long as the Npu or Scope. For one thread at a time.
class Dump : public internal::Results {
 public:
  using Units = std::vector<std::vector<uint64_t>>;

  explicit Dump(FakenpuTest* test) : Results(test) { since_.fill(fakenpu_dump_now()); }

  // Oldest first; those of calls that were scripted to fail too.
  const std::vector<Adx::OperatorInfoV2>& GetOpInfos() const { return Snapshot(Part::kOperators, operators_); }

  bool GetOpInfo(uint32_t device_id, uint32_t stream_id, uint32_t task_id, Adx::OperatorInfoV2& info) const {
    for (const Adx::OperatorInfoV2& known : GetOpInfos()) {
      if (known.deviceId != device_id || known.streamId != stream_id || known.taskId != task_id) continue;
      info = known;
      return true;
    }
    return false;
  }

  void AddOpInfo(const Adx::OperatorInfoV2& info) { fakenpu_dump_add_operator(wire::Encode(info).data()); }
  void ClearOpInfos() { Forget(Part::kOperators); }

  // One unit for each call that took space in the ring, with what the program has written there.
  const Units& GetUnits() const { return Snapshot(Part::kSizeRing, units_[0]); }
  const Units& GetDynamicUnits() const { return Snapshot(Part::kDynamicRing, units_[1]); }
  const Units& GetStaticUnits() const { return Snapshot(Part::kStaticRing, units_[2]); }

  // The unit itself, by the index that the program was given; null if there is none.
  void* GetByIndex(uint64_t index) const { return fakenpu_dump_unit(Part::kSizeRing, index); }
  void* GetDynamicByIndex(uint64_t index) const { return fakenpu_dump_unit(Part::kDynamicRing, index); }
  void* GetStaticByIndex(uint64_t index) const { return fakenpu_dump_unit(Part::kStaticRing, index); }

  // Forgets the units so far.
  void Clear() {
    for (const Part ring : {Part::kSizeRing, Part::kDynamicRing, Part::kStaticRing}) Forget(ring);
  }

  // Dumped tensors, and printed workspaces.
  const std::vector<TensorDump>& GetTensorDumps() const { return Snapshot(Part::kTensors, tensors_); }

  // Of the dumps that are on.
  std::map<Adx::DumpType, Adx::DumpConfig> GetDumpConfigs() const {
    return wire::Decode<std::map<Adx::DumpType, Adx::DumpConfig>>(Bytes(Part::kConfigs).data());
  }
  bool IsDumpEnable(Adx::DumpType type) const { return GetDumpConfigs().count(type) != 0; }
  bool GetDumpPath(Adx::DumpType type, std::string& path) const {
    const auto configs = GetDumpConfigs();
    if (configs.count(type) != 0) path = configs.at(type).dumpPath;
    return configs.count(type) != 0;
  }

  // As AdumpSetDumpConfig, but not a call of the program's.
  int32_t SetDumpConfig(Adx::DumpType type, const Adx::DumpConfig& config) {
    return fakenpu_dump_configure(static_cast<int32_t>(type), wire::Encode(config).data());
  }

  // Makes the library say that every dump is on, or off.
  void SetEnableFlag(bool enabled) { fakenpu_dump_force(enabled); }
  bool GetEnableFlag() const { return fakenpu_dump_enabled(); }

  // The first argument of the function's last call, such as AdumpRegisterCallback's module id; 0 if there was none.
  uint32_t GetCallRecord(const std::string& function, Where where = Where()) const {
    const std::vector<RecordedCall> calls = Calls(function, where);
    return calls.empty() ? 0 : calls.back().Arg<uint32_t>(0, where);
  }

  void Reset() {
    since_.fill(fakenpu_dump_now());
    ClearFuncRet();
    fakenpu_dump_reset();
  }

 private:
  using Part = FakenpuDumpPart;

  template <typename T>
  struct Snapshots {
    std::string latest_bytes;
    std::list<T> all;
  };

  void Forget(Part part) { since_[static_cast<size_t>(part)] = fakenpu_dump_now(); }

  std::string Bytes(Part part) const {
    std::string bytes;
    fakenpu_dump_read(part, since_[static_cast<size_t>(part)], internal::Into(bytes));
    return bytes;
  }

  template <typename T>
  const T& Snapshot(Part part, Snapshots<T>& snapshots) const {
    if (std::string bytes = Bytes(part); bytes != snapshots.latest_bytes) {
      snapshots.all.push_back(wire::Decode<T>(bytes.data()));
      snapshots.latest_bytes.swap(bytes);
    }
    return snapshots.all.back();
  }

  std::array<uint64_t, static_cast<size_t>(Part::kConfigs) + 1> since_{};
  mutable Snapshots<std::vector<Adx::OperatorInfoV2>> operators_;
  mutable Snapshots<std::vector<TensorDump>> tensors_;
  mutable std::array<Snapshots<Units>, 3> units_;
};

}  // namespace FAKENPU_ABI
}  // namespace fakenpu
