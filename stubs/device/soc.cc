#include "stubs/device/soc.h"

#include <iterator>

namespace fakenpu::device {
namespace {

constexpr uint64_t kGiB = uint64_t{1} << 30;

constexpr FamilyTraits k310B{Family::k310B, 3002, 32,           512,    65536, 2048, false,
                             true,          true, "Ascend310B", 253952, 480,   2010, 1ULL << 32};
constexpr FamilyTraits k310P{Family::k310P, 2002,  32,           1024,   1023, 1024, false,
                             true,          false, "Ascend310P", 262144, 992,  2042, 1ULL << 31};
constexpr FamilyTraits k910{Family::k910, 1001, 32,          2048,   65535, 1024, false,
                            true,         true, "Ascend910", 262144, 2016,  2042, 1ULL << 36};
constexpr FamilyTraits kA2{Family::k910B, 2201, 32,           1984,   65536, 8192, true,
                           true,          true, "Ascend910B", 196608, 2038,  2013, 1ULL << 32};
constexpr FamilyTraits kA3{Family::k910_93, 2201,   32,   1984, 65536,     8192, true, true, true,
                           "Ascend910_93",  196608, 2038, 2013, 1ULL << 32};
constexpr FamilyTraits k950{Family::k950, 3510, 0,           1984,   65536, 65535, true,
                            false,        true, "Ascend950", 253952, 2016,  2014,  1ULL << 32};

// Where the vendor gives no memory size, a chip has that of its nearest sibling, or else 32 GiB.
constexpr Soc kSocs[] = {
    {"Ascend310B1", k310B, 1, 1, 32 * kGiB, 4, 4},          {"Ascend310B2", k310B, 1, 1, 32 * kGiB, 4, 4},
    {"Ascend310B3", k310B, 1, 1, 32 * kGiB, 4, 4},          {"Ascend310B4", k310B, 1, 1, 32 * kGiB, 4, 4},
    {"Ascend310P1", k310P, 10, 8, 24'000'000'000, 8, 16},   {"Ascend310P3", k310P, 8, 7, 24'000'000'000, 7, 16},
    {"Ascend310P5", k310P, 8, 7, 24'000'000'000, 8, 16},    {"Ascend310P7", k310P, 8, 7, 24'000'000'000, 8, 16},
    {"Ascend910A", k910, 32, 0, 32 * kGiB, 4, 32},          {"Ascend910B", k910, 30, 0, 32 * kGiB, 6, 32},
    {"Ascend910PremiumA", k910, 32, 0, 32 * kGiB, 4, 32},   {"Ascend910ProA", k910, 32, 0, 32 * kGiB, 4, 32},
    {"Ascend910ProB", k910, 30, 0, 32 * kGiB, 4, 32},       {"Ascend910B1", kA2, 24, 48, 64 * kGiB, 6, 192},
    {"Ascend910B2", kA2, 24, 48, 64 * kGiB, 6, 192},        {"Ascend910B2C", kA2, 24, 48, 64 * kGiB, 6, 192},
    {"Ascend910B3", kA2, 20, 40, 64 * kGiB, 6, 192},        {"Ascend910B4", kA2, 20, 40, 32 * kGiB, 6, 96},
    {"Ascend910B4-1", kA2, 20, 40, 32 * kGiB, 6, 168},      {"Ascend910_9362", kA3, 20, 40, 64 * kGiB, 6, 168},
    {"Ascend910_9363", kA3, 20, 40, 32 * kGiB, 6, 168},     {"Ascend910_9372", kA3, 20, 40, 64 * kGiB, 6, 192},
    {"Ascend910_9381", kA3, 24, 48, 64 * kGiB, 6, 192},     {"Ascend910_9382", kA3, 24, 48, 64 * kGiB, 6, 192},
    {"Ascend910_9391", kA3, 24, 48, 64 * kGiB, 6, 192},     {"Ascend910_9392", kA3, 24, 48, 64 * kGiB, 6, 192},
    {"Ascend950PR_9579", k950, 28, 56, 128 * kGiB, 7, 128}, {"Ascend950PR_9599", k950, 36, 72, 128 * kGiB, 6, 128},
    {"Ascend950DT_9581", k950, 32, 64, 144 * kGiB, 6, 128},
};

}  // namespace

catalog::Span<Soc> Socs() { return {kSocs, std::size(kSocs)}; }

const Soc* FindSoc(std::string_view name) {
  for (const Soc& soc : kSocs) {
    if (soc.name == name) return &soc;
  }
  return nullptr;
}

}  // namespace fakenpu::device
