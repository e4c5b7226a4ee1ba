// Names by which one process lets others reach something of its own.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "stubs/core/commons.h"
#include "stubs/device/resource.h"

namespace fakenpu::device {

// The room that the driver needs for a name.
inline constexpr size_t kExportNameSize = 65;

struct Exported {
  ResourceKind kind;
  SegmentId segment;
  uint64_t offset;
  uint64_t size;
};

// The name stands until this goes, or its process does.
class Export {
 public:
  Export(Machine& machine, const Exported& what, bool open_to_all);
  Export(const Export&) = delete;
  Export& operator=(const Export&) = delete;
  ~Export();

  std::string name() const;

 private:
  std::shared_ptr<Commons> commons_;
  uint64_t id_ = 0;
};

// Both refuse the call as the driver does: for a name that does not stand, or that this process may not use so.
void AllowImporters(Machine& machine, std::string_view name, const int32_t* pids, size_t count);
std::pair<Exported, std::shared_ptr<Segment>> Import(Machine& machine, std::string_view name, ResourceKind kind);

}  // namespace fakenpu::device
