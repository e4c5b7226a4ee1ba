#include "stubs/tdt/dataset.h"

namespace fakenpu::model {

acltdtDataItem* acltdtCreateDataItem(acltdtTensorType tdtType, const int64_t* dims, size_t dimNum, aclDataType dataType,
                                     void* data, size_t size) {
  RequireValid((dims == nullptr) == (dimNum == 0) && dimNum <= kMostDimensions, "the dimensions are wrong");
  if (tdtType == ACL_TENSOR_DATA_TENSOR) {
    return DataItem::Create({tdtType, dataType, {dims, dims + dimNum}, data, size, nullptr});
  }
  RequireValid(dims == nullptr, "only a tensor has dimensions");
  return DataItem::Create({tdtType, ACL_DT_UNDEFINED, {}, nullptr, 0, nullptr});
}
aclError acltdtDestroyDataItem(acltdtDataItem* dataItem) { return DataItem::Destroy(dataItem); }

acltdtTensorType acltdtGetTensorTypeFromItem(const acltdtDataItem* dataItem) {
  return dataItem != nullptr ? DataItem::Of(dataItem).kind : ACL_TENSOR_DATA_UNDEFINED;
}
aclDataType acltdtGetDataTypeFromItem(const acltdtDataItem* dataItem) {
  return dataItem != nullptr ? DataItem::Of(dataItem).type : ACL_DT_UNDEFINED;
}
void* acltdtGetDataAddrFromItem(const acltdtDataItem* dataItem) { return DataItem::Of(dataItem).data; }
size_t acltdtGetDataSizeFromItem(const acltdtDataItem* dataItem) { return DataItem::Of(dataItem).size; }
size_t acltdtGetDimNumFromItem(const acltdtDataItem* dataItem) { return DataItem::Of(dataItem).dimensions.size(); }

aclError acltdtGetDimsFromItem(const acltdtDataItem* dataItem, int64_t* dims, size_t dimNum) {
  const std::vector<int64_t>& dimensions = DataItem::Of(dataItem).dimensions;
  RequireValid((dims == nullptr) == (dimNum == 0) && dimNum >= dimensions.size(), "the dimensions do not fit");
  std::copy(dimensions.begin(), dimensions.end(), dims);
  return ACL_SUCCESS;
}

// Only the device's operators slice tensors and name datasets.
aclError acltdtGetSliceInfoFromItem(const acltdtDataItem* dataItem, size_t* sliceNum, size_t* sliceId) {
  DataItem::Of(dataItem);
  RequireGiven(sliceNum, sliceId);
  *sliceNum = *sliceId = 0;
  return ACL_SUCCESS;
}
const char* acltdtGetDatasetName(const acltdtDataset* dataset) {
  Dataset::Of(dataset);
  return "";
}

acltdtDataset* acltdtCreateDataset() { return Dataset::Create(); }

aclError acltdtDestroyDataset(acltdtDataset* dataset) {
  Items& items = Dataset::Of(dataset);
  // The real one destroys what it received, whether or not the program already has.
  for (size_t index = 0; items.owned && index < items.handles.size(); ++index) {
    if (const Resource& item = *items.owned->at(index); !item.live()) {
      TheMachine().Tell(&Watcher::OnBadHandle, ToWord<const void*>(item.handle()), item.kind(), &item);
    }
  }
  items.ReleaseOwned();
  return Dataset::Destroy(dataset);
}

size_t acltdtGetDatasetSize(const acltdtDataset* dataset) { return Dataset::Of(dataset).handles.size(); }

acltdtDataItem* acltdtGetDataItem(const acltdtDataset* dataset, size_t index) {
  const Items& items = Dataset::Of(dataset);
  RequireValid(index < items.handles.size(), "the dataset has no such item");
  return items.handles[index];
}

aclError acltdtAddDataItem(acltdtDataset* dataset, acltdtDataItem* dataItem) {
  Items& items = Dataset::Of(dataset);
  const Tensor& tensor = DataItem::Of(dataItem);
  Require(!items.owned, "a dataset that has been received cannot be added to",
          static_cast<Status>(ACL_ERROR_FEATURE_UNSUPPORTED));
  if (tensor.data != nullptr) {
    const bool on_device = LocationOf(tensor.data) == Location::kDevice;
    RequireValid(items.on_device.value_or(on_device) == on_device, "a dataset cannot mix host and device memory");
    items.on_device = on_device;
  }
  items.handles.push_back(dataItem);
  return ACL_SUCCESS;
}

}  // namespace fakenpu::model
