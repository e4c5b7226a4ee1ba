#include "stubs/testing/test.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>
#include <tuple>

#include "scenarios/load.h"
#include "stubs/adx/rings.h"
#include "stubs/core/apis.h"
#include "stubs/core/process.h"
#include "stubs/core/wording.h"
#include "stubs/device/machine.h"
#include "stubs/device/worker.h"
#include "stubs/testing/bridging.h"

using namespace fakenpu;  // NOLINT(google-build-using-namespace): FakenpuTest is a C name, and so outside it.

namespace {

using namespace std::chrono_literals;

constexpr auto kWaitForHostFunctions = 5s;

// The lowest layer of the test that this one belongs to has the notebook.
bool BelongsToATest(const Layer& layer) {
  for (const Layer* at = &layer; at != nullptr; at = at->below()) {
    if (at->notebook != nullptr) return true;
  }
  return false;
}

auto Description(const scenario::Machine& machine) {
  return std::tie(machine.soc.text, machine.devices, machine.memory, machine.stream_limit, machine.event_limit,
                  machine.notify_limit, machine.cann_version, machine.physical_ids, machine.visible_devices,
                  machine.schedule, machine.time_scale, machine.host_access, machine.default_device,
                  machine.any_device_id, machine.dump_rings);
}

// The rules and expectations of `argument` alone, since those of `basis` are in force already; all else of both.
scenario::Scenario LayOver(const scenario::Scenario& basis, const char* argument) {
  scenario::Scenario own = argument != nullptr ? scenario::Load({argument}) : scenario::Scenario();
  if (basis.sources.empty()) return own;
  const bool adds = !own.sources.empty();
  own.sources.insert(own.sources.begin(), basis.sources.begin(), basis.sources.end());
  const scenario::Scenario combined = adds ? scenario::Parse(own.sources) : scenario::Scenario();
  const scenario::Scenario& both = adds ? combined : basis;
  own.machine = both.machine;
  own.checks = both.checks;
  own.suppress = both.suppress;
  own.seed = both.seed;
  return own;
}

device::Machine* MachineOf(Layer& layer) { return static_cast<device::Machine*>(layer.machine().get()); }

bool IsInUse(device::Machine* machine) {
  bool used = false;
  if (machine != nullptr) machine->ForEachHoldings([&](device::Holdings& held, bool) { used |= !held.empty(); });
  return used;
}

void PutInForce(std::shared_ptr<Layer> layer) {
  SetTopLayer(std::move(layer));
  adx::PublishRings();  // This thread also lets go of the layer that was.
}

void Blame(scenario::Place& blame, const scenario::Place& place) {
  if (blame.file.empty()) blame = place;
}

scenario::Place PlaceOf(FakenpuPlace place) { return {place.file, place.line, ""}; }

}  // namespace

// A fresh machine is as the run describes it, whatever other tests are alive.
const Layer& FakenpuTest::Basis(const Layer& top) const {
  if (!loaded_.empty()) return *loaded_.back().layer;
  const Layer* basis = &top;
  while (fresh_machine_ && BelongsToATest(*basis)) basis = basis->below();
  return *basis;
}

void FakenpuTest::Load(const char* argument, FakenpuPlace place) {
  LockModel();
  std::shared_ptr<Layer> top = TopLayer();
  scenario::Scenario scenario = LayOver(Basis(*top).script().scenario(), argument);
  bool fresh = fresh_machine_ && loaded_.empty();
  Layer& present = top->MachineLayer();
  if (!fresh && Description(scenario.machine) != Description(Basis(*top).script().scenario().machine)) {
    if (!fresh_machine_ || IsInUse(MachineOf(present))) {
      throw scenario::Error({scenario.sources.back().name, 0, "machine"},
                            fresh_machine_ ? "the machine is in use; load this before anything is made on it"
                                           : "a Scope leaves the machine as it is; use an Npu to have another");
    }
    fresh = true;
  }
  // A finding goes to whichever layer is on top, so it is the test that expects it.
  const std::vector<FindingKind> findings = std::exchange(scenario.expect.findings, {});
  auto layer = std::make_shared<Layer>(std::make_unique<Script>(std::move(scenario)), MAP_SHARED, std::move(top),
                                       fresh ? Layer::Machine::kFresh : Layer::Machine::kInherited);
  expected_findings_.insert(expected_findings_.end(), findings.begin(), findings.end());
  if (loaded_.empty()) layer->notebook = notebook_;
  loaded_.push_back({layer, place});
  PutInForce(std::move(layer));
}

void FakenpuTest::FixResult(const std::string& function, const scenario::Value& value) {
  std::vector<uint32_t> ids = test::KnownFunctions(function);
  // Of a glob's functions, a code fits only those that return a status.
  const auto lacks_status = [](uint32_t id) { return Functions()[id].convention == nullptr; };
  if (!std::all_of(ids.begin(), ids.end(), lacks_status)) {
    ids.erase(std::remove_if(ids.begin(), ids.end(), lacks_status), ids.end());
  }
  const auto fix = std::make_shared<const Fix>(Fix{function, value.place});
  LockModel();
  for (const uint32_t id : ids) {
    test::FixedResult& fixed = notebook_->FixedResultOf(id);
    const Word result = ResultWord(Functions()[id], value);
    if (fixed.result.exchange(result) != result || !fixed.set) notebook_->ForgetUse(id);
    fixed.set = true;
    fixes_[id] = fix;
  }
}

