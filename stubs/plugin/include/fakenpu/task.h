/* Host functions as tasks on the fake device's streams, in C. Link -lfakenpu. fakenpu/kernel.h is the C++ form.
 *
 * A fakenpu_function is called as function(task, state) on a worker thread, in stream order, and must not throw. `task`
 * is valid until it returns, on any thread. `state` points to a copy of the bytes that were given with the function,
 * aligned as by malloc.
 *
 * fakenpu_launch_kernel queues one, with a copy of `args`; a null `function` means the one registered for `kernel`.
 * It is recorded, and matched by rules, like any call of the runtime's. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "fakenpu/launch.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Makes the function the stand-in for a kernel, or for all that match a glob and have none under their own name. The
 * latest registration wins, and lasts as long as the process; a null function withdraws it. Returns 0 or an ACL code.
 */
int32_t fakenpu_register_kernel(const char* kernel, fakenpu_function function, const void* state, size_t state_size);

const char* fakenpu_task_name(const void* task);
uint32_t fakenpu_task_blocks(const void* task);

/* The launch's arguments, in host memory. Each starts at a multiple of `*alignment`, or of its own if that is 0. */
const void* fakenpu_task_arguments(const void* task, size_t* size, size_t* alignment);

/* These copy between device memory and the function's own, in sight of the checks. With a null `bytes` they only test
 * the range. They return 0, or else the code with which the task has failed, and then the function should return. */
int32_t fakenpu_task_read(void* task, const void* device, void* bytes, size_t size);
int32_t fakenpu_task_write(void* task, void* device, const void* bytes, size_t size);

/* Fails the task when the function returns. 0 stands for the exception of the kernel's kind of core. The first failure
 * counts. */
void fakenpu_task_fail(void* task, int32_t code);

/* Reports a finding of a kind such as "out-of-bounds" against the task's launch. Returns 0, or an ACL code if there is
 * no such kind. */
int32_t fakenpu_task_report(void* task, const char* kind, const char* message);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
