#include "stubs/device/kernel.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <thread>
#include <unordered_map>

#include "stubs/core/apis.h"
#include "stubs/device/machine.h"
#include "stubs/device/transfer.h"
#include "stubs/device/worker.h"

namespace fakenpu::device {
namespace {

constexpr std::chrono::seconds kLongestWaitForKernels{2};
constexpr std::chrono::milliseconds kHeadStart{100};
constexpr size_t kMostArgumentBytes = 64 << 20;

// A stand-in runs on another thread, which the program would outrun. This is no wait, since those call the program's
// failure callbacks, which a launch must not.
void GiveHeadStart(const Point& kernel) {
  const auto end = Clock::now() + kHeadStart;
  while (!kernel.done() && Clock::now() < end) {
    const Unlocked unlocked;
    std::this_thread::sleep_for(std::chrono::microseconds(20));
  }
}

struct StandIns {
  std::unordered_map<std::string, std::shared_ptr<const StandIn>> by_pattern;
  std::vector<std::string> globs;  // The latest last.
};

StandIns& Registered() {
  static StandIns* stand_ins = nullptr;  // Never destroyed, and guarded by the model's lock.
  if (stand_ins == nullptr) stand_ins = new StandIns;
  return *stand_ins;
}

std::shared_ptr<const StandIn> StandInFor(const std::string& name) {
  const auto& [by_pattern, globs] = Registered();
  if (const auto exact = by_pattern.find(name); exact != by_pattern.end()) return exact->second;
  const auto glob =
      std::find_if(globs.rbegin(), globs.rend(), [&](const auto& one) { return GlobMatches(one, name.c_str()); });
  if (glob != globs.rend()) return by_pattern.at(*glob);
  NotModelled(fmt::format(R"(the kernel "{}", which has no stand-in (see fakenpu/kernel.h),)", name));
}

struct StreamWorker {
  std::shared_ptr<Worker> worker = std::make_shared<Worker>();
};

class KernelWork : public ProgramWork {
 public:
  explicit KernelWork(Launch launch) : launch(std::move(launch)), binary_(this->launch.kernel->binary.lock()) {}

  void OnQueued(Task& task) const override { task.Use(*binary_); }

  const Launch launch;

 protected:
  void Dispatch(Task& task, std::function<void()> job) const override {
    task.stream->parts.Get<StreamWorker>().worker->Post(task.queued_at,
                                                        InContext(task.stream->context, std::move(job)));
  }

  Status Call(Task& task) const override {
    LockModel();
    const Status status = KernelRun(task, launch).Execute();
    UnlockModel(CurrentThread());
    return status;
  }

  bool IsHostCode() const override { return false; }

