// The C interface of fakenpu/task.h.
#include "fakenpu/task.h"

#include <cstring>

#include "stubs/device/kernel.h"
#include "stubs/plugin/with_model.h"
#include "stubs/rt/rt.h"

namespace fakenpu {
namespace {

using device::KernelRun;
using device::Status;

KernelRun& RunOf(void* task) { return *static_cast<KernelRun*>(task); }
const KernelRun& RunOf(const void* task) { return *static_cast<const KernelRun*>(task); }

}  // namespace

aclError model::fakenpu_launch_kernel(const char* kernel, uint32_t numBlocks, void* stream, const void* args,
                                      size_t argsSize, fakenpu_function function, const void* state, size_t stateSize) {
  Require(kernel != nullptr, "the kernel's name is null");
  Stream& own = OwnStream(stream);
  Launch launch{KernelNamed(own.machine(), kernel), numBlocks, HostArguments(own.machine(), args, argsSize)};
  if (function != nullptr) launch.stand_in = std::make_shared<StandIn>(function, state, stateSize);
  LaunchKernel(own, std::move(launch));
  return ACL_SUCCESS;
}

}  // namespace fakenpu

using namespace fakenpu;  // NOLINT(google-build-using-namespace): these functions have no namespace.

int32_t fakenpu_register_kernel(const char* kernel, fakenpu_function function, const void* state, size_t state_size) {
  return WithModel([&] {
    device::Require(kernel != nullptr && *kernel != '\0', "the kernel has no name");
    RegisterStandIn(kernel,
                    function != nullptr ? std::make_shared<device::StandIn>(function, state, state_size) : nullptr);
  });
}

const char* fakenpu_task_name(const void* task) { return RunOf(task).launch.kernel->name.c_str(); }
uint32_t fakenpu_task_blocks(const void* task) { return RunOf(task).launch.blocks; }

const void* fakenpu_task_arguments(const void* task, size_t* size, size_t* alignment) {
  const KernelRun& run = RunOf(task);
  if (size != nullptr) *size = run.arguments().size();
  if (alignment != nullptr) *alignment = run.launch.arguments.alignment;
  return run.arguments().data();
}

int32_t fakenpu_task_read(void* task, const void* device, void* bytes, size_t size) {
  return WithModel([&] { RunOf(task).Read(device, bytes, size); });
}

int32_t fakenpu_task_write(void* task, void* device, const void* bytes, size_t size) {
  return WithModel([&] { RunOf(task).Write(device, bytes, size); });
}

void fakenpu_task_fail(void* task, int32_t code) {
  WithModel([&] { RunOf(task).Fail(static_cast<Status>(code)); });
}

int32_t fakenpu_task_report(void* task, const char* kind, const char* message) {
  return WithModel([&] { ReportNamed(kind, message, RunOf(task).task.origin); });
}
