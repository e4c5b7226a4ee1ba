#include "stubs/core/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>

#include "scenarios/load.h"
#include "stubs/core/apis.h"
#include "stubs/core/commons.h"
#include "stubs/core/crash.h"
#include "stubs/core/descriptor.h"
#include "stubs/core/layer.h"
#include "stubs/core/model_lock.h"

namespace fakenpu {
namespace {

constexpr const char* kFirstProcessVariable = "FAKENPU_FIRST_PROCESS";

// Never destroyed: calls may come from any static destructor.
struct Process {
  std::unique_ptr<Journal> journal;
  bool under_harness = false;
  std::shared_ptr<Layer> top;
  std::shared_ptr<Layer> own;  // The layer that no harness judges.
  pid_t own_judge = 0;
  pthread_key_t thread_key{};
};

std::mutex mutex;  // Guards `process` and its `top`. May be taken with the model's lock held.
std::atomic<Process*> process{nullptr};
std::atomic<Layer*> top_unlocked{nullptr};
uint32_t forks = 0;
int early_commons = -1;  // Made for a fork that came before the first call.
bool locked_model_for_fork = false;

const char* Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : nullptr;
}

void EndThread(void* data) {
  // The program's own thread-specific destructors may still call us, so the first round only asks for another.
  thread_local bool asked = false;
  if (!std::exchange(asked, true)) {
    pthread_setspecific(process.load()->thread_key, data);
    return;
  }
  // What the thread kept alive belongs to the model.
  auto* thread = static_cast<Thread*>(data);
  LockModel();
  thread->backend.reset();
  thread->SetLayer(nullptr);
  UnlockModel(*thread);
  DropSignalStack(*thread);
  // Publishes its records to whichever thread takes the slot over.
  if (thread->slot != nullptr) thread->slot->tid = gettid();
  this_thread = nullptr;
  delete thread;
}

Process* Join() {
  auto joined = std::make_unique<Process>();
  const char* own_scenario = Variable(kScenarioVariable);
  if (const char* path = Variable(kJournalVariable)) {
    joined->journal = std::make_unique<Journal>(path);
    joined->under_harness = true;
    joined->top = std::make_shared<Layer>(
        std::make_unique<Script>(scenario::Parse(joined->journal->Sources()),
                                 joined->journal->census() ? Script::Census::kTaken : Script::Census::kNone),
        joined->journal->ledger());
  } else {
    joined->journal = std::make_unique<Journal>(std::vector<scenario::Source>(), 0);
  }
  if (own_scenario != nullptr || !joined->under_harness) {
    auto script =
        std::make_unique<Script>(own_scenario != nullptr ? scenario::Load({own_scenario}) : scenario::Scenario());
    joined->top = joined->own =
        std::make_shared<Layer>(std::move(script), MAP_SHARED, joined->top, Layer::Machine::kFresh);
    joined->own_judge = getpid();
  }
  if (joined->under_harness) {
    joined->top->UseCommons(joined->journal->machine_path());
  } else if (early_commons >= 0) {
    joined->top->UseCommons(Descriptor(early_commons));
  }
  // A fork waits for this function, and would otherwise leave its child a static that is half made for ever.
  Outlines();
  ProgramPath();
  pthread_key_create(&joined->thread_key, EndThread);
  top_unlocked = joined->top.get();
  return joined.release();
}

Process& Joined() {
  if (Process* joined = process) return *joined;
  const std::lock_guard lock(mutex);
  try {
    if (process == nullptr) process = Join();
  } catch (const std::exception& error) {
    Quit(error.what());
  }
  return *process;
}

// Parent and child are to share a machine, so its file must be there before they part.
void PrepareCommons() {
  try {
    if (Process* joined = process) {
      Layer& layer = joined->top->MachineLayer();
      layer.CommonsPath();
      if (layer.machine() != nullptr) backend::OnFork(*layer.machine());
    } else if (early_commons < 0 && Variable(kJournalVariable) == nullptr) {
      early_commons = Commons::CreateFile().Release();
    }
  } catch (const std::system_error&) {
    // Most children never call us. One that does meets the same error, and reports it.
  }
}

void BeforeFork() {
  bool lock_model = false;
  mutex.lock();
  // With the mutex held, no thread can join meanwhile; but the model's lock comes first.
  if (process != nullptr) {
    mutex.unlock();
    lock_model = !CurrentThread().holds_model;
    LockModel();
    mutex.lock();
  }
  PrepareCommons();
  StackTablesMutex().lock();
  tests_mutex.lock();
  locked_model_for_fork = lock_model;
  ++forks;
}

void AfterFork() {
  const bool unlock_model = locked_model_for_fork;
  tests_mutex.unlock();
  StackTablesMutex().unlock();
  mutex.unlock();
  if (unlock_model) UnlockModel(CurrentThread());
}

void AfterForkInChild() {
  const uint32_t ordinal = std::exchange(forks, 0);
  const bool unlock_model = std::exchange(locked_model_for_fork, false);
  AfterFork();
  if (Process* joined = process) {
    joined->journal->SetForkOrdinal(ordinal);
    Thread& thread = CurrentThread();
    thread.slot = nullptr;
    ++layers_version;
    for (Layer* layer = joined->top.get(); layer != nullptr; layer = layer->below()) {
      layer->Restart();
      if (layer->machine() != nullptr) backend::OnForkedChild(*layer->machine());
    }
    if (unlock_model) UnlockModel(thread);
  } else if (const char* path = Variable(kJournalVariable)) {
    try {
      Journal(path).SetForkOrdinal(ordinal);
    } catch (const std::system_error&) {
      // A child that never calls us needs no run, and one that does is told then.
    }
  }
}

ThreadSlot* ClaimSlot(const Journal& journal) {
  if (ThreadSlot* slot = journal.ClaimSlot()) return slot;
  Quit(fmt::format("more than {} threads of this run use the device at once", Journal::kMostThreads));
}

}  // namespace

