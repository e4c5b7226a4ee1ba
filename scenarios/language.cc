#include "scenarios/language.h"

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "scenarios/limits.h"
#include "scenarios/rule_keys.h"
#include "scenarios/shapes.h"

namespace fakenpu::scenario {
namespace shape {
namespace {

// A scenario while its files are read, earliest first.
struct Draft {
  Scenario scenario;
  Placed<std::vector<uint32_t>> physical_ids;
  Placed<std::vector<uint32_t>> visible_devices;

  // What only the file being read has given.
  struct {
    std::string schema;
    std::vector<Name> extends;
    std::vector<Rule> rules;
    std::vector<Rule> returns;
  } file;
};

// Each in the order of its enum.
std::vector<std::string_view> SeverityNames() { return {"off", "warning", "error"}; }
std::vector<std::string_view> FindingNames() {
  std::vector<std::string_view> names;
  names.reserve(kFindingKinds.size());
  for (const FindingInfo& kind : kFindingKinds) names.push_back(kind.name);
  return names;
}

constexpr Word kFinding{"kind of finding", FindingNames};
constexpr OneOrList<Identifier> kExtends{{}, Length::kAny};

// For objects whose keys are independent of each other.
template <typename T>
struct IndependentKeys {
  using Target = T;

  static void Check(const Field& /*field*/, const T& /*target*/) {}
};

struct LimitKeys : IndependentKeys<Machine> {
  template <typename Key>
  static void Declare(Key key, Machine& machine) {
    constexpr uint64_t kMost = 1 << 20;
    key("streams", "Streams a device, counting default streams.", Whole{1, kMost}, machine.stream_limit);
    key("events", "Events a device.", Whole{0, kMost}, machine.event_limit);
    key("notifies", "Notifies a device.", Whole{0, kMost}, machine.notify_limit);
  }
};

struct MachineKeys : IndependentKeys<Draft> {
  template <typename Key>
  static void Declare(Key key, Draft& draft) {
    constexpr List<Whole> kIds{{0, kMaxDevices - 1}, Length::kNotEmpty};
    constexpr Whole kMemory{1, 16ULL << 40, R"(a size from 1 B to 16 TiB, such as "64GiB" (or KiB, MiB, TiB, GB...))"};
    Machine& machine = draft.scenario.machine;
    key("soc", "The chip, such as \"Ascend910B3\".", Identifier{}, machine.soc);
    key("devices", "How many devices there are.", Whole{0, kMaxDevices}, machine.devices);
    key("memory", "Each device's memory, such as \"64GiB\". The chip's if not given.", kMemory, machine.memory);
    key("limits", "How many of each resource a device has. The chip's if not given.", Object<LimitKeys>{}, machine);
    key("cann_version", "The CANN version reported, such as \"9.1.0\".", Identifier{}, machine.cann_version);
    key("physical_ids", "Each device's physical id, by logic id.", kIds, draft.physical_ids);
    key("visible_devices", "The logic ids that the program sees, unless ASCEND_RT_VISIBLE_DEVICES is set.", kIds,
        draft.visible_devices);
    key("schedule", "When queued work runs.", Word{"schedule", ScheduleNames}, machine.schedule);
    key("time_scale", "Multiplies time-outs and task delays: 0.01 makes 10 s take 0.1 s.", Real{1e-6, 1000},
        machine.time_scale);
    key("host_access", "The host may dereference device pointers.", Flag{}, machine.host_access);
    key("default_device", "A thread that has no context gets this device's.", Whole{0, kMaxDevices - 1},
        machine.default_device);
    key("any_device_id", "An id that no device has names a device too.", Flag{}, machine.any_device_id);
    key("dump_rings", "Exception dump, and so its rings, is on from the start.", Flag{}, machine.dump_rings);
  }
};

struct CheckKeys : IndependentKeys<Severities> {
  template <typename Key>
  static void Declare(Key key, Severities& severities) {
    for (size_t kind = 0; kind < severities.size(); ++kind) {
      key(kFindingKinds[kind].name, "An error fails the run, a warning is only printed.", Word{"level", SeverityNames},
          severities[kind]);
    }
  }
};

struct SuppressionKeys {
  using Target = Suppression;

