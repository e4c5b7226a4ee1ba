// From the options to the plugin's folder.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include "harness/stub/compiler.h"
#include "harness/stub/library.h"
#include "harness/stub/real_library.h"
#include "harness/stub/sources.h"
#include "tools/importer/files.h"

namespace fakenpu::stub {
namespace {

namespace fs = std::filesystem;
using importer::WriteFile;

void Say(const std::string& message) { fmt::print(stderr, "fakenpu: {}\n", message); }

// Inside the plugin's folder, so that what is made there can be renamed into place.
class Scratch {
 public:
  explicit Scratch(const fs::path& out) : path_(out / ".stub-XXXXXX") {
    std::error_code error;
    fs::create_directories(out, error);
    if (mkdtemp(path_.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), "cannot write in " + out.string());
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

// "libz.so" for "libz.so.1".
std::string LinkName(const std::string& soname) {
  const size_t end = soname.find(".so.");
  return end == std::string::npos ? soname : soname.substr(0, end + 3);
}

void CheckSoname(const Options& options) {
  const std::string& soname = options.soname;
  if (soname.empty() || soname[0] == '.' || soname.find_first_of("/:; $") != std::string::npos) {
    throw std::runtime_error("--soname wants a file's name, such as libz.so.1, not \"" + soname + "\"");
  }
  if (options.out.empty()) throw std::runtime_error("--out is empty");
  const auto ours = catalog::BuiltInApi().libraries;
  if (std::count(ours.begin(), ours.end(), LinkName(soname)) != 0 || soname.rfind("libfakenpu", 0) == 0) {
    throw std::runtime_error("--soname: fakenpu has a " + LinkName(soname) + " of its own");
  }
  for (const std::string& name : {soname, LinkName(soname)}) {
    const fs::path path = fs::path(options.out) / "lib64" / name;
    if (fs::exists(path) && importer::ReadFile(path).find(kNoteSection) == std::string::npos) {
      throw std::runtime_error(path.string() + " is no plugin, so it is not replaced; choose another --out");
    }
  }
}

// The names of the functions in fakenpu::model that an object file defines, other than inline ones.
void AddHandlers(const ElfFile& object, std::set<std::string>& names) {
  constexpr std::string_view kPrefix = "_ZN7fakenpu5model";
  for (const auto& [symbol, about] : object.Exports()) {
    if (symbol.rfind(kPrefix, 0) != 0 || about.type != STT_FUNC || about.weak) continue;
    char* name = nullptr;
    const size_t length = std::strtoul(symbol.c_str() + kPrefix.size(), &name, 10);
    if (length != 0 && name[length] == 'E') names.emplace(name, length);
  }
}

void NameLibrary(const Options& options, const std::optional<ElfFile>& real, Library& library) {
  library.soname = options.soname;
  std::set<std::string> aliases{LinkName(options.soname)};
  if (real) {
    library.real_name = "libfakenpu_real_" + options.soname;
    const std::string soname = real->DynamicText(DT_SONAME);
    if (soname.empty() || soname == options.soname) {
      aliases.insert({fs::canonical(options.forward).filename(), fs::path(options.forward).filename()});
    } else {
      Say(fmt::format("warning: programs that were linked against {} ask for {}, so they will not get {}",
                      options.forward, soname, options.soname));
    }
  }
  aliases.erase(options.soname);
  std::copy_if(aliases.begin(), aliases.end(), std::back_inserter(library.aliases),
               [](const std::string& alias) { return alias.find(':') == std::string::npos; });
}

void Summarize(const Library& library) {
  std::map<std::string, Strings> unwrapped;
  for (const auto& [name, reason] : library.unwrapped) unwrapped[reason].push_back(name);
  for (const auto& [reason, names] : unwrapped)
    Say(fmt::format("not wrapped ({}): {}", reason, fmt::join(names, ", ")));
  Strings values;
  size_t swept = 0;
  for (const Function& function : library.functions) {
    swept += function.errors.empty() ? 0 : 1;
    const catalog::Kind kind = function.result.kind;
    if (function.errors.empty() && kind != catalog::Kind::kVoid && kind != catalog::Kind::kFloat)
      values.push_back(function.name);
  }
  if (!values.empty())
    Say(fmt::format("taken to return a value, so not swept (see --status and --failure): {}", fmt::join(values, ", ")));
  Say(fmt::format("{}: functions wrapped: {}; that a sweep can fail: {}; constants: {}", library.soname,
                  library.functions.size(), swept, library.constants.size()));
}

class Builder {
 public:
  explicit Builder(const Options& options)
      : options_(options),
        real_(ReadRealLibrary(options)),
        header_(options),
        out_(fs::absolute(options.out)),
        scratch_(out_) {}

  void Run() {
    const std::set<std::string> handled = CompileHandlers();
    library_ = ReadLibrary(options_, header_, real_, handled);
    NameLibrary(options_, real_, library_);
    if (library_.functions.empty()) {
      Summarize(library_);
      throw std::runtime_error("there is no function to wrap; name the headers that declare them");
    }
    if (const size_t room = catalog::kMostFunctions - catalog::BuiltInApi().functions.size;
        library_.functions.size() > room) {
      throw std::runtime_error(
          fmt::format("there are {} functions, and there is room for {}; choose some with --only or --skip",
                      library_.functions.size(), room));
    }
    const std::string description = Describe(library_);
    CompileText(header_.language(), "facade", FacadeSource(library_, header_, description), {"-fvisibility=hidden"});
    if (!handled.empty()) CompileText("c++", "handlers", HandlersSource(library_, header_), {});
    Link();
    Install(description);
    Summarize(library_);
  }

 private:
  // With unwind tables, for stacks and for exceptions from callbacks.
  void CompileFile(const std::string& language, const std::string& file, const Strings& flags) {
    objects_.push_back(scratch_ / fmt::format("{}.o", objects_.size()));
    Compile(language,
            PreprocessorFlags(options_) + flags +
                Strings{"-fPIC", "-fexceptions", "-fno-lto", "-c", "-x", language, file, "-o", objects_.back()},
            "compile " + file);
  }

  void CompileText(const std::string& language, const std::string& name, const std::string& text,
                   const Strings& flags) {
    WriteFile(scratch_ / name, text);
    CompileFile(language, scratch_ / name, flags + Strings{"-w", "-O0"});
  }

  std::set<std::string> CompileHandlers() {
    Strings flags{"-g", "-O2"};
    for (const std::string& header : options_.headers)
      flags = flags + Strings{"-iquote", fs::absolute(header).parent_path()};
    std::set<std::string> handled;
    for (const std::string& file : options_.handlers) {
      CompileFile("c++", fs::absolute(file), flags);
      AddHandlers(ElfFile(objects_.back()), handled);
    }
    if (!options_.handlers.empty() && handled.empty()) {
      throw std::runtime_error("--handlers: no function is defined in the namespace fakenpu::model");
    }
    return handled;
  }

  void Link() {
    const std::string toolkit = options_.toolkit + "/lib64";
    std::string places = "$ORIGIN:" + toolkit;
    Strings needs{"-Wl,--no-as-needed", "-L" + toolkit, "-lfakenpu"};
    if (real_) {
      const std::string own = CopyRealLibrary(*real_, options_, library_, scratch_ / library_.real_name);
      if (!own.empty()) places += ":" + own;
      needs = needs + Strings{"-L" + scratch_ / "", "-l:" + library_.real_name};
    }
    WriteFile(scratch_ / "versions", VersionScript(library_));
    Strings options;
    // An RPATH, unlike a RUNPATH, also serves the real library's needs.
    for (const std::string& option :
         Strings{"-soname", library_.soname, "--disable-new-dtags", "-rpath", places, "--hash-style=gnu", "-znodelete",
                 "-zdefs", "--version-script=" + scratch_ / "versions"}) {
      options = options + Strings{"-Xlinker", option};
    }
    const std::string path = scratch_ / library_.soname;
    const bool has_handlers = !options_.handlers.empty();
    Compile(
        has_handlers ? "c++" : header_.language(),
        Strings{"-shared", "-o", path} + objects_ + options + needs +
            Strings{"-Wl,--as-needed", "-lascendcl", "-lruntime", "-ldl", "-pthread"},
        has_handlers ? "link the plugin; a handler must have just the parameters of its function" : "link the plugin");
    ElfFile linked(path);
    linked.HideFromLoader(LeftToRealLibrary(library_));
    WriteFile(path, linked.bytes());
  }

  // By renaming, so that a program which has the old library mapped runs on.
  void Install(const std::string& description) {
    const auto place = [&](const std::string& name, const fs::path& folder) {
      fs::create_directories(out_ / folder);
      fs::rename(scratch_ / name, out_ / folder / name);
    };
    if (real_) place(library_.real_name, "lib64");
    place(library_.soname, "lib64");
    const std::string link = LinkName(library_.soname);
    if (link != library_.soname) {
      fs::create_symlink(library_.soname, scratch_ / link);
      place(link, "lib64");
    }
    const std::string mocks = fs::path(link).stem().string() + ".h";
    WriteFile(scratch_ / mocks, MocksHeader(library_));
    place(mocks, "include/fakenpu/mocks");
    WriteFile(scratch_ / (library_.soname + ".json"), description);
    place(library_.soname + ".json", catalog::kPluginDescriptions);
  }

  const Options& options_;
  std::optional<ElfFile> real_;
  Header header_;
  fs::path out_;
  Scratch scratch_;
  Strings objects_;
  Library library_;
};

}  // namespace

void BuildPlugin(const Options& options) {
  CheckSoname(options);
  Builder(options).Run();
}

}  // namespace fakenpu::stub
