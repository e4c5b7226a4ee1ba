#include "harness/sweep/scripts.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/launch/files.h"
#include "scenarios/load.h"
#include "stubs/core/wording.h"

namespace fakenpu::harness {
namespace {

using Json = nlohmann::ordered_json;

std::string Dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

std::string Relaxed(const scenario::Source& source, const scenario::Scenario& whole) {
  Json json = Json::parse(source.text, nullptr, true, /*ignore_comments=*/true);
  Json rules = json.value("rules", Json::array());
  // In their order of precedence, and without those that a later file replaces.
  for (const scenario::Rule& rule : whole.rules) {
    if (!rule.from_returns || rule.place.file != source.name) continue;
    const std::string& call = rule.selector.calls.front().text;
    rules.push_back({{"call", call}, {"return", json.at("returns").at(call)}});
  }
  for (Json& rule : rules) rule["optional"] = true;
  for (const char* key : {"$schema", "extends", "expect", "returns", "rules"}) json.erase(key);
  if (!rules.empty()) json["rules"] = rules;
  return Dump(json);
}

Json RuleFor(const Fault& fault, const Json& site) {
  return {
      {"call", fault.point.call}, {"site", site}, {"nth", fault.nth}, {fault.point.fault, Json::parse(fault.result)}};
}

Json MachineFor(const Fault& fault) { return fault.hurried ? Json{{"time_scale", 0.01}} : Json::object(); }

// A name that stays the same from sweep to sweep.
std::string Digest(const std::string& text) {
  return fmt::format("{:08x}", static_cast<uint32_t>(std::hash<std::string>()(text)));
}

// The narrowest glob that silences `finding` and none of `others`; empty if there is none.
std::string FunctionOnlyOn(const Finding& finding, const std::vector<Finding>& others) {
  std::vector<std::string> names;
  for (const SourceLine& line : finding.stack) names.push_back(PlainName(line.function));
  names.push_back(finding.call);
  for (const std::string& name : names) {
    const auto is_on = [&](const Finding& other) {
      return other.kind == finding.kind &&
             (other.call == name || std::any_of(other.stack.begin(), other.stack.end(),
                                                [&](const SourceLine& line) { return line.IsIn(name); }));
    };
    if (!name.empty() && std::none_of(others.begin(), others.end(), is_on)) return name;
  }
  return "";
}

}  // namespace

PointScripts::PointScripts(const scenario::Scenario& base, const Outcome& clean)
    : clean_findings_(clean.verdict.findings) {
  for (const scenario::Source& source : base.sources) base_.push_back({source.name, Relaxed(source, base)});
}

std::unique_ptr<const Script> PointScripts::ScriptFor(const Fault& fault) const {
  Json rule = RuleFor(fault, {{"id", fault.site_id}});
  rule["optional"] = true;
  std::vector<scenario::Source> sources = base_;
  sources.push_back(
      {"the sweep",
       Json{{"machine", MachineFor(fault)}, {"rules", Json::array({rule})}, {"expect", {{"exit", "any"}}}}.dump()});
  return std::make_unique<Script>(scenario::Parse(std::move(sources)));
}

std::string PointScripts::WriteReplay(const Fault& fault, Judged& judged, const std::string& folder) const {
  const Point& point = fault.point;
  MakeFolder(folder + "/scenarios");
  Json json{{"description", fmt::format("At {}, {}. Found by a sweep: {}.", point.Where(), point.name,
                                        InfoOf(judged.ending).meaning)}};
  for (const scenario::Source& source : base_) {
    const std::string name = fmt::format("base-{}.json", Digest(source.text));
    ReplaceFile(fmt::format("{}/scenarios/{}", folder, name), source.text);
    json["extends"].push_back("./" + name);
  }
  Json site{{"stack", point.site}, {"index", fault.site_index}};
  const std::string digest =
      Digest(RuleFor(fault, site).dump(-1, ' ', false, Json::error_handler_t::replace) + point.Where());
  site["id"] = fmt::format("{:#x}", fault.site_id);
  site["build"] = fmt::format("{:#x}", fault.build_id);
  if (fault.hurried) json["machine"] = MachineFor(fault);
  json["rules"] = Json::array({RuleFor(fault, site)});
  if (judged.ending == Ending::kLeak) json["checks"] = {{"leak", "error"}};
  for (const Finding& finding : clean_findings_) {
    const bool would_fail =
        finding.severity == Severity::kError || (finding.kind == FindingKind::kLeak && judged.ending == Ending::kLeak);
    const std::string function = would_fail ? FunctionOnlyOn(finding, judged.findings) : "";
    if (!function.empty()) {
      json["suppress"].push_back({{"kind", InfoOf(finding.kind).name}, {"function", function}});
    } else if (would_fail) {
      judged.details +=
          fmt::format("fakenpu: the replay passes only once this, which the clean run has too, is fixed as well: {}",
                      DescribeFinding(finding));
    }
  }
  json["expect"] = {{"exit", judged.ending == Ending::kIgnored ? "nonzero" : "any"}};
  std::string path = fmt::format("scenarios/{}-{}-{}.json", InfoOf(judged.ending).name, point.call, digest);
  ReplaceFile(folder + "/" + path, Dump(json));
  return path;
}

}  // namespace fakenpu::harness
