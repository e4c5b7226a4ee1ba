// Anything that a program makes and must release.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include "stubs/device/parts.h"
#include "stubs/device/status.h"

namespace fakenpu::device {

// Each kind, and the word for it in names such as "stream#2".
#define FAKENPU_RESOURCE_KINDS(KIND)          \
  KIND(kDeviceMemory, "mem")                  \
  KIND(kPinnedMemory, "pinned")               \
  KIND(kRegisteredMemory, "registered")       \
  KIND(kImportedMemory, "imported")           \
  KIND(kReservation, "reserved")              \
  KIND(kPhysicalMemory, "physical")           \
  KIND(kMapping, "mapping")                   \
  KIND(kMemoryPool, "pool")                   \
  KIND(kAllocator, "allocator")               \
  KIND(kStreamConfig, "streamconfig")         \
  KIND(kRegister, "register")                 \
  KIND(kContext, "context")                   \
  KIND(kStream, "stream")                     \
  KIND(kEvent, "event")                       \
  KIND(kNotify, "notify")                     \
  KIND(kModel, "model")                       \
  KIND(kLabel, "label")                       \
  KIND(kLabelList, "labels")                  \
  KIND(kTaskGroup, "taskgroup")               \
  KIND(kBinary, "binary")                     \
  KIND(kBinaryImage, "image")                 \
  KIND(kKernel, "kernel")                     \
  KIND(kKernelArguments, "arguments")         \
  KIND(kKernelParameter, "parameter")         \
  KIND(kDataBuffer, "databuffer")             \
  KIND(kBuffer, "mbuf")                       \
  KIND(kQueue, "queue")                       \
  KIND(kQueueAttributes, "queueattr")         \
  KIND(kRoute, "route")                       \
  KIND(kRouteList, "routes")                  \
  KIND(kRouteQuery, "routequery")             \
  KIND(kChannel, "channel")                   \
  KIND(kDataset, "dataset")                   \
  KIND(kDataItem, "item")                     \
  KIND(kConfig, "config")                     \
  KIND(kProfilerConfig, "profconfig")         \
  KIND(kProfilerSubscription, "subscription") \
  KIND(kStamp, "stamp")                       \
  KIND(kStepInfo, "step")                     \
  KIND(kCommunicator, "comm")

#define FAKENPU_ENUMERATOR(enumerator, word) enumerator,
enum class ResourceKind : uint8_t { FAKENPU_RESOURCE_KINDS(FAKENPU_ENUMERATOR) kCount };
#undef FAKENPU_ENUMERATOR

std::string_view WordFor(ResourceKind kind);

// A handle is no address, but spells out its kind and number. So it is never reused, and any process can name it.
bool IsHandle(Word word);
void AppendHandleName(std::string& out, Word handle);

class Machine;
class Resource;

// What dies with a context, a device or the machine.
using Holdings = std::list<std::shared_ptr<Resource>>;

// A subclass that goes by a handle declares `static constexpr ResourceKind kKind`.
class Resource : public std::enable_shared_from_this<Resource> {
 public:
  explicit Resource(ResourceKind kind) : kind_(kind) {}
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;
  virtual ~Resource() = default;

  ResourceKind kind() const { return kind_; }
  void* handle() const { return FromWord<void*>(handle_); }

  // Needs no lock.
  bool live() const { return live_.load(std::memory_order_relaxed); }

  // "stream#2".
  std::string Name() const;

  // For findings: the name, and what else helps to recognise it.
  virtual std::string Describe() const { return Name(); }

  template <typename T>
  std::shared_ptr<T> Shared() {
    return std::static_pointer_cast<T>(shared_from_this());
  }

  Origin made;
  Origin released;
  uint64_t released_at = 0;    // The machine's tick.
  bool runtime_owned = false;  // The program need not release it.
  bool excused = false;        // It tried to, and the scenario made that fail.
  bool inherited = false;      // From the parent of a fork.
  bool ended_with_machine = false;
  Parts parts;

 protected:
  // Gives back what it holds. The object itself lives on for as long as tasks and findings refer to it.
  virtual void OnRelease() {}

  // Memory is found by its address instead.
  virtual bool GoesByHandle() const { return true; }

 private:
  friend class Registry;

  ResourceKind kind_;
  std::atomic<bool> live_{false};
  Word handle_ = 0;
  Holdings* holdings_ = nullptr;
  Holdings::iterator place_;
};

// A machine's resources.
class Registry {
 public:
  explicit Registry(Machine& machine);

  template <typename T, typename... Arguments>
  T& Make(Holdings& holdings, Arguments&&... arguments) {
    return static_cast<T&>(Add(holdings, std::make_shared<T>(std::forward<Arguments>(arguments)...)));
  }
  Resource& Add(Holdings& holdings, std::shared_ptr<Resource> resource);

  // For anything but a live handle of that kind, reports it and refuses with `status`.
  template <typename T>
  T& Get(const void* handle, Status status = Status::kInvalidHandle) {
    return static_cast<T&>(Get(handle, T::kKind, status));
  }

  // Null unless the handle is or lately was one of this machine's.
  Resource* Find(Word handle) const;

  // At the program's request. The reference is dead afterwards, unless the caller shares the resource.
  void Release(Resource& resource);

  // Because their holder goes. With a `reason`, such as "its device was reset", the program has leaked them.
  void ReleaseAll(Holdings& holdings, std::string_view reason);

 private:
  Resource& Get(const void* handle, ResourceKind kind, Status status);
  void Remove(Resource& resource);

  Machine& machine_;
  Word machine_bits_;
  std::array<uint64_t, static_cast<size_t>(ResourceKind::kCount)> serials_{};
  std::unordered_map<Word, std::shared_ptr<Resource>> by_handle_;  // The lately released too, to say where that was.
  std::deque<Word> lately_released_;
};

// Small numbers, such as stream ids, of which a device has only so many.
class IdPool {
 public:
  IdPool(uint32_t limit, uint32_t first = 0) : limit_(limit), next_(first) {}

  // Refuses with `status` if none is left.
  uint32_t Take(Status status);
  void GiveBack(uint32_t id);
  uint32_t available() const { return limit_ - taken_; }

 private:
  uint32_t limit_;
  uint32_t next_;
  uint32_t taken_ = 0;
  std::vector<uint32_t> free_;
};

}  // namespace fakenpu::device
