// Finds the plugins of a process: in folders, and in the libraries that it has mapped.
#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "stubs/core/descriptor.h"
#include "stubs/core/plugin_api.h"

namespace fakenpu {
namespace {

std::vector<std::string> DescriptionsIn(const std::string& folder) {
  const std::string place = folder + "/" + catalog::kPluginDescriptions + "/";
  std::set<std::string> files;
  if (DIR* listing = opendir(place.c_str())) {
    while (const dirent* entry = readdir(listing)) {
      const char* extension = std::strrchr(entry->d_name, '.');
      if (extension != nullptr && std::strcmp(extension, ".json") == 0) files.insert(place + entry->d_name);
    }
    closedir(listing);
  }
  if (files.empty()) throw std::runtime_error(folder + " holds no plugin; give a folder that \"fakenpu stub\" wrote");
  std::vector<std::string> texts;
  texts.reserve(files.size());
  for (const std::string& file : files) {
    texts.push_back(ReadAll(Descriptor(CheckSystem(open(file.c_str(), O_RDONLY | O_CLOEXEC), file)).get()));
  }
  return texts;
}

// Notes, unlike constructors, can be read before the core's own constructor checks FAKENPU_SCENARIO.
int AddNotes(dl_phdr_info* module, size_t /*size*/, void* descriptions) {
  const auto padded = [](size_t size) { return (size + 3) / 4 * 4; };
  for (const ElfW(Phdr) & segment : catalog::Span<ElfW(Phdr)>{module->dlpi_phdr, module->dlpi_phnum}) {
    if (segment.p_type != PT_NOTE || segment.p_align != 4) continue;
    std::string_view rest(reinterpret_cast<const char*>(module->dlpi_addr + segment.p_vaddr), segment.p_memsz);
    for (ElfW(Nhdr) note; rest.size() >= sizeof note;) {
      std::memcpy(&note, rest.data(), sizeof note);
      const size_t start = sizeof note + padded(note.n_namesz);
      if (start + padded(note.n_descsz) > rest.size()) break;
      if (rest.substr(sizeof note, note.n_namesz) ==
          std::string_view(catalog::kPluginNote, sizeof catalog::kPluginNote)) {
        static_cast<std::vector<std::string>*>(descriptions)->emplace_back(rest.substr(start, note.n_descsz));
      }
      rest.remove_prefix(start + padded(note.n_descsz));
    }
  }
  return 0;
}

}  // namespace

std::vector<std::unique_ptr<const PluginApi>> FindPlugins(bool named_only) {
  std::vector<std::unique_ptr<const PluginApi>> plugins;
  const auto add = [&](const std::string& description, const std::string& folder) {
    const auto is_same = [&](const auto& known) { return known->description == description; };
    if (std::any_of(plugins.begin(), plugins.end(), is_same)) return;
    auto plugin = std::make_unique<const PluginApi>(description, folder);
    for (const auto& known : plugins) {
      if (known->library != plugin->library) continue;
      throw std::runtime_error(fmt::format("two different plugins are named {}: one in {}, and one {}", known->library,
                                           known->folder, folder.empty() ? "that this program links" : "in " + folder));
    }
    plugins.push_back(std::move(plugin));
  };
  const char* variable = std::getenv(kPluginsVariable);
  for (std::string_view rest = variable != nullptr ? variable : ""; !rest.empty();) {
    const std::string folder(rest.substr(0, rest.find(':')));
    rest.remove_prefix(std::min(rest.size(), folder.size() + 1));
    if (folder.empty()) continue;
    for (const std::string& description : DescriptionsIn(folder)) add(description, folder);
  }
  std::vector<std::string> mapped;
  if (!named_only) dl_iterate_phdr(AddNotes, &mapped);
  for (const std::string& description : mapped) add(description, "");
  return plugins;
}

}  // namespace fakenpu
