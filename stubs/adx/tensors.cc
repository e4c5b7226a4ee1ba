#include "stubs/adx/tensors.h"

#include <algorithm>
#include <deque>

#include "stubs/adx/adx.h"
#include "stubs/device/transfer.h"

namespace fakenpu {
namespace adx {
namespace {

using Adx::TensorType;
using Tensors = std::vector<Adx::TensorInfoV2>;

constexpr size_t kMostBytesOfATensor = 1 << 20;
constexpr size_t kMostBytesKept = 64 << 20;

class KeptDumps {
 public:
  void Add(const TensorDump& dump) {
    bytes_ += dumps.emplace_back(NextSerial(), wire::Encode(dump)).second.size();
    for (; bytes_ > kMostBytesKept && dumps.size() > 1; dumps.pop_front()) bytes_ -= dumps.front().second.size();
  }

  std::deque<std::pair<uint64_t, std::string>> dumps;

 private:
  size_t bytes_ = 0;
};

// Reports and refuses what is not the device's.
Range DeviceRange(const void* address, size_t size) {
  Machine& machine = TheMachine();
  Range range = Resolve(machine, address, size, false);
  if (range.location() == Location::kPageable) {
    machine.Tell(&Watcher::OnBadRange, range, "");
    Refuse(Status::kInvalidValue, "a tensor that is said to be on the device is not");
  }
  return range;
}

std::string BytesOf(const Range& range, size_t most) {
  const Range part = range.Part(0, std::min(range.size, most));
  return {part.Bytes(), part.size};
}

std::string ReadNow(const void* address, size_t size, size_t most) {
  const Range range = DeviceRange(address, size);
  TheMachine().Tell(&UseWatcher::OnAccess, range, false, nullptr);
  return BytesOf(range, most);
}

class DumpWork : public Work {
 public:
  explicit DumpWork(TensorDump dump) : dump_(std::move(dump)) {
    for (const Adx::TensorInfoV2& tensor : dump_.tensors) {
      ranges_.push_back(DeviceRange(tensor.tensorAddr, tensor.tensorSize));
    }
  }

  void OnQueued(Task& task) const override {
    for (const Range& range : ranges_) task.Use(range, false);
  }

  Progress Run(Task& task) const override {
    TensorDump dump = dump_;
    for (const Range& range : ranges_) {
      task.Touch(range, false);
      dump.contents.push_back(BytesOf(range, kMostBytesOfATensor));
    }
    task.stream->machine().parts.Get<KeptDumps>().Add(dump);
    return {};
  }

