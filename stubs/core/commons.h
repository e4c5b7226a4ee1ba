// What the processes of one machine share: tables, bulk memory, and the knowledge of which of them are alive. It is one
// nameless, sparse file, so it needs no daemon and no /dev/shm, and goes when its last user does.
//
// All of this needs the model locked. Any member may be killed at any store, so tables hold plain data that makes sense
// at every step, and name their owners so that a dead one's entries can be taken over.
#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <type_traits>

#include "stubs/core/bell.h"
#include "stubs/core/descriptor.h"
#include "stubs/core/mapping.h"
#include "stubs/core/robust_mutex.h"

namespace fakenpu {

// A process, for as long as it lives. Never reused, and never 0.
using MemberId = uint64_t;

// Likewise a segment.
using SegmentId = uint64_t;

class Commons;

// Bulk memory, at first zero. It is kept for as long as any living member holds it.
class Segment {
 public:
  Segment(std::shared_ptr<Commons> commons, SegmentId id, uint64_t offset, size_t size);
  Segment(const Segment&) = delete;
  Segment& operator=(const Segment&) = delete;
  ~Segment();

  SegmentId id() const { return id_; }
  size_t size() const { return size_; }

  // Maps it at first use.
  char* data();

  // Maps part of it, page-aligned, over what is at `address`. The caller keeps the segment, and unmaps it.
  void MapAt(char* address, size_t offset, size_t size) const;

 private:
  friend class Commons;

  std::shared_ptr<Commons> commons_;
  SegmentId id_;
  uint64_t offset_;
  size_t size_;
  Mapping memory_;
};

// Its functions throw std::system_error if the file is out of reach, or a limit is met.
class Commons : public std::enable_shared_from_this<Commons> {
 public:
  static constexpr size_t kMostMembers = 256;
  static constexpr size_t kMostSegments = 65536;
  static constexpr size_t kGauges = 64;

  static Descriptor CreateFile();

  // The file is opened by `path` whenever it is needed, since programs close descriptors at will.
  explicit Commons(std::string path);

  // Guards the tables. It may be taken again by its holder, but not held while the model is unlocked.
  std::unique_lock<RobustMutex> Lock();

  // The one T that all members see, at first zero. T has `static constexpr char kName[]`, of at most 31 characters.
  template <typename T>
  T& Table() {
    static_assert(std::is_trivially_destructible_v<T>);
    return *reinterpret_cast<T*>(TableAt(T::kName, sizeof(T)));
  }

  MemberId self();

  // These ask the kernel. A member is dead once it has exited, been killed or called exec.
  bool IsAlive(MemberId member);
  void ReapTheDead();

  // 0 for one that is known to be dead.
  pid_t PidOf(MemberId member) const;

  // This member's, and all the others'.
  Bell& bell();
  void RingOthers();

  // A clock by which all members can order what they do.
  std::atomic<uint64_t>& clock() const;

  // Amounts that each member keeps for itself, such as a device's memory in use, and that die with it.
  void SetGauge(size_t gauge, uint64_t amount);
  uint64_t GaugeOfOthers(size_t gauge);

  std::shared_ptr<Segment> NewSegment(size_t size);

  // Null if it is gone.
  std::shared_ptr<Segment> OpenSegment(SegmentId id);

  // The child is a new member, and holds nothing.
  void OnFork();

 private:
  friend class Segment;
  struct Header;

  Header& header() const;
  Descriptor Open() const;
  uint64_t Extend(const Descriptor& file, size_t size);
  char* TableAt(const char* name, size_t size);
  void Join();
  void Reap(const Descriptor& file, size_t index);

  void LetGo(const Descriptor& file, size_t segment, size_t member);

  std::string path_;
  Mapping header_;
  MemberId self_ = 0;
  Mapping life_;  // Keeps the lock by which the others know that this member lives.
  std::map<const char*, Mapping> tables_;
  std::map<SegmentId, std::weak_ptr<Segment>> held_;
};

}  // namespace fakenpu
