#include "stubs/core/commons.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <bitset>
#include <cstring>

namespace fakenpu {
namespace {

// The largest page that hosts have, so that any of them can map what starts on a multiple of it.
constexpr size_t kPage = 64 << 10;

[[noreturn]] void Fail(std::errc error, const std::string& what) {
  throw std::system_error(std::make_error_code(error), what);
}

struct flock LifeLock(size_t member) {
  struct flock lock {};
  lock.l_type = F_WRLCK;
  lock.l_start = static_cast<off_t>(member);
  lock.l_len = 1;
  return lock;
}

bool HoldsLifeLock(const Descriptor& file, size_t member) {
  struct flock lock = LifeLock(member);
  return fcntl(file.get(), F_OFD_GETLK, &lock) != 0 || lock.l_type != F_UNLCK;
}

}  // namespace

// An id is a serial number times the size of its table, plus its index there.
struct Commons::Header {
  static constexpr uint64_t kSignature = 0x66616b656e707502;

  struct alignas(64) Member {
    std::atomic<MemberId> id;
    pid_t pid;
    Bell bell;
    std::array<std::atomic<uint64_t>, kGauges> gauges;
  };
  struct Table {
    std::array<char, 32> name;
    uint64_t offset;
  };
  struct Block {
    SegmentId id;
    uint64_t offset;
    uint64_t size;
    std::bitset<kMostMembers> holders;
  };

