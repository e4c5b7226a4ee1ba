// What libfakenpu.so exports for fakenpu/plugin.h. Those that return an int32_t give 0 or an ACL code.
#pragma once

#include "fakenpu/task.h"

#pragma GCC visibility push(default)
extern "C" {
void* fakenpu_plugin_state(const void* key, void* (*make)(), void (*destroy)(void*));
int32_t fakenpu_plugin_allocate(void** device, size_t size);
int32_t fakenpu_plugin_free(void* device);
int32_t fakenpu_plugin_copy(void* to, const void* from, size_t size);
int32_t fakenpu_plugin_queue(void* stream, const void* args, size_t args_size, fakenpu_function function,
                             const void* state, size_t state_size);
int32_t fakenpu_plugin_report(const char* kind, const char* message);
void fakenpu_plugin_not_modelled(const char* what);
int64_t fakenpu_plugin_failure();
}
#pragma GCC visibility pop
