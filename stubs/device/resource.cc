#include "stubs/device/resource.h"

#include <fmt/core.h>

#include "stubs/core/describe.h"
#include "stubs/device/machine.h"

namespace fakenpu::device {
namespace {

// From the top: a tag that no address has, the machine, the kind, the number, and four zero bits for alignment.
constexpr Word kTag = 0x7a;
constexpr int kTagShift = 56;
constexpr int kMachineShift = 44;
constexpr int kKindShift = 38;
constexpr int kSerialShift = 4;
constexpr size_t kReleasedRemembered = 4096;

constexpr Word Bits(Word word, int from, int to) { return (word & ((Word{1} << to) - 1)) >> from; }

}  // namespace

std::string_view WordFor(ResourceKind kind) {
#define FAKENPU_WORD(enumerator, word) word,
  static constexpr const char* kWords[] = {FAKENPU_RESOURCE_KINDS(FAKENPU_WORD)};
#undef FAKENPU_WORD
  return kWords[static_cast<size_t>(kind)];
}

bool IsHandle(Word word) {
  return word >> kTagShift == kTag && Bits(word, kKindShift, kMachineShift) < static_cast<Word>(ResourceKind::kCount);
}

void AppendHandleName(std::string& out, Word handle) {
  out += WordFor(static_cast<ResourceKind>(Bits(handle, kKindShift, kMachineShift)));
  AppendNumber(out += '#', Bits(handle, kSerialShift, kKindShift));
}

std::string Resource::Name() const {
  std::string name;
  AppendHandleName(name, handle_);
  return name;
}

Registry::Registry(Machine& machine) : machine_(machine) {
  static Word machines = 0;
  machine_bits_ = kTag << kTagShift | Bits(machines++, 0, kTagShift - kMachineShift) << kMachineShift;
}

Resource& Registry::Add(Holdings& holdings, std::shared_ptr<Resource> resource) {
  const auto kind = static_cast<Word>(resource->kind_);
  resource->handle_ = machine_bits_ | kind << kKindShift | ++serials_[kind] << kSerialShift;
  resource->made = Here();
  resource->live_.store(true, std::memory_order_relaxed);
  resource->holdings_ = &holdings;
  if (resource->GoesByHandle()) by_handle_[resource->handle_] = resource;
  Resource& added = *resource;
  added.place_ = holdings.insert(holdings.end(), std::move(resource));
  return added;
}

Resource* Registry::Find(Word handle) const {
  const auto found = by_handle_.find(handle);
  return found != by_handle_.end() ? found->second.get() : nullptr;
}

Resource& Registry::Get(const void* handle, ResourceKind kind, Status status) {
  const auto word = ToWord<const void*>(handle);
  if (word == 0)
    Refuse(status == Status::kInvalidHandle ? Status::kInvalidValue : status,
           fmt::format("the {} is null", WordFor(kind)));
  Resource* resource = Find(word);
  if (resource != nullptr && resource->kind_ == kind && resource->live()) return *resource;
  machine_.Tell(&Watcher::OnBadHandle, word, kind, resource);
  Refuse(status, fmt::format("the handle is not a live {}", WordFor(kind)));
}

void Registry::Release(Resource& resource) {
  if (!resource.live()) return;  // Another thread was quicker while this one waited.
  machine_.Tell(&UseWatcher::OnRelease, resource);
  Remove(resource);
}

void Registry::ReleaseAll(Holdings& holdings, std::string_view reason) {
  if (!reason.empty()) machine_.Tell(&Watcher::OnAbandon, holdings, reason);
  while (!holdings.empty()) Remove(*holdings.back());
}

void Registry::Remove(Resource& resource) {
  const std::shared_ptr<Resource> kept = std::move(*resource.place_);
  resource.holdings_->erase(resource.place_);
  resource.live_.store(false, std::memory_order_relaxed);
  resource.released = Here();
  resource.released_at = machine_.NextTick();
  resource.OnRelease();
  resource.parts.Clear();
  if (!resource.GoesByHandle()) return;
  lately_released_.push_back(resource.handle_);
  if (lately_released_.size() <= kReleasedRemembered) return;
  by_handle_.erase(lately_released_.front());
  lately_released_.pop_front();
}

uint32_t IdPool::Take(Status status) {
  if (taken_ == limit_) Refuse(status, fmt::format("all {} that the device has are in use", limit_));
  ++taken_;
  if (free_.empty()) return next_++;
  const uint32_t id = free_.back();
  free_.pop_back();
  return id;
}

void IdPool::GiveBack(uint32_t id) {
  --taken_;
  free_.push_back(id);
}

}  // namespace fakenpu::device
