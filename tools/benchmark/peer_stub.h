// The usual kind of hand-written stub.
#pragma once

#include <cstddef>
#include <cstdint>

#pragma GCC visibility push(default)
extern "C" {

void StubSetResult(const char* function, int result);

// Records the call under a lock, and looks its result up by name.
int StubRegisterCallback(uint32_t module);

int StubMalloc(void** memory, size_t size);
int StubMemcpy(void* destination, const void* source, size_t size);
int StubFree(void* memory);
}
#pragma GCC visibility pop