void Quit(const std::string& problem) {
  WriteAll(STDERR_FILENO, "fakenpu: " + problem + "\n");
  _exit(kBadUsage);
}

Thread& StartThread() {
  const int error_number = errno;
  const pthread_key_t key = Joined().thread_key;
  this_thread = new Thread;
  this_thread->error_number = &errno;
  this_thread->functions = Functions().begin();
  this_thread->outlines = Outlines();
  pthread_setspecific(key, this_thread);
  errno = error_number;
  return *this_thread;
}

Thread& RefreshThread(bool for_call) {
  Thread& thread = CurrentThread();
  const int error_number = errno;
  const uint64_t version = layers_version;
  if (for_call && thread.slot == nullptr) {
    const Journal& journal = *Joined().journal;
    thread.slot = ClaimSlot(journal);
    thread.slot_index = journal.IndexOf(*thread.slot);
    thread.trace = journal.trace().started() ? &journal.trace() : nullptr;
  }
  if (thread.call == nullptr) {
    WithdrawCrash();
    const ModelVisit visit;
    LockModel();  // The last thread to drop a layer destroys its machine.
    thread.SetLayer(TopLayer());
    if (thread.slot != nullptr) thread.layers_version = version;
  }
  errno = error_number;
  return thread;
}

Layer& CurrentLayer() {
  Thread& thread = CurrentThread();
  return *(thread.call != nullptr || thread.layer.get() == top_unlocked ? thread : RefreshThread(false)).layer;
}

const Journal* JoinedJournal() { return process != nullptr ? process.load()->journal.get() : nullptr; }

Membership ThisMembership() {
  const Process& joined = Joined();
  return {joined.under_harness, joined.own.get(), joined.own_judge == getpid()};
}

Layer* TopLayerUnlocked() { return top_unlocked; }

std::shared_ptr<Layer> TopLayer() {
  Process& joined = Joined();
  const std::lock_guard lock(mutex);
  return joined.top;
}

void SetTopLayer(std::shared_ptr<Layer> layer) {
  Process& joined = Joined();
  const std::lock_guard lock(mutex);
  top_unlocked = layer.get();
  joined.top.swap(layer);
  ++layers_version;
}

const std::string& CommandLine() {
  const std::lock_guard lock(mutex);  // So that no fork comes while the static is being made.
  static const std::string& line = *new std::string([] {
    std::string text = ReadAll(Descriptor(open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC)).get());
    if (!text.empty()) text.pop_back();
    std::replace(text.begin(), text.end(), '\0', ' ');
    return text;
  }());
  return line;
}

uint32_t ForkOrdinal() { return Joined().journal->ForkOrdinal(); }

void OnLoad() {
  pthread_atfork(BeforeFork, AfterFork, AfterForkInChild);
  // So that a bad scenario stops the program before it starts, and one that is never reached is still judged. But a
  // preload also gets into every helper that the program starts, and those are judged only if they call us.
  if (Variable(kScenarioVariable) == nullptr) return;
  const std::string pid = std::to_string(getpid());
  if (Variable("LD_PRELOAD") != nullptr) setenv(kFirstProcessVariable, pid.c_str(), 0);
  if (const char* first = Variable(kFirstProcessVariable); first == nullptr || first == pid) Joined();
}

}  // namespace fakenpu