 private:
  TensorDump dump_;
  std::vector<Range> ranges_;
};

// The library has one code for whatever the runtime refuses it.
template <typename Job>
int32_t FailingWith(int32_t status, const Job& job) {
  try {
    job();
  } catch (const Refusal& refusal) {
    Refuse(static_cast<Status>(status), refusal.reason);
  }
  return 0;
}

// The call's first three arguments are the operator's type, its name and its tensors.
int32_t DumpTensors(aclrtStream handle, bool wait) {
  const Settings& settings = TheSettings();
  if (settings.has_chunk_callback) NotModelled("a callback from acldumpRegCallback, which expects the vendor's format");
  const std::string mode =
      settings.IsOn(Adx::DumpType::OPERATOR) ? settings.configs.at(Adx::DumpType::OPERATOR).dumpMode : "all";
  TensorDump dump{Argument<std::string>(0), Argument<std::string>(1), {}, {}};
  for (const Adx::TensorInfoV2& tensor : Argument<Tensors>(2)) {
    const bool wanted = (tensor.type == TensorType::INPUT && mode != "output") ||
                        (tensor.type == TensorType::OUTPUT && mode != "input");
    if (wanted && tensor.tensorAddr != nullptr && tensor.tensorSize != 0 && tensor.placement == Adx::kOnDeviceHbm) {
      dump.tensors.push_back(tensor);
    }
  }
  return FailingWith(Adx::ADUMP_FAILED, [&] {
    const auto stream = OwnStream(handle).Shared<Stream>();
    stream->Enqueue(std::make_shared<DumpWork>(std::move(dump)));
    if (wait) stream->Synchronize(kForever);
  });
}

bool DumpsData(bool operators_on) { return operators_on || TheSettings().IsOn(Adx::DumpType::OP_OVERFLOW); }

int32_t DumpOperator(aclrtStream stream) {
  const Settings& settings = TheSettings();
  const bool on = settings.IsOn(Adx::DumpType::OPERATOR) && (settings.dump_switch & Adx::OPERATOR_KERNEL_DUMP) != 0;
  return DumpsData(on) ? DumpTensors(stream, true) : Adx::ADUMP_SUCCESS;
}

void PrintWorkspace(const void* address, size_t size, aclrtStream stream, const char* type, bool wait) {
  try {
    if (wait) OwnStream(stream).Synchronize(kForever);
  } catch (const Refusal&) {
    // What the kernel printed before it failed is wanted all the more.
  }
  if (address == nullptr || size == 0) return;
  Adx::TensorInfoV2 tensor{};
  tensor.type = TensorType::WORKSPACE;
  tensor.tensorAddr = static_cast<int64_t*>(const_cast<void*>(address));
  tensor.tensorSize = size;
  TheMachine().parts.Get<KeptDumps>().Add(
      {type != nullptr ? type : "", "", {tensor}, {ReadNow(address, size, kMostBytesOfATensor)}});
}

bool IsSavable(const acldumpTensorInfo& tensor) {
  return tensor.shapeNum <= ACL_DUMP_MAX_SHAPE_NUM && tensor.originShapeNum <= ACL_DUMP_MAX_SHAPE_NUM &&
         static_cast<uint32_t>(tensor.type) <= ACL_DUMP_TENSOR_WORKSPACE && tensor.addrType == ACL_DUMP_ADDR_RAW &&
         tensor.placement == ACL_DUMP_PLACEMENT_DEVICE && tensor.tensorAddr != nullptr && tensor.tensorSize != 0;
}

}  // namespace

std::vector<TensorDump> TensorDumpsSince(uint64_t serial) {
  std::vector<TensorDump> dumps;
  for (const auto& [number, bytes] : TheMachine().parts.Get<KeptDumps>().dumps) {
    if (number > serial) dumps.push_back(wire::Decode<TensorDump>(bytes.data()));
  }
  return dumps;
}

}  // namespace adx

namespace model {

using adx::RequireDump;

int32_t AdumpDumpTensorV2(const std::string& /*opType*/, const std::string& /*opName*/,
                          const std::vector<Adx::TensorInfoV2>& /*tensors*/, aclrtStream stream) {
  return adx::DumpOperator(stream);
}

int32_t AdumpDumpTensor(const std::string& /*opType*/, const std::string& /*opName*/,
                        const std::vector<Adx::TensorInfo>& /*tensors*/, aclrtStream stream) {
  return adx::DumpOperator(stream);
}

int32_t AdumpDumpTensorWithCfg(const std::string& /*opType*/, const std::string& /*opName*/,
                               const std::vector<Adx::TensorInfo>& /*tensors*/, aclrtStream stream,
                               const Adx::DumpCfg& dumpCfg) {
  if (!adx::DumpsData(adx::TheSettings().IsOn(Adx::DumpType::OPERATOR))) return Adx::ADUMP_SUCCESS;
  RequireDump(dumpCfg.numAttrs == 0 || dumpCfg.attrs != nullptr, "the attributes are null");
  const bool wait = std::any_of(dumpCfg.attrs, dumpCfg.attrs + dumpCfg.numAttrs, [](const Adx::DumpAttr& attribute) {
    return attribute.id == Adx::DUMP_ATTR_STREAM_MODEL && attribute.value.streamModel != 0;
  });
  return adx::DumpTensors(stream, wait);
}

void AdumpPrintWorkSpace(const void* workSpaceAddr, const size_t dumpWorkSpaceSize, aclrtStream stream,
                         const char* opType, bool enableSync) {
  adx::PrintWorkspace(workSpaceAddr, dumpWorkSpaceSize, stream, opType, enableSync);
}

void AdumpPrintWorkSpace(const void* workSpaceAddr, const size_t dumpWorkSpaceSize, aclrtStream stream,
                         const char* opType) {
  adx::PrintWorkspace(workSpaceAddr, dumpWorkSpaceSize, stream, opType, true);
}

// Only device code writes time stamps, so there are none to add.
void AdumpPrintAndGetTimeStampInfo(const void* workSpaceAddr, const size_t dumpWorkSpaceSize, aclrtStream stream,
                                   const char* opType, std::vector<MsprofAicTimeStampInfo>& /*timeStampInfo*/) {
  adx::PrintWorkspace(workSpaceAddr, dumpWorkSpaceSize, stream, opType, true);
}

// It decides only whether device code's time stamps are printed.
void AdumpPrintSetConfig(const Adx::AdumpPrintConfig& /*config*/) {}

aclError acldumpSaveExceptionInfo(const char* fileName, const char* /*userTag*/, const acldumpTensorInfo* tensors,
                                  size_t tensorCount) {
  RequireDump(fileName != nullptr && *fileName != '\0' && !adx::LeadsUpwards(fileName),
              "the file's name is null or empty, or holds ..", ACL_ERROR_INVALID_PARAM);
  RequireDump(tensors != nullptr && tensorCount != 0, "there is no tensor", ACL_ERROR_INVALID_PARAM);
  const std::string folder = adx::ExceptionFolderOfDevice();
  for (size_t index = 0; index < tensorCount; ++index) {
    RequireDump(adx::IsSavable(tensors[index]), "a tensor is not a raw, non-empty one on the device",
                ACL_ERROR_INVALID_PARAM);
  }
  return adx::FailingWith(ACL_ERROR_FAILURE, [&] {
    std::string bytes;
    for (size_t index = 0; index < tensorCount; ++index) {
      bytes += adx::ReadNow(tensors[index].tensorAddr, tensors[index].tensorSize, SIZE_MAX);
    }
    adx::SaveFile(folder, fileName + (".custom." + adx::TimeStamp()), bytes, true, ACL_ERROR_FAILURE);
  });
}

}  // namespace model
}  // namespace fakenpu
