// A scenario in force. Layers stack: a run's at the bottom, and a test's over it.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <tuple>
#include <vector>

#include "stubs/core/call.h"
#include "stubs/core/descriptor.h"
#include "stubs/core/ledger.h"
#include "stubs/core/mapping.h"
#include "stubs/core/script.h"
#include "stubs/core/site.h"

namespace fakenpu {

namespace test {
class Notebook;
}

class Layer {
 public:
  enum class Machine : uint8_t { kFresh, kInherited };

  // With a ledger that someone else owns.
  Layer(std::unique_ptr<const Script> script, Ledger ledger);

  // With a ledger of its own, which forked children write to if `sharing` is MAP_SHARED.
  Layer(std::unique_ptr<const Script> script, int sharing, std::shared_ptr<Layer> below, Machine machine);

  const Script& script() const { return *script_; }
  const Ledger& ledger() const { return ledger_; }
  Layer* below() const { return below_.get(); }
  const std::shared_ptr<Layer>& shared_below() const { return below_; }

  // The layer whose scenario describes the machine that calls go to, and which holds that machine.
  Layer& MachineLayer() { return *machine_layer_; }

  // Null until first used. Guarded by the model's lock.
  std::shared_ptr<backend::State>& machine() { return machine_; }

  // The file that processes share for that machine (see commons.h). A layer makes its own at the first need, unless it
  // has been given one. Guarded by the model's lock.
  bool HasCommons() const { return !commons_path_.empty(); }
  const std::string& CommonsPath();
  void UseCommons(std::string path) { commons_path_ = std::move(path); }
  void UseCommons(Descriptor file);

  // Counts the call for all that match it and, unless a rule has already decided it, sets `call.firing`.
  void Consider(Call& call) {
    const Route* route = script_->RouteOf(call.id);
    if (route == nullptr || retired()) return;
    if (route->takes_all == nullptr || call.firing.watch != nullptr || WantsSample(call)) return Consider(call, *route);
    call.firing = {route->takes_all, this, 0};
  }

  // Counts a rule's firing, which did `what` to the call.
  void CountFiring(Call& call, Word result) {
    const uint32_t tally = call.firing.watch->tally;
    ledger_.Raise(tally, Count::kFired, call.thread.slot_index);
    if (ledger_.Counter(tally, Count::kNoted).load(std::memory_order_relaxed) < kNotedFirings)
      NoteFiring(call, &result);
  }
  void CountFatalFiring(Call& call);

  // Adds a finding or failure, or counts it again if its kind has been seen at that stack.
  void AddOnce(const Note& note);

  // In a forked child, calls are counted afresh.
  void Restart();

  // Its test is over, though a later one still lies over it: its rules apply no more.
  void Retire() { retired_ = true; }
  bool retired() const { return retired_.load(std::memory_order_relaxed); }

  // What a test keeps of the calls made at or above this layer. Set before the layer is in force.
  std::shared_ptr<test::Notebook> notebook;

 private:
  static constexpr uint64_t kNotedFirings = 3;
  static constexpr uint8_t kSampledCalls = 3;

  // What this process has counted for one tally.
  struct Progress {
    std::atomic<uint64_t> matches{0};
    std::atomic<uint64_t> firings{0};
    std::atomic<bool> after_seen{false};
  };

  bool WantsSample(const Call& call) const { return samples_[call.id].load(std::memory_order_relaxed) < kSampledCalls; }
  void Consider(Call& call, const Route& route);
  void Try(const Watch& watch, Call& call);
  bool CircumstancesHold(const Watch& watch, Call& call);
  bool IsBeneath(const std::string& caller, const Stack& stack);
  bool IsDue(const Watch& watch, uint64_t match) const;
  void NoteFiring(Call& call, const Word* result);

  std::unique_ptr<const Script> script_;
  Mapping ledger_memory_;
  Ledger ledger_;
  std::shared_ptr<Layer> below_;
  Layer* machine_layer_ = this;
  std::shared_ptr<backend::State> machine_;
  Descriptor commons_file_;
  std::string commons_path_;
  std::atomic<bool> retired_{false};
  std::vector<Progress> progress_;
  std::vector<std::atomic<uint8_t>> samples_;  // By function.

  // Guarded by the model's lock.
  std::map<std::tuple<NoteKind, uint32_t, uint32_t, const Frame*, const Frame*>, std::atomic<uint64_t>*> noted_;
  std::map<std::pair<const std::string*, const Stack*>, bool> beneath_;
  SiteMatcher sites_;
};

}  // namespace fakenpu
