// Channels: queues of datasets. An entry holds the tensors' bytes, so that a rule's offset counts through those, and
// then a label for each. Its context is their number.
#include "stubs/tdt/dataset.h"

namespace fakenpu::model {
namespace {

struct Endpoint {
  int32_t device;
  uint32_t queue;
};
using Channel = Record<ResourceKind::kChannel, acltdtChannelHandle, Endpoint>;

struct Label {
  int32_t kind;
  int32_t type;
  uint64_t size;
  uint64_t rank;
  std::array<int64_t, kMostDimensions> dimensions;
};

std::vector<Tensor> Unpack(const std::vector<char>& entry, uint64_t count) {
  const auto require_whole = [](bool holds) {
    Require(holds, "the entry is not a dataset", static_cast<Status>(ACL_ERROR_FAILURE));
  };
  require_whole(count <= entry.size() / sizeof(Label));
  const size_t data_size = entry.size() - count * sizeof(Label);
  std::vector<Tensor> tensors;
  for (size_t index = 0, offset = 0; index < count; ++index) {
    Label label{};
    std::memcpy(&label, &entry[data_size + index * sizeof(Label)], sizeof(Label));
    require_whole(label.rank <= kMostDimensions && label.size <= data_size - offset);
    auto bytes = std::make_shared<std::vector<char>>(&entry[offset], &entry[offset + label.size]);
    offset += label.size;
    tensors.push_back({static_cast<acltdtTensorType>(label.kind),
                       static_cast<aclDataType>(label.type),
                       {label.dimensions.begin(), label.dimensions.begin() + label.rank},
                       bytes->data(),
                       label.size,
                       bytes});
  }
  return tensors;
}

}  // namespace

acltdtChannelHandle* acltdtCreateChannelWithCapacity(uint32_t deviceId, const char* name, size_t capacity) {
  rtMemQueueAttr_t attributes = DefaultQueueAttributes();
  SetQueueName(attributes, name);
  attributes.depth = static_cast<uint32_t>(capacity);
  const auto device = static_cast<int32_t>(deviceId);
  const uint32_t queue = CreateTdtQueue(device, attributes);
  Queue(QueueDevice(device), queue).MarkAsPart();
  return Channel::Create({device, queue});
}

// A channel with a capacity has nothing to stop.
aclError acltdtStopChannel(acltdtChannelHandle* handle) {
  Channel::Of(handle);
  return ACL_SUCCESS;
}

aclError acltdtCleanChannel(acltdtChannelHandle* handle) {
  const auto [device, queue] = Channel::Of(handle);
  return model::rtMemQueueReset(device, queue);
}

aclError acltdtDestroyChannel(acltdtChannelHandle* handle) {
  const auto [device, queue] = Channel::Of(handle);
  Check(model::rtMemQueueDestroy(device, queue));
  return Channel::Destroy(handle);
}

aclError acltdtQueryChannelSize(const acltdtChannelHandle* handle, size_t* size) {
  const auto [device, queue] = Channel::Of(handle);
  RequireGiven(size);
  *size = Queue(QueueDevice(device), queue).Look().size;
  return ACL_SUCCESS;
}

aclError acltdtSendTensor(const acltdtChannelHandle* handle, const acltdtDataset* dataset, int32_t timeout) {
  const auto [device, queue] = Channel::Of(handle);
  std::vector<Label> labels;
  std::vector<rtMemQueueBuffInfo> pieces;
  for (const acltdtDataItem* item : Dataset::Of(dataset).handles) {
    const Tensor& tensor = DataItem::Of(item);
    RequireValid(tensor.kind >= ACL_TENSOR_DATA_TENSOR && tensor.kind <= ACL_TENSOR_DATA_ABNORMAL,
                 "an item is of a kind that cannot be sent");
    labels.push_back({tensor.kind, tensor.type, tensor.size, tensor.dimensions.size(), {}});
    std::copy(tensor.dimensions.begin(), tensor.dimensions.end(), labels.back().dimensions.begin());
    if (tensor.size != 0) pieces.push_back({tensor.data, tensor.size});
  }
  uint64_t count = labels.size();
  pieces.push_back({labels.data(), count * sizeof(Label)});
  rtMemQueueBuff_t entry{&count, sizeof(count), pieces.data(), static_cast<uint32_t>(pieces.size())};
  return model::rtMemQueueEnQueueBuff(device, queue, &entry, timeout);
}

aclError acltdtReceiveTensor(const acltdtChannelHandle* handle, acltdtDataset* dataset, int32_t timeout) {
  const auto [device, queue] = Channel::Of(handle);
  Dataset::Of(dataset);
  rtMemQueueBuffInfo piece{};
  Check(model::rtMemQueuePeek(device, queue, &piece.len, timeout));
  std::vector<char> bytes(piece.len);
  piece.addr = bytes.data();
  uint64_t count = 0;
  rtMemQueueBuff_t entry{&count, sizeof(count), &piece, 1};
  Check(model::rtMemQueueDeQueueBuff(device, queue, &entry, 0));
  std::vector<Tensor> tensors = Unpack(bytes, count);
  Items& items = Dataset::Of(dataset);
  RequireValid(items.handles.empty() || items.owned, "the dataset holds the program's own items");
  items.ReleaseOwned();
  auto& owned = items.owned.emplace();
  for (Tensor& tensor : tensors) {
    DataItem& item = DataItem::At(items.handles.emplace_back(DataItem::Create(std::move(tensor))));
    item.runtime_owned = true;
    owned.push_back(item.shared_from_this());
  }
  return ACL_SUCCESS;
}

}  // namespace fakenpu::model
