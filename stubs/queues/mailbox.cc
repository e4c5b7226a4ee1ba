#include "stubs/queues/mailbox.h"

#include <algorithm>

namespace fakenpu::device {
namespace {

constexpr uint32_t kMostGroups = 32;
constexpr uint32_t kMostThreads = 1024;
constexpr size_t kMostLetters = 1024;

struct Mailboxes {
  static constexpr char kName[] = "mailboxes";

  struct Address {
    std::atomic<MemberId> owner;
    uint32_t device;
    uint32_t group;
    std::atomic<uint64_t> kinds;  // That any of the threads takes.
  };
  struct Box {
    size_t used;
    std::array<std::atomic<uint64_t>, kMostLetters> posted;  // When; 0 for an empty place.
    std::array<Letter, kMostLetters> letters;
  };

  size_t used;
  uint64_t clock;
  std::array<Address, 1024> addresses;
  std::array<Box, 1024> boxes;
};

struct Reader {
  uint64_t kinds = 0;
  std::optional<Letter> last;
};
struct Group {
  size_t mailbox;
  std::map<uint32_t, Reader> readers;
};

// By physical device, and group.
using Groups = std::map<uint32_t, std::map<uint32_t, Group>>;

std::map<uint32_t, Group>& GroupsOn(Device& device) {
  auto& groups = ProcessPart<Groups>(device.machine);
  const auto found = groups.find(device.physical_id);
  Require(found != groups.end(), "this process is not attached to the device's event scheduler", Status::kDriver);
  return found->second;
}

Group& GroupOf(Device& device, uint32_t group, uint32_t thread) {
  auto& groups = GroupsOn(device);
  const auto found = groups.find(group);
  Require(found != groups.end() && thread < kMostThreads, "there is no such group or thread", Status::kDriver);
  return found->second;
}

}  // namespace

void JoinScheduler(Device& device) { ProcessPart<Groups>(device.machine)[device.physical_id]; }

void LeaveScheduler(Device& device) {
  auto& table = device.machine.commons().Table<Mailboxes>();
  for (const auto& [id, group] : GroupsOn(device)) table.addresses[group.mailbox].owner = 0;
  ProcessPart<Groups>(device.machine).erase(device.physical_id);
  device.machine.scheduler.Announce();
}

void OpenMailbox(Device& device, uint32_t group) {
  auto& groups = GroupsOn(device);
  Require(group < kMostGroups, "a group's id is below 32", Status::kDriver);
  Require(groups.count(group) == 0, "the group exists", Status::kDriver);
  Commons& commons = device.machine.commons();
  const auto lock = commons.Lock();
  auto& table = commons.Table<Mailboxes>();
  size_t index = 0;
  while (index < table.used && commons.IsAlive(table.addresses[index].owner)) ++index;
  Require(index < table.addresses.size(), "the machine has too many groups", Status::kDriver);
  table.used = std::max(table.used, index + 1);
  table.boxes[index].used = 0;
  Mailboxes::Address& address = table.addresses[index];
  address.device = device.physical_id;
  address.group = group;
  address.kinds = 0;
  address.owner = commons.self();
  groups[group].mailbox = index;
}

void SubscribeToLetters(Device& device, uint32_t group, uint32_t thread, uint64_t kinds) {
  Group& own = GroupOf(device, group, thread);
  Require(kinds != 0, "no event is named", Status::kDriver);
  own.readers[thread].kinds = kinds;
  for (const auto& [id, reader] : own.readers) kinds |= reader.kinds;
  device.machine.commons().Table<Mailboxes>().addresses[own.mailbox].kinds = kinds;
  device.machine.scheduler.Announce();
}

const char* Post(Machine& machine, uint32_t physical_device, pid_t pid, uint32_t group, const Letter& letter) {
  Commons& commons = machine.commons();
  const auto lock = commons.Lock();
  auto& table = commons.Table<Mailboxes>();
  for (size_t index = 0; index < table.used; ++index) {
    const Mailboxes::Address& address = table.addresses[index];
    if (address.device != physical_device || address.group != group || commons.PidOf(address.owner) != pid ||
        !commons.IsAlive(address.owner)) {
      continue;
    }
    if ((address.kinds >> letter.kind & 1) == 0) return "no thread of the group has subscribed to the event";
    Mailboxes::Box& box = table.boxes[index];
    const size_t place = std::find(box.posted.begin(), box.posted.begin() + box.used, 0) - box.posted.begin();
    if (place == kMostLetters) return "too many events are waiting for the group";
    box.letters[place] = letter;
    box.posted[place] = ++table.clock;
    box.used = std::max(box.used, place + 1);
    AnnounceToAll(machine);
    return nullptr;
  }
  return "that process has no such group on the device";
}

std::optional<Letter> AwaitLetter(Device& device, uint32_t group, uint32_t thread, Milliseconds timeout) {
  Commons& commons = device.machine.commons();
  std::optional<Letter> letter;
  AwaitOthers(device.machine, timeout, [&] {
    if (letter) return true;
    Group& own = GroupOf(device, group, thread);
    Reader& reader = own.readers[thread];
    const auto lock = commons.Lock();
    Mailboxes::Box& box = commons.Table<Mailboxes>().boxes[own.mailbox];
    std::optional<size_t> oldest;
    for (size_t place = 0; place < box.used; ++place) {
      if (box.posted[place] == 0 || (reader.kinds >> box.letters[place].kind & 1) == 0) continue;
      if (!oldest || box.posted[place] < box.posted[*oldest]) oldest = place;
    }
    if (!oldest) return false;
    reader.last = letter = box.letters[*oldest];
    box.posted[*oldest] = 0;
    return true;
  });
  return letter;
}

std::optional<Letter> FinishLetter(Device& device, uint32_t group, uint32_t thread) {
  return std::exchange(GroupOf(device, group, thread).readers[thread].last, std::nullopt);
}

}  // namespace fakenpu::device
