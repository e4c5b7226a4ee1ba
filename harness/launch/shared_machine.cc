#include "harness/launch/shared_machine.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <array>
#include <stdexcept>
#include <vector>

#include "stubs/core/commons.h"
#include "stubs/device/soc.h"

namespace fakenpu::harness {
namespace {

// A run that is being killed shows its lock a little longer than its files.
constexpr int kTries = 2000;
constexpr useconds_t kPause = 1000;

struct Description {
  static constexpr char kName[] = "description";

  std::array<std::array<char, 512>, 16> settings;
};

// All but those that only shape a process's own view, such as "visible_devices".
std::vector<std::string> SettingsOf(const scenario::Machine& machine) {
  const device::Soc& soc = *device::FindSoc(machine.soc.text);
  std::string ids;
  for (uint32_t id = 0; id < machine.devices; ++id) {
    ids += fmt::format(" {}", machine.physical_ids.empty() ? id : machine.physical_ids[id]);
  }
  return {fmt::format("soc {}", soc.name),
          fmt::format("devices {}", machine.devices),
          fmt::format("memory {}", machine.memory.value_or(soc.memory)),
          fmt::format("limits.streams {}", machine.stream_limit.value_or(soc.traits.stream_limit)),
          fmt::format("limits.events {}", machine.event_limit.value_or(soc.traits.event_limit)),
          fmt::format("limits.notifies {}", machine.notify_limit.value_or(soc.traits.notify_limit)),
          fmt::format("cann_version {}", machine.cann_version),
          fmt::format("physical_ids{}", ids),
          fmt::format("schedule {}", scenario::ScheduleNames().at(static_cast<size_t>(machine.schedule))),
          fmt::format("time_scale {}", machine.time_scale),
          fmt::format("host_access {}", machine.host_access)};
}

// The first run's settings stand.
void Agree(const std::string& path, const scenario::Machine& machine, const std::string& problem) {
  Commons commons(path);
  auto* theirs = commons.Table<Description>().settings.data();
  for (std::string& ours : SettingsOf(machine)) {
    ours.resize(std::min(ours.size(), theirs->size() - 1));
    if (theirs->front() == '\0') ours.copy(theirs->data(), ours.size());
    if (ours != theirs->data()) {
      throw std::runtime_error(fmt::format("{}: the runs there have a machine with {}, but this scenario has {}",
                                           problem, theirs->data(), ours));
    }
    ++theirs;
  }
}

// The path by which one of the folder's runs holds the machine's file; empty if there is no run.
std::string Advertised(const Descriptor& folder, const std::string& problem) {
  struct flock lock {};
  lock.l_type = F_WRLCK;
  CheckSystem(fcntl(folder.get(), F_GETLK, &lock), problem);
  if (lock.l_type == F_UNLCK) return "";
  if (lock.l_pid <= 0) throw std::runtime_error(problem + ": a run there is in another container");
  return fmt::format("/proc/{}/fd/{}", lock.l_pid, lock.l_start);
}

Descriptor FindOrCreate(const Descriptor& folder, const std::string& problem) {
  for (int tries = 1;; ++tries) {
    const std::string path = Advertised(folder, problem);
    if (path.empty()) return Commons::CreateFile();
    Descriptor file(open(path.c_str(), O_RDWR | O_CLOEXEC));
    if (tries >= kTries) CheckSystem(file.get(), fmt::format("{}: cannot reach a run there through {}", problem, path));
    // If that run has gone meanwhile, the path may have led to something else.
    if (file.get() >= 0 && Advertised(folder, problem) == path) return file;
    usleep(kPause);
  }
}

}  // namespace

SharedMachine::SharedMachine(const std::string& folder, const scenario::Machine& machine) {
  const std::string problem = "cannot share the machine in " + folder;
  if (mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) CheckSystem(-1, problem);
  folder_ = Descriptor(CheckSystem(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), problem));
  // One at a time, so that of many that start at once only one makes a machine.
  CheckSystem(TEMP_FAILURE_RETRY(flock(folder_.get(), LOCK_EX)), problem);
  file_ = FindOrCreate(folder_, problem);
  Agree(path(), machine, problem);
  struct flock lock {};
  lock.l_type = F_RDLCK;
  lock.l_start = file_.get();
  lock.l_len = 1;
  CheckSystem(fcntl(folder_.get(), F_SETLK, &lock), problem);
  flock(folder_.get(), LOCK_UN);
}

}  // namespace fakenpu::harness