 private:
  std::shared_ptr<Binary> binary_;
};

std::vector<char> CopyOfHostBytes(const void* bytes, size_t size) {
  Require(size <= kMostArgumentBytes, "the size is too large");
  Require(size == 0 || backend::IsHostAddress(ToWord<const void*>(bytes)), "the bytes are not in host memory");
  return {static_cast<const char*>(bytes), static_cast<const char*>(bytes) + size};
}

}  // namespace

StandIn::StandIn(Function function, const void* state, size_t size)
    : function(function), state(CopyOfHostBytes(state, size)) {}

void RegisterStandIn(const std::string& pattern, std::shared_ptr<const StandIn> stand_in) {
  auto& [by_pattern, globs] = Registered();
  by_pattern.erase(pattern);
  globs.erase(std::remove(globs.begin(), globs.end(), pattern), globs.end());
  if (stand_in == nullptr) return;
  by_pattern.emplace(pattern, std::move(stand_in));
  if (IsGlob(pattern)) globs.push_back(pattern);
}

Arguments HostArguments(Machine& machine, const void* bytes, size_t size) {
  if (size != 0 && bytes != nullptr && size <= kMostArgumentBytes) Resolve(machine, bytes, size, false);
  return {size, nullptr, CopyOfHostBytes(bytes, size)};
}

StagedArguments::StagedArguments(Device& device, const Arguments& arguments)
    : machine_(device.machine), address_(arguments.on_device) {
  if (arguments.bytes.empty()) return;
  allocation_ = AllocateOnDevice(device, arguments.size, arguments.size, ResourceKind::kRegister).Shared<Allocation>();
  allocation_->runtime_owned = true;
  address_ = allocation_->pointer();
  char* bytes = allocation_->storage->Bytes(0, arguments.size);
  std::copy(arguments.bytes.begin(), arguments.bytes.end(), bytes);
  for (const auto& [pointer_offset, data_offset] : arguments.placeholders) {
    const uintptr_t pointer = allocation_->base + data_offset;
    std::memcpy(bytes + pointer_offset, &pointer, sizeof pointer);
  }
}

StagedArguments::~StagedArguments() {
  if (allocation_ != nullptr) machine_.registry.Release(*allocation_);
}

void LaunchKernel(Stream& stream, Launch launch) {
  const size_t size = launch.arguments.size;
  Require(launch.blocks != 0, "the number of blocks is 0");
  Require(size <= kMostArgumentBytes, "the arguments are too large");
  for (const auto& [pointer_offset, data_offset] : launch.arguments.placeholders) {
    Require(pointer_offset + sizeof(void*) <= size && data_offset < size, "a placeholder lies outside the arguments");
  }
  if (launch.stand_in == nullptr) launch.stand_in = StandInFor(launch.kernel->name);
  stream.Enqueue(std::make_shared<KernelWork>(std::move(launch)));
  if (stream.machine().config.schedule == scenario::Schedule::kEager && stream.tasks.size() == 1) {
    GiveHeadStart(stream.End());
  }
}

void FinishLeadingKernels(Stream& stream) {
  const auto last = std::find_if(stream.tasks.begin(), stream.tasks.end(),
                                 [](const auto& task) { return task->fault || LaunchOf(*task->work) == nullptr; });
  if (last == stream.tasks.begin() || stream.halted) return;
  // Not on the scenario's time scale, since stand-ins take real time.
  stream.machine().scheduler.Reach({(*std::prev(last))->point}, Clock::now() + kLongestWaitForKernels);
}

const Launch* LaunchOf(const Work& work) {
  const auto* kernel = dynamic_cast<const KernelWork*>(&work.Unwrapped());
  return kernel != nullptr ? &kernel->launch : nullptr;
}

Status KernelRun::Execute() {
  if (task.point.done()) return Status::kStreamAborted;
  const Arguments& given = launch.arguments;
  std::optional<StagedArguments> staged;
  try {
    if (given.on_device == nullptr && given.placeholders.empty()) {
      arguments_ = given.bytes;
    } else {
      arguments_.resize(given.size);
      Read(staged.emplace(task.stream->context->device, given).address(), arguments_.data(), given.size);
    }
  } catch (const Refusal& refusal) {
    return static_cast<Status>(refusal.status);
  }
  const Unlocked unlocked;
  launch.stand_in->function(this, launch.stand_in->state.data());
  return status_;
}

void KernelRun::Read(const void* device, void* bytes, size_t size) { Copy(device, bytes, size, false); }

void KernelRun::Write(void* device, const void* bytes, size_t size) {
  Copy(device, bytes, size, true);
  task.stream->machine().scheduler.Announce();  // A task may be waiting for these bytes.
}

void KernelRun::Fail(Status status) {
  if (status == Status::kOk) status = launch.kernel->on_cpu ? Status::kCpuException : Status::kCoreException;
  if (status_ == Status::kOk) status_ = status;
}

Range KernelRun::Reach(const void* device, size_t size, bool write) {
  Machine& machine = task.stream->machine();
  try {
    Range range = Resolve(machine, device, size, write);
    if (range.allocation != nullptr) return range;
    machine.Tell(&Watcher::OnBadRange, range, "");  // A core cannot reach pageable memory.
  } catch (const Refusal&) {
    // Resolve has reported it, but a core's fault has a code of its own.
  }
  Fail();
  Refuse(status_, "");
}

void KernelRun::Copy(const void* device, const void* bytes, size_t size, bool write) {
  if (task.point.done() || task.stream->machine().ended) Fail(Status::kStreamAborted);
  Require(status_ == Status::kOk, "", status_);
  if (size == 0) return;
  const Range theirs = Reach(device, size, write);
  if (bytes == nullptr) return;
  if (!theirs.allocation->runtime_owned) task.Use(*theirs.allocation);
  task.Touch(theirs, write);
  const Range ours{nullptr, nullptr, reinterpret_cast<uintptr_t>(bytes), size};
  MoveBytes(write ? theirs : ours, write ? ours : theirs);
}

}  // namespace fakenpu::device
