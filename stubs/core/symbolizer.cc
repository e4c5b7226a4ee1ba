#include "stubs/core/symbolizer.h"

#include <backtrace.h>
#include <cxxabi.h>
#include <fmt/core.h>
#include <link.h>
#include <sys/stat.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>

#include "stubs/core/apis.h"

namespace fakenpu {
namespace {

std::string Demangled(const char* name) {
  if (name == nullptr) return "";
  char* readable = std::strncmp(name, "_Z", 2) == 0 ? abi::__cxa_demangle(name, nullptr, nullptr, nullptr) : nullptr;
  std::string text = readable != nullptr ? readable : name;
  std::free(readable);
  return text;
}

bool SameFile(const char* first, const char* second) {
  struct stat one {};
  struct stat other {};
  return stat(first, &one) == 0 && stat(second, &other) == 0 && one.st_dev == other.st_dev &&
         one.st_ino == other.st_ino;
}

// Where this process has the file loaded.
std::optional<uintptr_t> LoadAddress(const char* path) {
  struct Search {
    const char* path;
    std::optional<uintptr_t> address;
  } search{path, std::nullopt};
  dl_iterate_phdr(
      [](dl_phdr_info* module, size_t /*size*/, void* data) {
        auto& wanted = *static_cast<Search*>(data);
        if (SameFile(*module->dlpi_name == '\0' ? ProgramPath() : module->dlpi_name, wanted.path)) {
          wanted.address = module->dlpi_addr;
        }
        return wanted.address ? 1 : 0;
      },
      &search);
  return search.address;
}

void IgnoreError(void* /*data*/, const char* /*message*/, int /*number*/) {}

struct Reader {
  backtrace_state* state;
  uintptr_t base;

  std::vector<SourceLine> LinesAt(uintptr_t offset) const {
    std::vector<SourceLine> lines;
    backtrace_pcinfo(
        state, base + offset,
        [](void* data, uintptr_t /*address*/, const char* file, int line, const char* function) {
          static_cast<std::vector<SourceLine>*>(data)->push_back({Demangled(function), file ? file : "", line, "", 0});
          return 0;
        },
        IgnoreError, &lines);
    if (lines.empty()) lines.emplace_back();

    backtrace_syminfo(
        state, base + offset,
        [](void* data, uintptr_t /*address*/, const char* symbol, uintptr_t /*value*/, uintptr_t /*size*/) {
          static_cast<SourceLine*>(data)->symbol = Demangled(symbol);
        },
        IgnoreError, &lines.back());
    if (lines.back().function.empty()) lines.back().function = lines.back().symbol;
    return lines;
  }
};

Reader OpenReader(const std::string& path) {
  // A state covers what was loaded when it was first used, so each new library gets a newer one.
  static backtrace_state* own = nullptr;
  static uint64_t loads_covered = 0;
  if (const auto base = LoadAddress(path.c_str())) {
    uint64_t loads = 0;
    dl_iterate_phdr(
        [](dl_phdr_info* module, size_t /*size*/, void* data) {
          *static_cast<uint64_t*>(data) = module->dlpi_adds;
          return 1;
        },
        &loads);
    if (own == nullptr || loads != loads_covered) own = backtrace_create_state(ProgramPath(), 0, IgnoreError, nullptr);
    loads_covered = loads;
    return {own, *base};
  }
  // libbacktrace reads any other file as though it were our executable, and so at our executable's address.
  ElfW(Ehdr) header{};
  if (std::FILE* file = std::fopen(path.c_str(), "rbe")) {
    if (std::fread(&header, sizeof header, 1, file) != 1) header.e_type = ET_NONE;
    std::fclose(file);
  }
  if (header.e_type == ET_NONE) return {nullptr, 0};
  return {backtrace_create_state(path.c_str(), 0, IgnoreError, nullptr),
          header.e_type == ET_DYN ? LoadAddress(ProgramPath()).value_or(0) : 0};
}

bool IsNeverShown(std::string_view module) {
  // The C library's debug information, where installed, takes a tenth of a second to read and blames nobody.
  const std::string_view name = BaseName(module);
  if (name == "libfakenpu.so" || name == "libc.so.6" || name.empty()) return true;
  for (const char* facade : catalog::BuiltInApi().libraries) {
    if (name == facade) return true;
  }
  return false;
}

}  // namespace

std::string SourceLine::Where() const {
  return file.empty() ? fmt::format("{}+{:#x}", BaseName(module), offset) : fmt::format("{}:{}", BaseName(file), line);
}

std::string PlainName(std::string name) {
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  for (size_t at = 0; (at = name.find(kAnonymous)) != std::string::npos;) name.erase(at, kAnonymous.size());
  constexpr std::string_view kCall = "operator()";
  std::string plain;
  int depth = 0;
  for (size_t at = 0; at < name.size(); ++at) {
    if (depth == 0 && name.compare(at, kCall.size(), kCall) == 0) {
      plain += kCall;
      at += kCall.size() - 1;
    } else if (std::strchr("(<[", name[at]) != nullptr) {
      ++depth;
    } else if (depth > 0) {
      depth -= std::strchr(")>]", name[at]) != nullptr ? 1 : 0;
    } else if (name[at] == '.') {
      break;  // What the optimizer adds to a clone.
    } else {
      plain += name[at];
    }
  }
  constexpr std::string_view kConst = " const";
  for (size_t at = 0; (at = plain.find(kConst)) != std::string::npos;) plain.erase(at, kConst.size());
  plain.resize(plain.find_last_not_of(" &") + 1);
  return plain.substr(plain.rfind(' ') + 1);
}

bool SourceLine::IsIn(const std::string& glob) const {
  if (GlobMatches(glob, function.c_str())) return true;
  const std::string name = PlainName(symbol.empty() ? function : symbol);
  for (size_t start = 0;; start += 2) {
    if (GlobMatches(glob, name.c_str() + start)) return true;
    start = name.find("::", start);
    if (start == std::string::npos) return false;
  }
}

std::vector<SourceLine> Symbolize(const Stack& stack) {
  const std::lock_guard lock(StackTablesMutex());
  static auto& readers = *new std::map<std::string, Reader, std::less<>>;
  std::vector<SourceLine> lines;
  for (const Frame& frame : stack) {
    if (IsNeverShown(frame.module)) continue;
    const auto [entry, added] = readers.try_emplace(frame.module);
    if (added) entry->second = OpenReader(entry->first);
    const Reader& reader = entry->second;
    for (SourceLine& line : reader.state != nullptr ? reader.LinesAt(frame.offset) : std::vector<SourceLine>(1)) {
      line.module = frame.module;
      line.offset = frame.offset;
      lines.push_back(std::move(line));
      if (lines.back().function == "main") return lines;
    }
  }
  return lines;
}

}  // namespace fakenpu
