// The chips that can be simulated.
#pragma once

#include <cstdint>
#include <string_view>

#include "stubs/catalog/api.h"

namespace fakenpu::device {

enum class Family : uint8_t { k310B, k310P, k910, k910B, k910_93, k950 };

struct FamilyTraits {
  Family family;
  uint32_t architecture;
  uint32_t malloc_padding;
  uint32_t stream_limit;
  uint32_t event_limit;
  uint32_t notify_limit;
  bool control_stream;  // The runtime takes a stream id for itself.
  bool c2c_control;
  bool huge_streams;
  const char* short_name;
  uint32_t unified_buffer;
  uint32_t physical_streams;
  uint32_t tasks_per_stream;
  uint64_t timeout_step_ns;  // An operator's time-out is a multiple of it.

  // Atlas A2 and later: separate cube and vector cores, bfloat16, infinities, batch copies and task abort.
  bool modern() const { return family >= Family::k910B; }
  bool in_super_pod() const { return family >= Family::k910_93; }
};

struct Soc {
  const char* name;
  const FamilyTraits& traits;
  uint32_t ai_cores;
  uint32_t vector_cores;
  uint64_t memory;
  uint32_t ai_cpus;
  uint32_t l2_mebibytes;
};

catalog::Span<Soc> Socs();

// Null if there is no such chip.
const Soc* FindSoc(std::string_view name);

}  // namespace fakenpu::device
