// The exported functions that show and set the dump library's state.
#include "stubs/adx/adx.h"
#include "stubs/adx/operators.h"
#include "stubs/adx/rings.h"
#include "stubs/adx/tensors.h"
#include "stubs/testing/bridging.h"

namespace fakenpu::test {
namespace {

const adx::Ring& RingOf(FakenpuDumpPart part) {
  const adx::Rings& rings = adx::TheRings();
  if (part == FakenpuDumpPart::kSizeRing) return rings.sizes;
  return part == FakenpuDumpPart::kDynamicRing ? rings.dynamic : rings.fixed;
}

std::string Encoded(FakenpuDumpPart part, uint64_t since) {
  if (part == FakenpuDumpPart::kOperators) return wire::Encode(adx::OperatorsSince(since));
  if (part == FakenpuDumpPart::kTensors) return wire::Encode(adx::TensorDumpsSince(since));
  if (part == FakenpuDumpPart::kConfigs) return wire::Encode(adx::TheSettings().configs);
  std::vector<std::vector<uint64_t>> units;
  for (const adx::Ring::Unit& unit : RingOf(part).units()) {
    if (unit.serial > since) units.emplace_back(unit.words, unit.words + unit.space);
  }
  return wire::Encode(units);
}

}  // namespace

FAKENPU_EXPORT uint64_t fakenpu_dump_now() { return adx::NextSerial(); }

FAKENPU_EXPORT void fakenpu_dump_read(FakenpuDumpPart part, uint64_t since, FakenpuSink bytes) {
  const ModelVisit visit;
  Put(bytes, Encoded(part, since));
}

FAKENPU_EXPORT uint64_t* fakenpu_dump_unit(FakenpuDumpPart ring, uint64_t index) {
  const ModelVisit visit;
  for (const adx::Ring::Unit& unit : RingOf(ring).units()) {
    if (unit.index == index) return unit.words;
  }
  return nullptr;
}

FAKENPU_EXPORT void fakenpu_dump_add_operator(const char* info) {
  const ModelVisit visit;
  adx::KeepUndeliveredOperator(wire::Decode<Adx::OperatorInfoV2>(info));
}

FAKENPU_EXPORT int32_t fakenpu_dump_configure(int32_t type, const char* config) {
  const bool done = Guarded({}, [&] {
    adx::TheSettings().Configure(static_cast<Adx::DumpType>(type), wire::Decode<Adx::DumpConfig>(config));
  });
  return done ? Adx::ADUMP_SUCCESS : Adx::ADUMP_FAILED;
}

FAKENPU_EXPORT void fakenpu_dump_force(bool enabled) {
  Guarded({}, [&] {
    adx::TheSettings().forced_switch = enabled;
    if (enabled) adx::TheRings().Open();
  });
}

FAKENPU_EXPORT bool fakenpu_dump_enabled() {
  const ModelVisit visit;
  const adx::Settings& settings = adx::TheSettings();
  return settings.forced_switch.value_or(!settings.configs.empty());
}

FAKENPU_EXPORT void fakenpu_dump_reset() {
  const ModelVisit visit;
  adx::Settings& settings = adx::TheSettings();
  if (!settings.on_by_scenario) settings.configs.clear();
}

}  // namespace fakenpu::test
