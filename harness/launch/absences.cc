#include "harness/launch/absences.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "harness/launch/memory_file.h"
#include "harness/loader/variables.h"
#include "stubs/core/apis.h"

namespace fakenpu::harness {
namespace {

using Names = std::set<std::string, std::less<>>;

// A C++ function's symbol up to the end of its name, which its overloads and both string ABIs share; else all of it.
std::string_view Stem(std::string_view symbol) {
  if (symbol.substr(0, 2) != "_Z") return symbol;
  const bool nested = symbol.substr(0, 3) == "_ZN";
  size_t end = nested ? 3 : 2;
  do {
    size_t length = 0;
    for (; end < symbol.size() && std::isdigit(symbol[end]) != 0; ++end) length = length * 10 + (symbol[end] - '0');
    end += length;
  } while (nested && end < symbol.size() && std::isdigit(symbol[end]) != 0);
  return symbol.substr(0, end);
}

Names StemsOf(const scenario::Absence& symbol) {
  Names stems;
  for (const uint32_t id : FunctionsMatching(symbol.name.text)) stems.emplace(Stem(Functions()[id].symbol));
  return stems;
}

// The libraries in `lost`, and all that need one of them.
Names Unloadable(Names lost, const std::map<std::string, LibraryImage>& images) {
  for (size_t known = 0; known != lost.size();) {
    known = lost.size();
    for (const auto& [library, image] : images) {
      for (const std::string& need : image.Needs()) {
        if (lost.count(need) != 0) lost.insert(library);
      }
    }
  }
  return lost;
}

void ReportUnsought(const scenario::Absence& absence, Verdict& verdict) {
  if (absence.optional) return;
  const auto& [place, name] = absence.name;
  verdict.failures.push_back(
      fmt::format("{}: {}: nothing looked for {}, so its absence was not tested\n"
                  "  hint: if that is as it should be, add \"optional\": true to \"missing\"",
                  place.file, place.path, name));
}

}  // namespace

Absences::Absences(const scenario::Missing& missing, Environment& environment) : missing_(missing) {
  // Set even when empty, since an enclosing run's are not ours.
  std::string& hidden = environment[loader::kMissingVariable] = "";
  std::string& copies = environment[loader::kCopiesVariable] = "";
  if (missing.libraries.empty() && missing.symbols.empty()) return;

  for (const scenario::Absence& library : missing.libraries) {
    if (std::count(libraries_.begin(), libraries_.end(), library.name.text) != 0) continue;
    hidden = Joined(hidden, libraries_.emplace_back(library.name.text));
  }
  sought_ = MemoryFile("fakenpu-sought");
  environment[loader::kSoughtVariable] = sought_.PathForOthers();

  const std::string& folder = environment.at(loader::kFolderVariable);
  MakeCopies(folder);
  for (const Copy& copy : copies_) {
    std::string path = copy.file.PathForOthers();
    const size_t own_size = folder.size() + 1 + copy.library.size();
    path.insert(0, std::max(own_size, path.size()) - path.size(), '/');
    copies = Joined(copies, Joined(copy.library, path));
  }
}

void Absences::MakeCopies(const std::string& folder) {
  Names stems;
  for (const scenario::Absence& symbol : missing_.symbols) stems.merge(StemsOf(symbol));
  std::map<std::string, LibraryImage> images;
  for (const char* library : catalog::BuiltInApi().libraries) {
    LibraryImage& image = images.emplace(library, folder + "/" + library).first->second;
    auto hidden = image.Hide([&](std::string_view symbol) { return stems.count(Stem(symbol)) != 0; });
    if (!hidden.empty()) copies_.push_back({library, image.WriteCopy(), std::move(hidden)});
  }
  if (libraries_.empty()) return;
  // Only a program that asks for such a library may notice that it cannot be loaded.
  LibraryImage preload(folder + "/" + kPreload);
  for (const std::string& library : Unloadable({libraries_.begin(), libraries_.end()}, images)) {
    preload.DropNeed(library);
  }
  copies_.push_back({kPreload, preload.WriteCopy(), {}});
}

void Absences::AddUnsought(Verdict& verdict) const {
  Names libraries;
  off_t place = 0;
  for (const std::string& library : libraries_) {
    if (char mark = 0; pread(sought_.get(), &mark, 1, place) == 1 && mark != 0) libraries.insert(library);
    place += static_cast<off_t>(library.size()) + 1;
  }
  for (const scenario::Absence& library : missing_.libraries) {
    if (libraries.count(library.name.text) == 0) ReportUnsought(library, verdict);
  }

  Names looked_up;
  for (const Copy& copy : copies_) {
    for (const auto& [symbol, page] : copy.hidden) {
      if (WasLookedUp(copy.file, page)) looked_up.emplace(Stem(symbol));
    }
  }
  for (const scenario::Absence& symbol : missing_.symbols) {
    const Names stems = StemsOf(symbol);
    const auto was_sought = [&](const std::string& stem) { return looked_up.count(stem) != 0; };
    if (std::none_of(stems.begin(), stems.end(), was_sought)) ReportUnsought(symbol, verdict);
  }
}

}  // namespace fakenpu::harness