void FakenpuTest::UnfixResult(uint32_t function) {
  if (test::FixedResult& fixed = notebook_->FixedResultOf(function); fixed.set) {
    LockModel();
    fixed.set = false;
    fixes_.erase(function);
  }
}

std::optional<Word> FakenpuTest::FixedResult(uint32_t function) const {
  if (const test::FixedResult& fixed = notebook_->FixedResultOf(function); fixed.set) return fixed.result;
  for (auto loaded = loaded_.rbegin(); loaded != loaded_.rend(); ++loaded) {
    const Route* route = loaded->layer->script().RouteOf(function);
    if (route == nullptr) continue;
    for (const Watch* watch : route->always) {
      if (watch->rule != nullptr && watch->rule->from_returns) return watch->results.front();
    }
  }
  return std::nullopt;
}

void FakenpuTest::EndMachines() {
  for (const Loaded& loaded : loaded_) {
    device::Machine* machine = MachineOf(*loaded.layer);
    if (machine == nullptr) continue;
    // They use the test's variables, which are about to go.
    machine->scheduler.Stop();
    const int own = device::RunningTask() != nullptr ? 1 : 0;
    for (const auto limit = Clock::now() + kWaitForHostFunctions;
         machine->running_functions > own && Clock::now() < limit;) {
      const Unlocked unlocked;
      std::this_thread::sleep_for(200us);
    }
    outlived_by_a_function_ |= machine->running_functions > own;
    // Findings go to the top layer, which is a later test's if that outlives this one.
    if (TopLayerUnlocked() != loaded_.back().layer.get()) machine->DropWatchers();
    machine->End("the test ended");
    machine->Dismantle();
  }
}

void FakenpuTest::JudgeFixedResults(const std::vector<uint64_t>& counts, Outcome& outcome) const {
  std::map<const Fix*, std::vector<uint32_t>> functions_of;
  for (const auto& [id, fix] : fixes_) functions_of[fix.get()].push_back(id);
  for (const auto& [fix, ids] : functions_of) {
    const bool idle = std::all_of(ids.begin(), ids.end(), [&](uint32_t id) {
      const catalog::Convention* convention = Functions()[id].convention;
      const test::FixedResult& fixed = notebook_->FixedResultOf(id);
      return !notebook_->WasUsed(id) &&
             (convention == nullptr || fixed.result != static_cast<Word>(convention->success));
    });
    if (!idle) continue;
    outcome.verdict.failures.push_back(
        fmt::format("{}:{}: SetFuncRet(\"{}\") never fired, so this test did not test it{}", fix->place.file,
                    fix->place.line, fix->function, SimilarCalls(ids, counts)));
    Blame(outcome.blame, fix->place);
  }
}

FakenpuTest::Outcome FakenpuTest::End(bool skipped) {
  LockModel();
  EndMachines();
  for (const Loaded& loaded : loaded_) loaded.layer->Retire();
  std::shared_ptr<Layer> top = TopLayer();
  while (top->retired()) top = top->shared_below();
  PutInForce(std::move(top));
  return Judge(skipped);
}

FakenpuTest::Outcome FakenpuTest::Judge(bool skipped) const {
  Outcome outcome;
  const std::vector<uint64_t> counts = (std::lock_guard(tests_mutex), notebook_->counts());
  Verdict& verdict = outcome.verdict;
  if (outlived_by_a_function_) {
    verdict.failures.push_back(
        fmt::format("a host function was still running {} s after the test ended", kWaitForHostFunctions.count()));
  }
  for (const Loaded& loaded : loaded_) {
    const Verdict part = fakenpu::Judge(loaded.layer->script(), loaded.layer->ledger(), counts, DeadChildren::kSpared);
    verdict.findings.insert(verdict.findings.end(), part.findings.begin(), part.findings.end());
    if (skipped || part.failures.empty()) continue;
    verdict.failures.insert(verdict.failures.end(), part.failures.begin(), part.failures.end());
    Blame(outcome.blame, PlaceOf(loaded.place));
  }
  for (const FindingKind kind : expected_findings_) {
    bool found = skipped;
    for (Finding& finding : verdict.findings) {
      if (finding.kind == kind) found = finding.expected = true;
    }
    if (!found) verdict.failures.push_back(MissingFinding(kind));
  }
  if (!skipped) JudgeFixedResults(counts, outcome);
  if (verdict.Clean()) return outcome;

  Blame(outcome.blame, PlaceOf(loaded_.front().place));
  std::stable_partition(verdict.findings.begin(), verdict.findings.end(), std::mem_fn(&Finding::Fails));
  if (!verdict.findings.empty() && verdict.findings.front().Fails()) {
    const SourceLine* line = LineToBlame(verdict.findings.front().stack);
    if (line != nullptr && !line->file.empty()) outcome.blame = {line->file, line->line, ""};
  }
  for (const Loaded& loaded : loaded_)
    outcome.firings += DescribeFirings(loaded.layer->script(), loaded.layer->ledger());
  return outcome;
}
