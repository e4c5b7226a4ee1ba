#include "stubs/core/layer.h"

#include <algorithm>
#include <cstdlib>

#include "stubs/core/apis.h"
#include "stubs/core/commons.h"
#include "stubs/core/describe.h"
#include "stubs/core/model_lock.h"
#include "stubs/core/process.h"
#include "stubs/core/symbolizer.h"

namespace fakenpu {
namespace {

// SplitMix64's finalizer: a draw depends on nothing but its inputs, whatever other threads do.
uint64_t Mix(uint64_t value) {
  value += 0x9e3779b97f4a7c15;
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

bool IsThisProcess(const scenario::ProcessFilter& filter) {
  for (const auto& [variable, glob] : filter.env) {
    const char* value = std::getenv(variable.c_str());
    if (value == nullptr || !GlobMatches(glob, value)) return false;
  }
  if (filter.args && !GlobMatches(*filter.args, CommandLine().c_str())) return false;
  return !filter.child || *filter.child == ForkOrdinal();
}

// For a scenario that the process itself brings, when the loader has long done its work.
void RefuseAbsences(const std::vector<scenario::Absence>& absences) {
  if (absences.empty()) return;
  throw scenario::Error(absences.front().name.place,
                        "nothing can be made missing once the program has started; give this scenario to "
                        "\"fakenpu run -s\"");
}

}  // namespace

Layer::Layer(std::unique_ptr<const Script> script, Ledger ledger) : script_(std::move(script)), ledger_(ledger) {
  Restart();
}

Layer::Layer(std::unique_ptr<const Script> script, int sharing, std::shared_ptr<Layer> below, Machine machine)
    : script_(std::move(script)),
      ledger_memory_(Ledger::SizeFor(script_->tallies()), sharing),
      ledger_(ledger_memory_.data(), script_->tallies()),
      below_(std::move(below)),
      machine_layer_(machine == Machine::kFresh ? this : &below_->MachineLayer()) {
  RefuseAbsences(script_->scenario().missing.libraries);
  RefuseAbsences(script_->scenario().missing.symbols);
  Restart();
}

const std::string& Layer::CommonsPath() {
  if (!HasCommons()) UseCommons(Commons::CreateFile());
  return commons_path_;
}

void Layer::UseCommons(Descriptor file) {
  commons_file_ = std::move(file);
  commons_path_ = "/proc/self/fd/" + std::to_string(commons_file_.get());
}

void Layer::Restart() {
  noted_.clear();
  sites_ = {};
  progress_ = std::vector<Progress>(script_->tallies());
  samples_ = std::vector<std::atomic<uint8_t>>(Functions().size);
}

void Layer::Consider(Call& call, const Route& route) {
  if (WantsSample(call)) {
    ++samples_[call.id];
    ledger_.Add({NoteKind::kSample, 0, call.id, DescribeCall(call, nullptr), {{{"", call.stack()}}}});
  }
  const catalog::Span<const Watch*> indexed = route.ByArgument(call);
  const Watch* const* next = indexed.begin();
  for (const Watch* watch : route.always) {
    while (next != indexed.end() && *next < watch) Try(**next++, call);
    Try(*watch, call);
  }
  while (next != indexed.end()) Try(**next++, call);
}

inline void Layer::Try(const Watch& watch, Call& call) {
  for (const Test& test : watch.tests) {
    if (!test.Holds(call.arguments)) return;
  }
  if (!watch.by_arguments_alone && !CircumstancesHold(watch, call)) return;
  if (watch.role == Watch::Role::kCensus) return AddOnce({NoteKind::kSite, 0, call.id, "", {{{"", call.stack()}}}});
  Progress& progress = progress_[watch.tally];
  if (watch.role == Watch::Role::kAfter) {
    progress.after_seen.store(true, std::memory_order_relaxed);
    return;
  }
  if (watch.role == Watch::Role::kOrder) {
    std::atomic<uint64_t>& reached = ledger_.Counter(watch.tally, Count::kFired);
    if (uint64_t step = reached; std::binary_search(watch.steps.begin(), watch.steps.end(), step)) {
      reached.compare_exchange_strong(step, step + 1);
    }
    return;
  }
  if (watch.role == Watch::Role::kRule) {
    const bool due = watch.every_time || IsDue(watch, ++progress.matches);
    if (due && call.firing.watch == nullptr) {
      const uint64_t ordinal = watch.every_time ? 0 : progress.firings++;
      if (watch.every_time || ordinal < watch.rule->cadence.limit.value_or(UINT64_MAX)) {
        call.firing = {&watch, this, ordinal};
        return;
      }
    }
  }
  ledger_.Raise(watch.tally, Count::kPassedOver, call.thread.slot_index);
}

bool Layer::CircumstancesHold(const Watch& watch, Call& call) {
  const scenario::Selector& selector = *watch.selector;
  if (!selector.after.empty() && !progress_[watch.tally].after_seen.load(std::memory_order_relaxed)) return false;
  if (selector.device && backend::DeviceOf(call) != selector.device) return false;
  if (selector.process && !IsThisProcess(*selector.process)) return false;
  if (selector.site) {
    LockModel();
    if (!sites_.Matches(*selector.site, call.stack())) return false;
  }
  return !selector.caller || IsBeneath(*selector.caller, call.stack());
}

bool Layer::IsBeneath(const std::string& caller, const Stack& stack) {
  LockModel();
  const auto [entry, added] = beneath_.try_emplace({&caller, &stack});
  if (added) {
    const std::vector<SourceLine> lines = Symbolize(stack);
    entry->second = std::any_of(lines.begin(), lines.end(), [&](const SourceLine& line) { return line.IsIn(caller); });
  }
  return entry->second;
}

bool Layer::IsDue(const Watch& watch, uint64_t match) const {
  const scenario::Cadence& cadence = watch.rule->cadence;
  if (match < cadence.from || (match - cadence.from) % cadence.every.value_or(1) != 0) return false;
  if (!cadence.nth.empty() && !std::binary_search(cadence.nth.begin(), cadence.nth.end(), match)) return false;
  if (!cadence.probability) return true;
  // Counted from the last rule, so that laying a file over a scenario does not change that scenario's draws.
  const uint64_t rule = script_->scenario().rules.size() - watch.tally;
  const uint64_t draw = Mix(Mix(Mix(script_->scenario().seed) + rule) + match);
  return static_cast<double>(draw >> 11) * 0x1p-53 < *cadence.probability;
}

void Layer::CountFatalFiring(Call& call) {
  ledger_.Raise(call.firing.watch->tally, Count::kFired, call.thread.slot_index);
  NoteFiring(call, nullptr);
}

void Layer::NoteFiring(Call& call, const Word* result) {
  const uint32_t tally = call.firing.watch->tally;
  if (ledger_.Counter(tally, Count::kNoted)++ >= kNotedFirings) return;
  if (call.firing.watch->selector->site) backend::OnSiteFault(call);
  ledger_.Add({NoteKind::kFiring, tally, call.id, DescribeCall(call, result), {{{"", call.stack()}}}});
}

void Layer::AddOnce(const Note& note) {
  LockModel();
  const auto [entry, added] = noted_.try_emplace(
      {note.kind, note.subject, note.function, note.stacks[0].stack.data, note.stacks[1].stack.data});
  if (added) {
    entry->second = ledger_.Add(note);
  } else if (entry->second != nullptr) {
    ++*entry->second;
  }
}

}  // namespace fakenpu
