// The program's functions in stream order: on a thread of the runtime's, or on one that has subscribed to the stream.
#pragma once

#include <cstdint>

#include "stubs/device/stream.h"

namespace fakenpu::device {

using HostFunction = void (*)(void* data);

void LaunchHostFunction(Stream& stream, HostFunction function, void* data);

// A thread goes by its pthread_t.
void Subscribe(uint64_t thread, Stream& stream);
void Unsubscribe(uint64_t thread, Stream& stream);
void LaunchCallback(Stream& stream, HostFunction function, void* data, bool blocks);

// Runs the callbacks that are ready for this thread, waiting for one if there is none.
void ProcessCallbacks(Machine& machine, Milliseconds timeout);

}  // namespace fakenpu::device