  template <typename Key>
  static void Declare(Key key, Suppression& suppression) {
    key("kind", "Only findings of this kind.", kFinding, suppression.kind);
    key("function", "A glob over the API function and the functions on the finding's stack.", Identifier{},
        suppression.function);
  }

  static void Check(const Field& field, const Suppression& suppression) {
    if (!suppression.kind && !suppression.function) field.Expected(R"("kind", "function" or both)");
  }
};

struct Exit {
  static std::vector<std::string_view> Names() { return {"nonzero", "any"}; }
  static constexpr Word kWord{"exit", Names};
  static constexpr Whole kStatus{0, 255, R"(a status from 0 to 255, "nonzero" or "any")"};

  static void Read(const Field& field, ExitExpectation& exit) {
    exit = {};
    if (field.As<std::string>() != nullptr && !NumberIn(field.node().scalar)) {
      exit.kind = kWord.IndexOf(field) == 0 ? ExitExpectation::Kind::kNonzero : ExitExpectation::Kind::kAny;
    } else {
      kStatus.Read(field, exit.status);
    }
  }
  static std::string Schema() { return AnyOf(kStatus.Schema(), kWord.Schema()); }
};

struct Order : List<Identifier> {
  void Read(const Field& field, std::vector<std::vector<Name>>& orders) const {
    List::Read(field, orders.emplace_back());
    if (orders.back().empty()) orders.pop_back();
  }
};

struct ExpectKeys {
  using Target = Expectations;

  template <typename Key>
  static void Declare(Key key, Expectations& expect) {
    key("exit", "How the command ends: a status, \"nonzero\" or \"any\". 0 if not given.", Exit{}, expect.exit);
    key("calls", "Calls that must be made, or must not.", List<ExpectedCall>{}, expect.calls);
    key("order", "Calls that must come in this order; others may come between.", Order{}, expect.orders);
    key("findings", "Kinds of finding that must appear.", List<Word>{kFinding}, expect.findings);
  }

  static void Check(const Field& /*field*/, Expectations& expect) {
    std::vector<FindingKind> distinct;
    for (const FindingKind kind : expect.findings) {
      if (std::find(distinct.begin(), distinct.end(), kind) == distinct.end()) distinct.push_back(kind);
    }
    expect.findings = std::move(distinct);
  }
};

struct Returns : Map<Scalar> {
  void Read(const Field& field, std::vector<Rule>& rules) const {
    std::vector<std::pair<Name, Value>> members = Members<Value>(field);
    // The order of an object's keys means nothing in JSON, and tools change it. So names go first, then longer globs.
    const auto globs = std::stable_partition(members.begin(), members.end(), [](const auto& member) {
      return member.first.text.find_first_of("*?[") == std::string::npos;
    });
    std::sort(globs, members.end(), [](const auto& a, const auto& b) {
      const std::string& first = a.first.text;
      const std::string& second = b.first.text;
      return first.size() != second.size() ? first.size() > second.size() : first < second;
    });
    for (auto& [function, result] : members) {
      Rule& rule = rules.emplace_back();
      rule.place = function.place;
      rule.selector.calls.push_back(std::move(function));
      rule.results.push_back(std::move(result));
      rule.from_returns = true;
    }
  }
};

struct MissingKeys {
  struct Target {
    std::vector<Name> libraries;
    std::vector<Name> symbols;
    bool optional = false;
  };

  template <typename Key>
  static void Declare(Key key, Target& missing) {
    constexpr OneOrList<Identifier> kNames{{}, Length::kAny};
    key("libraries", "File names, such as \"libopapi.so\".", kNames, missing.libraries);
    key("symbols", "Functions, by name or glob.", kNames, missing.symbols);
    key("optional", "The program need not look for these.", Flag{}, missing.optional);
  }

