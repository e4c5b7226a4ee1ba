// Short-hand for the memory tests.
#pragma once

#include "acl/acl_rt_allocator.h"
#include "acl/acl_rt_memory_soma.h"
#include "runtime/rts/rts.h"
#include "tests/device/program.h"

namespace fakenpu::test {

inline constexpr size_t kPage = 2 << 20;

inline aclrtPhysicalMemProp On(aclrtMemLocationType side = ACL_MEM_LOCATION_TYPE_DEVICE,
                               aclrtMemAttr attr = ACL_MEM_HUGE) {
  return {ACL_MEM_HANDLE_TYPE_NONE, ACL_MEM_ALLOCATION_TYPE_PINNED, attr, {0, side}, 0};
}

inline aclrtDrvMemHandle NewPhysical(size_t size = kPage, aclrtPhysicalMemProp where = On()) {
  aclrtDrvMemHandle handle = nullptr;
  OK(aclrtMallocPhysical(&handle, size, &where, 0));
  return handle;
}

inline uint8_t* Reserve(size_t size, uintptr_t wanted = 0) {
  void* pointer = nullptr;
  OK(aclrtReserveMemAddress(&pointer, size, 0, reinterpret_cast<void*>(wanted), 1));
  return static_cast<uint8_t*>(pointer);
}

// A page that lasts until it is unmapped.
inline void MapPage(void* at, aclrtPhysicalMemProp where = On()) {
  aclrtDrvMemHandle handle = NewPhysical(kPage, where);
  OK(aclrtMapMem(at, kPage, 0, handle, 0));
  OK(aclrtFreePhysical(handle));
}

inline aclrtMemPool NewPool(size_t limit = 0) {
  const aclrtMemPoolProps properties{
      ACL_MEM_ALLOCATION_TYPE_PINNED, ACL_MEM_HANDLE_TYPE_NONE, {0, ACL_MEM_LOCATION_TYPE_DEVICE}, limit, {}};
  aclrtMemPool pool = nullptr;
  OK(aclrtMemPoolCreate(&pool, &properties));
  return pool;
}

inline int64_t MemoryInUse() {
  size_t free = 0;
  size_t total = 0;
  OK(aclrtGetMemInfo(ACL_HBM_MEM, &free, &total));
  return static_cast<int64_t>(total - free);
}

// What a function that must succeed writes to its last parameter.
template <typename T, typename Function, typename... Arguments>
T Ask(Function function, Arguments... arguments) {
  T answer{};
  OK(function(arguments..., &answer));
  return answer;
}

// A program, and all that the checks find in it.
struct Case {
  std::string name;
  std::function<void()> program;
  Words findings = {};
  std::string scenario = "{}";
};

inline void PrintTo(const Case& one, std::ostream* out) { *out << one.name; }

class Programs : public testing::TestWithParam<Case> {};

#define PROGRAMS(suite, cases) \
  INSTANTIATE_TEST_SUITE_P(suite, Programs, testing::ValuesIn(cases), testing::PrintToStringParamName())

}  // namespace fakenpu::test
