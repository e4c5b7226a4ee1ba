#include "stubs/adx/rings.h"

#include <dlfcn.h>

#include "stubs/adx/adx.h"
#include "stubs/core/layer.h"
#include "stubs/core/process.h"

namespace fakenpu {
namespace adx {
namespace {

constexpr uint32_t kDfxSlack = Adx::DFX_MAX_TENSOR_NUM + Adx::RESERVE_SPACE;

const Rings* published = nullptr;

// The library that holds the variables may have been loaded privately, and an executable has copies of its own.
void Publish(const Rings* rings) {
  if (std::exchange(published, rings) == rings) return;
  void* library = dlopen("libascend_dump.so", RTLD_LAZY | RTLD_NOLOAD);
  for (void* handle : {library, static_cast<void*>(RTLD_DEFAULT)}) {
    for (const auto& [symbol, ring] :
         {std::pair("_ZN3Adx14g_dynamicChunkE", &Rings::dynamic), {"_ZN3Adx13g_staticChunkE", &Rings::fixed}}) {
      auto* variable = static_cast<uint64_t**>(dlsym(handle, symbol));
      if (variable != nullptr) *variable = rings != nullptr ? (rings->*ring).data() : nullptr;
    }
  }
  if (library != nullptr) dlclose(library);
  dlerror();
}

void* TakeDfxUnit(Ring Rings::*which, uint64_t ring_bit, uint32_t space, uint64_t& index) {
  constexpr uint64_t kMagic = 0xa5a5a5a5'00000000;
  constexpr uint64_t kLapMask = 0x7f;
  constexpr int kLapShift = 24;
  TheSettings();  // They may open the rings.
  Ring& ring = TheRings().*which;
  if (space > Adx::DFX_MAX_TENSOR_NUM || ring.data() == nullptr) return nullptr;
  Ring::Unit& unit = ring.Take(space);
  unit.index = kMagic | ring_bit | (unit.cursor / ring.size() & kLapMask) << kLapShift | unit.cursor % ring.size();
  unit.words[-2] = kMagic | space;
  unit.words[-1] = index = unit.index;
  return unit.words;
}

}  // namespace

void Ring::Open() {
  if (data() == nullptr) memory_ = Mapping((size_t{size_} + slack_) * sizeof(uint64_t), MAP_PRIVATE);
}

Ring::Unit& Ring::Take(uint32_t space) {
  const uint64_t start = std::exchange(cursor_, cursor_ + head_ + space);
  while (!units_.empty() && (units_.front().cursor + size_ < cursor_ || units_.size() >= size_)) units_.pop_front();
  return units_.emplace_back(Unit{NextSerial(), start, 0, data() + start % size_ + head_, space});
}

Rings::Rings()
    : sizes(Adx::RING_CHUNK_SIZE, Adx::MAX_TENSOR_NUM, 0),
      dynamic(Adx::DYNAMIC_RING_CHUNK_SIZE, kDfxSlack, Adx::RESERVE_SPACE),
      fixed(Adx::STATIC_RING_CHUNK_SIZE, kDfxSlack, Adx::RESERVE_SPACE) {}

Rings::~Rings() {
  if (published == this) Publish(nullptr);
}

void Rings::Open() {
  dynamic.Open();
  fixed.Open();
  Publish(this);
}

Rings& TheRings() { return TheMachine().parts.Get<Rings>(); }

void PublishRings() {
  const auto* machine = static_cast<const Machine*>(CurrentLayer().MachineLayer().machine().get());
  const Rings* rings = machine != nullptr ? machine->parts.Find<Rings>() : nullptr;
  Publish(rings != nullptr && rings->dynamic.data() != nullptr ? rings : nullptr);
}

}  // namespace adx

namespace model {

void* AdumpGetSizeInfoAddr(uint32_t space, uint32_t& atomicIndex) {
  if (space > Adx::MAX_TENSOR_NUM) return nullptr;
  adx::Rings& rings = adx::TheRings();
  rings.sizes.Open();
  adx::Ring::Unit& unit = rings.sizes.Take(space);
  unit.index = atomicIndex = rings.next_size_index++;
  return unit.words;
}

void* AdumpGetDFXInfoAddrForDynamic(uint32_t space, uint64_t& atomicIndex) {
  return adx::TakeDfxUnit(&adx::Rings::dynamic, 0, space, atomicIndex);
}

void* AdumpGetDFXInfoAddrForStatic(uint32_t space, uint64_t& atomicIndex) {
  return adx::TakeDfxUnit(&adx::Rings::fixed, uint64_t{1} << 31, space, atomicIndex);
}

}  // namespace model
}  // namespace fakenpu