  static void Check(const Field& /*field*/, const Target& /*missing*/) {}
};

// Each file adds to what the earlier ones lack.
struct Absences : Object<MissingKeys> {
  static void Read(const Field& field, Missing& missing) {
    Target given;
    Object::Read(field, given);
    for (Name& name : given.libraries) missing.libraries.push_back({std::move(name), given.optional});
    for (Name& name : given.symbols) missing.symbols.push_back({std::move(name), given.optional});
  }
};

struct FileKeys : IndependentKeys<Draft> {
  template <typename Key>
  static void Declare(Key key, Draft& draft) {
    Scenario& scenario = draft.scenario;
    key("$schema", "Where an editor finds this schema.", Text{}, draft.file.schema);
    key("description", "What the scenario is for.", Text{}, scenario.description);
    key("extends", "Shipped scenarios, or files relative to this one, that this one lies over.", kExtends,
        draft.file.extends);
    key("machine", "The simulated machine.", Object<MachineKeys>{}, draft);
    key("returns", "Function name or glob to what every call of it returns.", Returns{}, draft.file.returns);
    key("rules", "Faults and scripted answers. The first that fires decides.", List<RuleObject>{}, draft.file.rules);
    key("missing", "Libraries and symbols that the loader does not find.", Absences{}, scenario.missing);
    key("checks", "Kind of finding to its level.", Object<CheckKeys>{}, scenario.checks);
    key("suppress", "Findings to silence.", List<Object<SuppressionKeys>>{}, scenario.suppress);
    key("expect", "What must be true of the run.", Object<ExpectKeys>{}, scenario.expect);
    key("seed", "Decides \"probability\" and the random schedule. 0 if not given.", Whole{}, scenario.seed);
  }
};

// Only once all files are read, since one may give the ids and another the number of devices.
void SettleDeviceIds(Draft& draft) {
  Machine& machine = draft.scenario.machine;
  const auto& [physical_place, physical] = draft.physical_ids;
  if (!physical.empty() && physical.size() != machine.devices) {
    throw Error(physical_place, fmt::format(R"(there are {} ids for {} devices; give one a device, or set "devices")",
                                            physical.size(), machine.devices));
  }
  if (std::set<uint32_t>(physical.begin(), physical.end()).size() != physical.size()) {
    throw Error(physical_place, "two devices have the same id");
  }
  const auto& [visible_place, visible] = draft.visible_devices;
  if (std::adjacent_find(visible.begin(), visible.end(), std::greater_equal<>()) != visible.end()) {
    throw Error(visible_place, "the ids must ascend and not repeat, as in ASCEND_RT_VISIBLE_DEVICES");
  }
  if (!visible.empty() && visible.back() >= machine.devices) {
    throw Error(visible_place, fmt::format("there is no device {} among {} devices", visible.back(), machine.devices));
  }
  machine.physical_ids = physical;
  machine.visible_devices = visible;
}

}  // namespace
}  // namespace shape

std::vector<Name> ExtendsOf(const Field& file) {
  std::vector<Name> names;
  if (const Node* extends = file.Find("extends")) shape::kExtends.Read(Field(file, *extends), names);
  return names;
}

Scenario Interpret(const std::vector<Field>& files) {
  shape::Draft draft;
  std::vector<std::vector<Rule>> groups;  // The weakest first.
  for (const Field& file : files) {
    draft.file = {};
    shape::Object<shape::FileKeys>::Read(file, draft);
    groups.push_back(std::move(draft.file.returns));
    groups.push_back(std::move(draft.file.rules));
  }
  shape::SettleDeviceIds(draft);

  std::set<std::string> returned;
  for (auto group = groups.rbegin(); group != groups.rend(); ++group) {
    for (Rule& rule : *group) {
      const bool is_replaced = rule.from_returns && !returned.insert(rule.selector.calls.front().text).second;
      if (!is_replaced) draft.scenario.rules.push_back(std::move(rule));
    }
  }
  return std::move(draft.scenario);
}

std::string JsonSchema() {
  return fmt::format(R"({{"$schema": "http://json-schema.org/draft-07/schema#", "title": "fakenpu scenario", )"
                     R"("allowComments": true, {}}})",
                     shape::Object<shape::FileKeys>::Schema());
}

}  // namespace fakenpu::scenario
