// Many copies between host and device in one call.
#include <algorithm>

#include "stubs/acl/acl.h"

namespace fakenpu::model {
namespace {

// Synchronous if there is no `stream`.
aclError CopyBatch(void** targets, size_t* rooms, void** sources, size_t* sizes, size_t count,
                   aclrtMemcpyBatchAttr* attributes, size_t* starts, size_t attribute_count, size_t* failed,
                   std::optional<aclrtStream> stream) {
  const auto all_zero = [](const auto* first, size_t size) {
    return std::all_of(first, first + size, [](auto value) { return value == 0; });
  };
  RequireGiven(sizes);
  RequireValid(count != 0, "the batch is empty");
  if (all_zero(sizes, count)) {
    if (failed != nullptr) *failed = SIZE_MAX;
    return ACL_SUCCESS;
  }
  RequireGiven(targets, rooms, sources, attributes, starts);
  RequireValid(std::equal(sizes, sizes + count, rooms, std::less_equal<>()), "a size is above its destination's");
  for (size_t index = 0; attribute_count <= count && index < attribute_count; ++index) {
    RequireValid(all_zero(attributes[index].rsv, sizeof attributes->rsv), "the attributes' reserved bytes must be 0");
  }
  auto* translated = reinterpret_cast<rtMemcpyBatchAttr*>(attributes);
  return stream ? model::rtsMemcpyBatchAsync(targets, rooms, sources, sizes, count, translated, starts, attribute_count,
                                             failed, *stream)
                : model::rtsMemcpyBatch(targets, sources, sizes, count, translated, starts, attribute_count, failed);
}

}  // namespace

aclError aclrtMemcpyBatch(void** dsts, size_t* destMaxs, void** srcs, size_t* sizes, size_t numBatches,
                          aclrtMemcpyBatchAttr* attrs, size_t* attrsIndexes, size_t numAttrs, size_t* failIndex) {
  RequireGiven(failIndex);
  return CopyBatch(dsts, destMaxs, srcs, sizes, numBatches, attrs, attrsIndexes, numAttrs, failIndex, std::nullopt);
}

aclError aclrtMemcpyBatchV2(void** dsts, size_t* destMaxs, void** srcs, size_t* sizes, size_t numBatches,
                            aclrtMemcpyBatchAttr* attrs, size_t* attrsIndexes, size_t numAttrs) {
  return CopyBatch(dsts, destMaxs, srcs, sizes, numBatches, attrs, attrsIndexes, numAttrs, nullptr, std::nullopt);
}

aclError aclrtMemcpyBatchAsync(void** dsts, size_t* destMaxs, void** srcs, size_t* sizes, size_t numBatches,
                               aclrtMemcpyBatchAttr* attrs, size_t* attrsIndexes, size_t numAttrs, size_t* failIndex,
                               aclrtStream stream) {
  RequireGiven(failIndex);
  return CopyBatch(dsts, destMaxs, srcs, sizes, numBatches, attrs, attrsIndexes, numAttrs, failIndex, stream);
}

aclError aclrtMemcpyBatchAsyncV2(void** dsts, size_t* destMaxs, void** srcs, size_t* sizes, size_t numBatches,
                                 aclrtMemcpyBatchAttr* attrs, size_t* attrsIndexes, size_t numAttrs,
                                 aclrtStream stream) {
  return CopyBatch(dsts, destMaxs, srcs, sizes, numBatches, attrs, attrsIndexes, numAttrs, nullptr, stream);
}

}  // namespace fakenpu::model
