// This process's part in a run: joining it, the layers in force, and fork.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "stubs/core/call.h"
#include "stubs/core/exit_status.h"
#include "stubs/core/journal.h"

namespace fakenpu {

// Scripts a process that no harness started.
inline constexpr const char* kScenarioVariable = "FAKENPU_SCENARIO";

// Ends the process for bad usage.
[[noreturn]] void Quit(const std::string& problem);

// Raised whenever a thread's cached layer or slot may be out of date.
inline std::atomic<uint64_t> layers_version{1};

// Brings the thread up to date, joining the run at the first need. A process that cannot join it is ended.
Thread& RefreshThread(bool for_call);

inline Thread& ThreadForCall() {
  Thread* thread = this_thread;
  const bool current = thread != nullptr && thread->layers_version == layers_version.load(std::memory_order_relaxed);
  return current ? *thread : RefreshThread(true);
}

// The top layer. It stays the same throughout a call.
Layer& CurrentLayer();

// Null before the process has joined its run. Takes no lock.
const Journal* JoinedJournal();
Layer* TopLayerUnlocked();

std::shared_ptr<Layer> TopLayer();
void SetTopLayer(std::shared_ptr<Layer> layer);

// Guards what tests keep of calls, and their mocks. Held across fork; no other lock is taken beneath it.
inline std::mutex tests_mutex;

// The arguments joined by spaces.
const std::string& CommandLine();

// Which of its parent's forks this process is, from 1; or 0.
uint32_t ForkOrdinal();

struct Membership {
  bool under_harness;
  const Layer* own_layer;  // The one that no harness judges, if any.
  bool judges_own_layer;   // Its forked children do not.
};
Membership ThisMembership();

// What the shared library does when it is loaded.
void OnLoad();

}  // namespace fakenpu
