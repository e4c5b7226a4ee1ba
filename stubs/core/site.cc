#include "stubs/core/site.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <set>

namespace fakenpu {
namespace {

constexpr size_t kMostNames = 12;

bool EndsWithScope(std::string_view name, std::string_view end) {
  return name == end || (name.size() > end.size() && name.substr(name.size() - end.size()) == end &&
                         name[name.size() - end.size() - 1] == ':');
}

}  // namespace

uint64_t SiteId(const Stack& stack) {
  std::string text;
  for (const Frame& frame : stack) text.append(BaseName(frame.module)).append("+").append(std::to_string(frame.offset));
  return std::hash<std::string>()(text);
}

uint64_t BuildId(const Stack& stack) {
  std::set<std::string> files;
  for (const Frame& frame : stack) {
    struct stat file {};
    if (stat(frame.module, &file) == 0)
      files.insert(fmt::format("{} {} {}", file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec));
  }
  uint64_t id = 0;
  for (const std::string& file : files) id += std::hash<std::string>()(file);
  return id;
}

std::vector<std::string> SiteNames(const std::vector<SourceLine>& lines) {
  std::vector<std::string> names;
  for (const SourceLine& line : lines) {
    std::string name = PlainName(line.symbol.empty() ? line.function : line.symbol);
    if (name.empty() || line.IsSystemCode() || name.rfind("std::", 0) == 0 || name == "_start") continue;
    names.push_back(std::move(name));
    if (names.size() == kMostNames) break;
  }
  return names;
}

bool SameSiteNames(const std::vector<std::string>& first, const std::vector<std::string>& second) {
  return std::equal(first.begin(), first.end(), second.begin(), second.end(),
                    [](const std::string& one, const std::string& other) {
                      return EndsWithScope(one, other) || EndsWithScope(other, one);
                    });
}

bool SiteMatcher::Matches(const scenario::Site& site, const Stack& stack) {
  const auto [answer, added] = answers_.try_emplace({&site, &stack});
  if (!added) return answer->second;
  if (site.id && (!site.build || site.build == BuildId(stack))) return answer->second = SiteId(stack) == site.id;
  std::vector<std::string> names = SiteNames(Symbolize(stack));
  names.resize(std::min(names.size(), site.stack.size()));
  return answer->second = SameSiteNames(names, site.stack) && ++namesakes_[&site] == site.index;
}

}  // namespace fakenpu
