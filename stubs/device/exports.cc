#include "stubs/device/exports.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "stubs/device/machine.h"

namespace fakenpu::device {
namespace {

constexpr std::string_view kPrefix = "fakenpu-export-";

struct Exports {
  static constexpr char kName[] = "exports";
  static constexpr size_t kSize = 16384;

  struct Entry {
    uint64_t id;  // Its remainder is the entry's index.
    MemberId owner;
    Exported what;
    bool open_to_all;
    uint32_t importer_count;
    std::array<int32_t, Commons::kMostMembers> importers;

    bool Lists(int32_t pid) const {
      return std::count(importers.begin(), importers.begin() + importer_count, pid) != 0;
    }
  };

  uint64_t last_id;
  std::array<Entry, kSize> entries;
};

Exports::Entry& EntryNamed(Commons& commons, std::string_view name) {
  uint64_t id = 0;
  if (name.substr(0, kPrefix.size()) == kPrefix)
    std::from_chars(name.data() + kPrefix.size(), name.data() + name.size(), id);
  Exports::Entry& entry = commons.Table<Exports>().entries[id % Exports::kSize];
  Require(id != 0 && entry.id == id && commons.IsAlive(entry.owner), "nothing is exported by that name",
          Status::kDriver);
  return entry;
}

}  // namespace

Export::Export(Machine& machine, const Exported& what, bool open_to_all)
    : commons_(machine.commons().shared_from_this()) {
  const auto lock = commons_->Lock();
  auto& table = commons_->Table<Exports>();
  for (size_t tries = 0; tries < Exports::kSize; ++tries) {
    Exports::Entry& entry = table.entries[++table.last_id % Exports::kSize];
    if (entry.id != 0 && commons_->IsAlive(entry.owner)) continue;
    entry = {0, commons_->self(), what, open_to_all, 0, {}};
    entry.id = id_ = table.last_id;
    return;
  }
  Refuse(Status::kOutOfMemory, fmt::format("more than {} names are exported at once", Exports::kSize));
}

Export::~Export() {
  const auto lock = commons_->Lock();
  Exports::Entry& entry = commons_->Table<Exports>().entries[id_ % Exports::kSize];
  if (entry.id == id_ && commons_->PidOf(entry.owner) == getpid()) entry.id = 0;
}

std::string Export::name() const { return fmt::format("{}{}", kPrefix, id_); }

void AllowImporters(Machine& machine, std::string_view name, const int32_t* pids, size_t count) {
  Commons& commons = machine.commons();
  const auto lock = commons.Lock();
  Exports::Entry& entry = EntryNamed(commons, name);
  Require(entry.owner == commons.self(), "another process has exported it", Status::kDriver);
  Require(count <= entry.importers.size(), "there are too many processes");
  for (const int32_t* pid = pids; pid != pids + count; ++pid) {
    if (entry.Lists(*pid)) continue;
    Require(entry.importer_count < entry.importers.size(), "there are too many processes");
    entry.importers[entry.importer_count++] = *pid;
  }
}

std::pair<Exported, std::shared_ptr<Segment>> Import(Machine& machine, std::string_view name, ResourceKind kind) {
  Commons& commons = machine.commons();
  const auto lock = commons.Lock();
  const Exports::Entry& entry = EntryNamed(commons, name);
  Require(entry.what.kind == kind, "the name is that of something else", Status::kDriver);
  Require(entry.open_to_all || entry.Lists(getpid()), "the exporter has not listed this process", Status::kDriver);
  std::shared_ptr<Segment> segment = commons.OpenSegment(entry.what.segment);
  Require(segment != nullptr, "what was exported by that name is gone", Status::kDriver);
  return {entry.what, std::move(segment)};
}

}  // namespace fakenpu::device
