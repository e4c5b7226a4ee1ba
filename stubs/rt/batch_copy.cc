// Many copies between host and device in one call.
#include <algorithm>

#include "stubs/device/transfer.h"
#include "stubs/rt/rt.h"

namespace fakenpu::model {
namespace {

constexpr size_t kLongestSynchronousBatch = 4096;

struct Batch {
  void** targets;
  const size_t* rooms;
  void** sources;
  const size_t* sizes;
  size_t count;
  const rtMemcpyBatchAttr* attributes;
  const size_t* starts;  // The first copy that each of the attributes is for.
  size_t attribute_count;
  size_t* failed;
};

// Whether it is on a device, as the program has said.
bool CheckSide(const void* pointer, const rtMemLocation& named) {
  rtPtrAttributes_t real{};
  // A pointer that has been freed is reported, as it is by any other copy.
  if (pointer != nullptr && AllocationAt(pointer) == nullptr) Resolve(TheMachine(), pointer, 1, false);
  Check(model::rtsPointerGetAttributes(pointer, &real));
  const auto plain = [](rtMemLocationType type) {
    return type == RT_MEMORY_LOC_UNREGISTERED || type == RT_MEMORY_LOC_HOST_NUMA ? RT_MEMORY_LOC_HOST : type;
  };
  const bool on_device = real.location.type == RT_MEMORY_LOC_DEVICE;
  Require(named.type != RT_MEMORY_LOC_UNREGISTERED && plain(named.type) == plain(real.location.type) &&
              (!on_device || named.id == real.location.id),
          "a pointer is not where its attributes say");
  return on_device;
}

bool IsEmpty(const Batch& batch) {
  Require(batch.sizes != nullptr && batch.count != 0, "there are no sizes");
  if (std::all_of(batch.sizes, batch.sizes + batch.count, [](size_t size) { return size == 0; })) return true;
  Require(TheMachine().soc.traits.modern(), "this chip has no batch copies", Status::kNotSupported);
  return false;
}

// What is wrong with these is no one copy's fault.
void CheckLists(const Batch& batch) {
  if (batch.failed != nullptr) *batch.failed = SIZE_MAX;
  Require(batch.targets != nullptr && batch.rooms != nullptr && batch.sources != nullptr &&
              batch.attributes != nullptr && batch.starts != nullptr,
          "a pointer argument is null");
  Require(batch.attribute_count != 0 && batch.attribute_count <= batch.count,
          "there are no attributes, or more than there are copies");
  const size_t* const end = batch.starts + batch.attribute_count;
  Require(batch.starts[0] == 0 && end[-1] < batch.count &&
              std::adjacent_find(batch.starts, end, std::greater_equal<>()) == end,
          "the attributes' indexes must ascend from 0 and stay below the count");
}

// Adds the copies in turn, up to one that is refused.
void Collect(const Batch& batch, bool checks_sizes, std::vector<Copy>& copies) {
  size_t unwanted = 0;
  size_t& index = batch.failed != nullptr ? *batch.failed : unwanted;
  const size_t* const end = batch.starts + batch.attribute_count;
  for (index = 0; index < batch.count; ++index) {
    const rtMemcpyBatchAttr& attributes =
        batch.attributes[std::upper_bound(batch.starts, end, index) - batch.starts - 1];
    const Copy copy{batch.targets[index], batch.sources[index], batch.sizes[index]};
    Require(!checks_sizes || (copy.width != 0 && copy.width <= batch.rooms[index]),
            "a size is 0, or above its destination's");
    const bool to_device = CheckSide(copy.to, attributes.dstLoc);
    Require(to_device != CheckSide(copy.from, attributes.srcLoc), "each copy must go between host and device");
    copies.push_back(copy);
  }
  index = SIZE_MAX;
}

// Those up to the last with pageable memory are finished when this returns.
void Queue(const std::vector<Copy>& copies, rtStream_t stream) {
  const auto later = std::find_if(copies.rbegin(), copies.rend(), InvolvesPageable).base();
  if (later != copies.begin()) CopyAfterWaiting(AnyStream(stream), std::vector<Copy>(copies.begin(), later));
  if (later != copies.end()) CopyLater(OwnStream(stream), std::vector<Copy>(later, copies.end()));
}

}  // namespace

rtError_t rtsMemcpyBatch(void** dsts, void** srcs, size_t* sizes, size_t count, rtMemcpyBatchAttr* attrs,
                         size_t* attrsIdxs, size_t numAttrs, size_t* failIdx) {
  const Batch batch{dsts, sizes, srcs, sizes, count, attrs, attrsIdxs, numAttrs, failIdx};
  if (IsEmpty(batch)) return RT_ERROR_NONE;
  CheckLists(batch);
  Require(count <= kLongestSynchronousBatch, "there are more than 4096 copies");
  std::vector<Copy> copies;
  Collect(batch, /*checks_sizes=*/false, copies);
  // The runtime leaves sizes to the driver, which names no copy.
  Require(std::count(sizes, sizes + count, 0) == 0, "a size is 0");
  for (const Copy& copy : copies) {
    for (const void* pointer : {copy.from, static_cast<const void*>(copy.to)}) {
      if (const Allocation* side = AllocationAt(pointer); side != nullptr && side->device != nullptr)
        side->device->RequireWorking();
    }
  }
  CopyNow(TheMachine(), copies);
  return RT_ERROR_NONE;
}

rtError_t rtsMemcpyBatchAsync(void** dsts, size_t* destMaxs, void** srcs, size_t* sizes, size_t count,
                              rtMemcpyBatchAttr* attrs, size_t* attrsIdxs, size_t numAttrs, size_t* failIdx,
                              rtStream_t stream) {
  const Batch batch{dsts, destMaxs, srcs, sizes, count, attrs, attrsIdxs, numAttrs, failIdx};
  if (IsEmpty(batch)) return RT_ERROR_NONE;
  if (stream != nullptr) Get<Stream>(stream);
  CheckLists(batch);
  CurrentContext();
  std::vector<Copy> copies;
  try {
    Collect(batch, /*checks_sizes=*/true, copies);
  } catch (const Refusal&) {
    Queue(copies, stream);  // The runtime makes each copy before it looks at the next.
    throw;
  }
  Queue(copies, stream);
  return RT_ERROR_NONE;
}

}  // namespace fakenpu::model
