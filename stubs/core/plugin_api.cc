#include "stubs/core/plugin_api.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>
#include <set>

#include "stubs/core/descriptor.h"

namespace fakenpu {

using catalog::Span;
using Json = nlohmann::json;

class PluginApi::Reader {
 public:
  explicit Reader(PluginApi& api) : api_(api) {}

  void Read(const Json& file) {
    if (file.at("version") != catalog::kPluginVersion) throw std::runtime_error("it is of another version of fakenpu");
    api_.library = file.at("library");
    api_.aliases = file.at("aliases");
    api_.constants = Constants(file.at("constants"));
    // A type comes after those of its fields.
    for (const Json& type : file.at("types")) types_.push_back(Keep(std::vector{ReadType(type)}).data);
    conventions_ = Keep(Each(file.at("conventions"), [&](const Json& convention) {
      return catalog::Convention{convention.at("success"), convention.at("unsupported"),
                                 Constants(convention.at("codes")), Numbers(convention.at("harmless")),
                                 convention.at("guessed")};
    }));
    for (const Json& function : file.at("functions")) {
      api_.functions.push_back(ReadFunction(function));
      api_.backings.push_back(function.at("backing"));
    }
  }

 private:
  template <typename Convert>
  static std::vector<std::invoke_result_t<Convert, const Json&>> Each(const Json& list, const Convert& convert) {
    std::vector<std::invoke_result_t<Convert, const Json&>> items;
    for (const Json& item : list) items.push_back(convert(item));
    return items;
  }

  template <typename T>
  Span<T> Keep(std::vector<T> items) {
    const auto table = std::make_shared<std::vector<T>>(std::move(items));
    api_.tables_.push_back(table);
    return {table->data(), table->size()};
  }

  const char* Text(const Json& text) { return api_.texts_.emplace_back(text.get<std::string>()).c_str(); }

  Span<int64_t> Numbers(const Json& list) { return Keep(list.get<std::vector<int64_t>>()); }

  Span<catalog::Constant> Constants(const Json& list) {
    return Keep(Each(list, [&](const Json& pair) { return catalog::Constant{Text(pair.at(0)), pair.at(1)}; }));
  }

  catalog::Type ReadType(const Json& type) {
    const auto field = [&](const Json& one) {
      return catalog::Field{Text(one.at(0)), one.at(1), types_.at(one.at(2))};
    };
    return {type.at("kind"), type.at("size"), Constants(type.at("enumerators")), Keep(Each(type.at("fields"), field))};
  }

  catalog::Function ReadFunction(const Json& function) {
    const Json& convention = function.at("convention");
    const auto parameters = Keep(Each(function.at("parameters"), [&](const Json& one) {
      return catalog::Parameter{Text(one.at(0)), Text(one.at(1)), types_.at(one.at(2)), one.at(3), one.at(4)};
    }));
    if (parameters.size > catalog::kMostParameters || (!convention.is_null() && convention >= conventions_.size)) {
      throw std::runtime_error("it is damaged");
    }
    return {Text(function.at("name")),
            Text(function.at("symbol")),
            Text(function.at("header")),
            api_.library.c_str(),
            Text(function.at("returns")),
            types_.at(function.at("result")),
            convention.is_null() ? nullptr : &conventions_[convention],
            parameters,
            Numbers(function.at("errors"))};
  }

  PluginApi& api_;
  std::vector<const catalog::Type*> types_;
  Span<catalog::Convention> conventions_;
};

PluginApi::PluginApi(std::string description, std::string folder)
    : description(std::move(description)), folder(std::move(folder)) {
  try {
    Reader(*this).Read(Json::parse(this->description));
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("cannot read the plugin {} ({}); run \"fakenpu stub\" again",
                                         this->folder.empty() ? "that this program links" : this->folder,
                                         error.what()));
  }
}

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
  for (const ElfW(Phdr) & segment : Span<ElfW(Phdr)>{module->dlpi_phdr, module->dlpi_phnum}) {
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
