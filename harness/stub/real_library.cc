#include "harness/stub/real_library.h"

#include <filesystem>
#include <stdexcept>

#include "harness/stub/sources.h"
#include "tools/importer/files.h"

namespace fakenpu::stub {

std::optional<ElfFile> ReadRealLibrary(const Options& options) {
  if (options.forward.empty()) return std::nullopt;
  ElfFile real(options.forward);
  if (real.header().e_type != ET_DYN) throw std::runtime_error(options.forward + " is not a shared library");
  if (real.HasSection(kNoteSection)) throw std::runtime_error(options.forward + " is a plugin, not the real library");
  return real;
}

std::string CopyRealLibrary(ElfFile real, const Options& options, const Library& library, const std::string& path) {
  std::string places = real.DynamicText(DT_RUNPATH).empty() ? real.DynamicText(DT_RPATH) : real.DynamicText(DT_RUNPATH);
  const std::string home = std::filesystem::absolute(options.forward).parent_path();
  for (const std::string_view origin : {"${ORIGIN}", "$ORIGIN"}) {
    for (size_t at = 0; (at = places.find(origin, at)) != std::string::npos; at += home.size())
      places.replace(at, origin.size(), home);
  }
  for (const int64_t tag : {DT_SONAME, DT_RPATH, DT_RUNPATH}) real.DropDynamic(tag);
  std::set<std::string> wrapped;
  for (const Function& function : library.functions) wrapped.insert(function.symbol);
  real.BindToItself(wrapped);
  importer::WriteFile(path, real.bytes());
  return places;
}

}  // namespace fakenpu::stub