  uint64_t signature;
  RobustMutex mutex;
  uint64_t end;
  uint64_t serial;
  std::atomic<size_t> members_used;
  size_t segments_used;
  size_t first_free_segment;  // Or earlier.
  alignas(64) std::atomic<uint64_t> clock;
  std::array<Member, kMostMembers> members;
  std::array<Table, 64> tables;
  std::array<Block, kMostSegments> segments;
};

Descriptor Commons::CreateFile() {
  Descriptor file(CheckSystem(memfd_create("fakenpu-machine", MFD_CLOEXEC), "cannot create the machine's file"));
  const size_t size = RoundUp(sizeof(Header), kPage);
  ResizeFile(file.get(), size, "cannot size the machine's file");
  const Mapping memory(size, MAP_SHARED, file.get());
  auto& header = *reinterpret_cast<Header*>(memory.data());
  header.signature = Header::kSignature + sizeof(Header);
  header.mutex.Initialize();
  header.end = size;
  return file;
}

Commons::Commons(std::string path) : path_(std::move(path)) {
  const Descriptor file = Open();
  struct stat status {};
  if (fstat(file.get(), &status) == 0 && static_cast<size_t>(status.st_size) >= sizeof(Header)) {
    header_ = Mapping(sizeof(Header), MAP_SHARED, file.get());
  }
  if (header_.data() == nullptr || header().signature != Header::kSignature + sizeof(Header)) {
    Fail(std::errc::protocol_error, path_ + " is not a machine of this version of fakenpu");
  }
}

Commons::Header& Commons::header() const { return *reinterpret_cast<Header*>(header_.data()); }

Descriptor Commons::Open() const {
  return Descriptor(CheckSystem(open(path_.c_str(), O_RDWR | O_CLOEXEC), "cannot reach the machine through " + path_));
}

std::unique_lock<RobustMutex> Commons::Lock() { return std::unique_lock(header().mutex); }

uint64_t Commons::Extend(const Descriptor& file, size_t size) {
  const uint64_t end = header().end + RoundUp(size, kPage);
  ResizeFile(file.get(), end, "cannot extend the machine's file");
  return std::exchange(header().end, end);
}

char* Commons::TableAt(const char* name, size_t size) {
  Mapping& memory = tables_[name];
  if (memory.data() != nullptr) return memory.data();
  const auto lock = Lock();
  const Descriptor file = Open();
  for (Header::Table& table : header().tables) {
    if (table.offset == 0) {
      std::strncpy(table.name.data(), name, table.name.size() - 1);
      table.offset = Extend(file, size);
    }
    if (std::strcmp(table.name.data(), name) != 0) continue;
    memory = Mapping(size, MAP_SHARED, file.get(), PROT_READ | PROT_WRITE, table.offset);
    return memory.data();
  }
  Fail(std::errc::not_enough_memory, "the machine has too many tables");
}

MemberId Commons::self() {
  if (self_ == 0) Join();
  return self_;
}

void Commons::Join() {
  const auto lock = Lock();
  const Descriptor file = Open();
  for (size_t index = 0; index < kMostMembers; ++index) {
    // The lock belongs to the open file, which the mapping keeps open until this process ends or calls exec.
    if (struct flock life = LifeLock(index); fcntl(file.get(), F_OFD_SETLK, &life) != 0) continue;
    life_ = Mapping(1, MAP_SHARED, file.get(), PROT_NONE);
    Reap(file, index);
    Header::Member& member = header().members[index];
    member.pid = getpid();
    member.id = self_ = ++header().serial * kMostMembers + index;
    header().members_used = std::max<size_t>(header().members_used, index + 1);
    return;
  }
  Fail(std::errc::too_many_links, "more than " + std::to_string(kMostMembers) + " processes use the machine at once");
}

void Commons::OnFork() {
  life_ = Mapping();
  self_ = 0;
  held_.clear();
}

void Commons::Reap(const Descriptor& file, size_t index) {
  Header::Member& member = header().members[index];
  if (member.id == 0) return;
  for (size_t segment = 0; segment < header().segments_used; ++segment) LetGo(file, segment, index);
  for (auto& gauge : member.gauges) gauge = 0;
  member.id = 0;
}

bool Commons::IsAlive(MemberId member) {
  const size_t index = member % kMostMembers;
  if (member == 0 || header().members[index].id != member) return false;
  if (member == self_) return true;
  const Descriptor file = Open();
  if (HoldsLifeLock(file, index)) return true;
  const auto lock = Lock();
  if (header().members[index].id == member) Reap(file, index);
  return false;
}

void Commons::ReapTheDead() {
  for (size_t index = 0; index < header().members_used; ++index) IsAlive(header().members[index].id);
}

pid_t Commons::PidOf(MemberId member) const {
  const Header::Member& entry = header().members[member % kMostMembers];
  return member != 0 && entry.id == member ? entry.pid : 0;
}

Bell& Commons::bell() { return header().members[self() % kMostMembers].bell; }

void Commons::RingOthers() {
  for (size_t index = 0; index < header().members_used; ++index) {
    if (header().members[index].id != self_) header().members[index].bell.Ring();
  }
}

std::atomic<uint64_t>& Commons::clock() const { return header().clock; }

void Commons::SetGauge(size_t gauge, uint64_t amount) {
  std::atomic<uint64_t>& own = header().members[self() % kMostMembers].gauges[gauge];
  // Only a rise must be seen by the others before this process looks at theirs.
  if (amount > own.load(std::memory_order_relaxed)) {
    own = amount;
  } else {
    own.store(amount, std::memory_order_release);
  }
}

uint64_t Commons::GaugeOfOthers(size_t gauge) {
  const size_t own = self() % kMostMembers;
  uint64_t total = 0;
  for (size_t index = 0; index < header().members_used; ++index)
    total += index != own ? header().members[index].gauges[gauge].load() : 0;
  return total;
}

std::shared_ptr<Segment> Commons::NewSegment(size_t size) {
  const size_t own = self() % kMostMembers;
  const auto lock = Lock();
  size_t& index = header().first_free_segment;
  while (index < kMostSegments && header().segments[index].id != 0) ++index;
  if (index == kMostSegments)
    Fail(std::errc::not_enough_memory,
         "more than " + std::to_string(kMostSegments) + " blocks of memory are shared at once");
  header().segments_used = std::max(header().segments_used, index + 1);
  Header::Block& block = header().segments[index];
  block.offset = Extend(Open(), size);
  block.size = size;
  block.holders.set(own);
  block.id = ++header().serial * kMostSegments + index;
  return OpenSegment(block.id);
}

std::shared_ptr<Segment> Commons::OpenSegment(SegmentId id) {
  if (const auto held = held_.find(id); held != held_.end()) return held->second.lock();
  const size_t own = self() % kMostMembers;
  const auto lock = Lock();
  Header::Block& block = header().segments[id % kMostSegments];
  if (id == 0 || block.id != id) return nullptr;
  block.holders.set(own);
  auto segment = std::make_shared<Segment>(shared_from_this(), id, block.offset, block.size);
  held_[id] = segment;
  return segment;
}

void Commons::LetGo(const Descriptor& file, size_t segment, size_t member) {
  Header::Block& block = header().segments[segment];
  if (!block.holders.test(member) || block.holders.reset(member).any()) return;
  block.id = 0;
  header().first_free_segment = std::min(header().first_free_segment, segment);
  fallocate(file.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(block.offset),
            static_cast<off_t>(RoundUp(block.size, kPage)));
}

Segment::Segment(std::shared_ptr<Commons> commons, SegmentId id, uint64_t offset, size_t size)
    : commons_(std::move(commons)), id_(id), offset_(offset), size_(size) {}

Segment::~Segment() {
  // One that was inherited through fork is not held.
  const auto held = commons_->held_.find(id_);
  if (held == commons_->held_.end() || !held->second.expired()) return;
  commons_->held_.erase(held);
  const auto lock = commons_->Lock();
  commons_->LetGo(Descriptor(open(commons_->path_.c_str(), O_RDWR | O_CLOEXEC)), id_ % Commons::kMostSegments,
                  commons_->self_ % Commons::kMostMembers);
}

char* Segment::data() {
  if (memory_.data() == nullptr)
    memory_ = Mapping(size_, MAP_SHARED, commons_->Open().get(), PROT_READ | PROT_WRITE, offset_);
  return memory_.data();
}

void Segment::MapAt(char* address, size_t offset, size_t size) const {
  const void* mapped = mmap(address, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_NORESERVE,
                            commons_->Open().get(), static_cast<off_t>(offset_ + offset));
  CheckSystem(mapped == MAP_FAILED ? -1 : 0, "cannot map shared memory");
}

}  // namespace fakenpu
