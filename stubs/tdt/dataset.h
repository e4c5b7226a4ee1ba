// Datasets and their items.
#pragma once

#include "stubs/tdt/tdt.h"

namespace fakenpu::model {

inline constexpr size_t kMostDimensions = 128;

struct Tensor {
  acltdtTensorType kind;
  aclDataType type;
  std::vector<int64_t> dimensions;
  void* data;  // The program's, or in `received`.
  size_t size;
  std::shared_ptr<std::vector<char>> received;
};
using DataItem = Record<ResourceKind::kDataItem, acltdtDataItem, Tensor>;

struct Items {
  std::vector<acltdtDataItem*> handles;
  std::optional<bool> on_device;

  // Set once it has received some; those go when it does.
  std::optional<std::vector<std::shared_ptr<Resource>>> owned;

  void ReleaseOwned() {
    if (!owned) return;
    for (const auto& item : *owned) Release(*item);
    owned->clear();
    handles.clear();
  }
};
using Dataset = Record<ResourceKind::kDataset, acltdtDataset, Items>;

}  // namespace fakenpu::model
