// Launching kernels, which host functions stand in for.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "stubs/device/binary.h"
#include "stubs/device/stream.h"

namespace fakenpu::device {

struct StandIn {
  using Function = void (*)(void* run, const void* state);

  StandIn(Function function, const void* state, size_t size);

  Function function;
  std::vector<char> state;
};

// For the whole process, whatever becomes of its machines. `pattern` is a name or a glob; null withdraws it.
void RegisterStandIn(const std::string& pattern, std::shared_ptr<const StandIn> stand_in);

struct Arguments {
  // The pointer at one offset is to point to the data at the other, once both are on the device.
  struct Placeholder {
    size_t pointer_offset;
    size_t data_offset;
  };

  size_t size = 0;
  const void* on_device = nullptr;  // Then they are read only when the kernel runs.
  std::vector<char> bytes{};        // Otherwise.
  std::vector<Placeholder> placeholders{};
  size_t alignment = 0;  // Of each argument; 0 for its own.
};

// A copy of the bytes.
Arguments HostArguments(Machine& machine, const void* bytes, size_t size);

// Puts a launch's arguments in device memory for as long as it lives. Needs the model locked at both ends.
class StagedArguments {
 public:
  StagedArguments(Device& device, const Arguments& arguments);
  StagedArguments(const StagedArguments&) = delete;
  StagedArguments& operator=(const StagedArguments&) = delete;
  ~StagedArguments();

  const void* address() const { return address_; }

 private:
  Machine& machine_;
  const void* address_;
  std::shared_ptr<Allocation> allocation_;
};

struct Launch {
  std::shared_ptr<Kernel> kernel;
  uint32_t blocks = 0;
  Arguments arguments;
  std::shared_ptr<const StandIn> stand_in{};  // Null for the one that is registered.
};

// Ends the call as unmodelled if there is no stand-in.
void LaunchKernel(Stream& stream, Launch launch);

// Runs the kernels at the stream's head, which hardware would have started long since, but not for ever.
void FinishLeadingKernels(Stream& stream);

// Null if the work is no kernel.
const Launch* LaunchOf(const Work& work);

// What a stand-in works through as it runs. All but the getter need the model locked.
class KernelRun {
 public:
  KernelRun(Task& task, const Launch& launch) : task(task), launch(launch) {}

  // Calls the stand-in, and returns what becomes of the task.
  Status Execute();

  const std::vector<char>& arguments() const { return arguments_; }

  // With null `bytes`, these only test the range. They refuse once the task has failed or been dropped.
  void Read(const void* device, void* bytes, size_t size);
  void Write(void* device, const void* bytes, size_t size);

  // kOk stands for the exception of the kernel's kind of core.
  void Fail(Status status = Status::kOk);

  Task& task;
  const Launch& launch;

 private:
  Range Reach(const void* device, size_t size, bool write);
  void Copy(const void* device, const void* bytes, size_t size, bool write);

  std::vector<char> arguments_;
  Status status_ = Status::kOk;
};

}  // namespace fakenpu::device
