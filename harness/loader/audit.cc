// An LD_AUDIT module. A preload does not stop a program that names a real CANN library by its full path; this gives it
// ours instead, and ends a process that is about to run one for which we have no replacement. It also hides what the
// scenario says is missing.
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>

#include "harness/loader/freestanding.h"
#include "harness/loader/static_tls.h"
#include "harness/loader/variables.h"
#include "stubs/core/exit_status.h"

namespace fakenpu::loader {
namespace {

// Those that reach the driver, or the real runtime's insides.
constexpr const char* kRealLibraries =
    "libdrvdsmi_host.so:libhccl.so:libhcomm.so:libhccl_plf.so:libnnopbase.so:libacl_mdl.so:libacl_op_compiler.so:"
    "libacl_op_executor.so:libacl_dvpp.so:"
    "libge_compiler.so:libge_runner.so:libge_executor.so:libruntime_common.so:libruntime_v100.so:libruntime_v200.so:"
    "libruntime_v201.so:libprofimpl.so";

constexpr const char* kNowhere = "/fakenpu-missing";

// Copies, since programs write over their environment. The loader's lock guards all of this.
Text folder;
Text replaced;
Text refusals;
Text allowed;
Text missing;
Text sought;
Text copies;
Text answer;
Text redirects;
char** start_arguments = nullptr;  // Null once the program runs.
char** start_environment = nullptr;

[[gnu::constructor]] void Start(int /*count*/, char** arguments, char** environment) {
  folder.Append(ValueOf(kFolderVariable, environment));
  replaced.Append(ValueOf(kReplacedVariable, environment));
  refusals.Append(ValueOf(kRefusalsVariable, environment));
  allowed.Append(ValueOf(kAllowVariable, environment));
  redirects.Append(ValueOf(kRedirectsVariable, environment));
  missing.Append(ValueOf(kMissingVariable, environment));
  sought.Append(ValueOf(kSoughtVariable, environment));
  copies.Append(ValueOf(kCopiesVariable, environment));
  start_arguments = arguments;
  start_environment = environment;
}

const char* BaseName(const char* path) {
  const char* name = path;
  for (; *path != '\0'; ++path) {
    if (*path == '/') name = path + 1;
  }
  return name;
}

bool IsDigit(char character) { return character >= '0' && character <= '9'; }

// The entry of the list that names the file, with or without a version such as ".1"; or null.
const char* Find(const char* list, const char* path) {
  const char* name = BaseName(path);
  while (*list != '\0') {
    const char* entry = list;
    const char* rest = name;
    for (; *list != ':' && *list != '\0'; ++list) rest = rest != nullptr && *rest == *list ? rest + 1 : nullptr;
    if (rest != nullptr && (rest[0] == '\0' || (rest[0] == '.' && IsDigit(rest[1])))) return entry;
    if (*list == ':') ++list;
  }
  return nullptr;
}

const char* NextEntry(const char* entry) {
  while (*entry != '\0' && *entry++ != ':') continue;
  return entry;
}

// The path, up to a colon, of the plugin that stands for the file; or null. The real library beneath a plugin has
// another name. "libz.so.1" covers "libz.so.1.3", but "libz.so" does not cover "libz.so.2".
const char* PluginFor(const char* path) {
  const char* name = BaseName(path);
  for (const char* entry = redirects.get(); *entry != '\0'; entry = NextEntry(NextEntry(entry))) {
    const char* rest = After(answer.Clear().Append(entry, ':').get(), name);
    if (rest != nullptr && (*rest == '\0' || (*rest == '.' && IsDigit(rest[-1]) && IsDigit(rest[1]))))
      return NextEntry(entry);
  }
  return nullptr;
}

const char* OurPath(const char* entry) {
  return answer.Clear().Append(folder.get()).Append("/").Append(entry, ':').get();
}

// The loader goes through its whole search and words the failure itself. It asks only once about a full path.
const char* Hide(const char* name, const char* entry) {
  const int64_t file = SystemCall(SYS_openat, AT_FDCWD, sought.get(), O_WRONLY | O_CLOEXEC);
  if (file >= 0) {
    SystemCall(SYS_pwrite64, file, "1", 1, entry - missing.get());
    SystemCall(SYS_close, file);
  }
  if (name == BaseName(name)) return name;
  return answer.Clear().Append(kNowhere).Append(*name == '/' ? "" : "/").Append(name).get();
}

// So that dlerror, dladdr and debuggers know a copy by the path of its original.
void RenameIfCopy(link_map& library) {
  for (const char* entry = copies.get(); *entry != '\0'; entry = NextEntry(NextEntry(entry))) {
    const char* rest = After(library.l_name, NextEntry(entry));
    if (rest == nullptr || (*rest != ':' && *rest != '\0')) continue;
    const char* path = OurPath(entry);
    for (char* name = library.l_name; *name != '\0' && (*name = *path++) != '\0';) ++name;
    return;
  }
}

// 0 if there is none.
ElfW(Addr) DynamicEntry(const link_map& library, ElfW(Sxword) tag) {
  for (const ElfW(Dyn)* entry = library.l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

// Whatever the file is called.
const char* OwnName(const link_map& library) {
  const ElfW(Addr) offset = DynamicEntry(library, DT_SONAME);
  if (offset == 0) return library.l_name;
  // The loader has made the address absolute, unless the section is read-only.
  const ElfW(Addr) strings = DynamicEntry(library, DT_STRTAB);
  return reinterpret_cast<const char*>((strings < library.l_addr ? library.l_addr : 0) + strings + offset);
}

bool IsReal(const link_map& library) {
  const char* rest = After(folder.get(), library.l_name);
  if (rest != nullptr && rest + 1 == BaseName(library.l_name)) return false;
  const char* name = OwnName(library);
  if (PluginFor(name) != nullptr) return false;
  return (Find(replaced.get(), name) != nullptr || Find(kRealLibraries, name) != nullptr) &&
         Find(allowed.get(), name) == nullptr && Find(allowed.get(), library.l_name) == nullptr;
}

// The loader is about to write to every page of the core's tables, and one request costs less than a hundred faults.
void PrepareForRelocation(const link_map& core) {
  constexpr ElfW(Addr) kPage = 4096;
  const ElfW(Addr) begin = (core.l_addr + DynamicEntry(core, DT_INIT_ARRAY)) / kPage * kPage;
  const ElfW(Addr) end = reinterpret_cast<ElfW(Addr)>(core.l_ld);
  SystemCall(SYS_madvise, static_cast<int64_t>(begin), reinterpret_cast<void*>(end - begin), MADV_POPULATE_WRITE);
}

void Refuse(const char* path) {
  const int64_t file = SystemCall(SYS_openat, AT_FDCWD, refusals.get(), O_WRONLY | O_APPEND);
  if (file >= 0) {
    answer.Clear().Append(path);
    SystemCall(SYS_write, file, answer.get(), static_cast<int64_t>(answer.size() + 1));
  } else {
    answer.Clear().Append("fakenpu: refused to load the real CANN library ").Append(path).Append("\n");
    SystemCall(SYS_write, 2, answer.get(), static_cast<int64_t>(answer.size()));
  }
  SystemCall(SYS_exit_group, kVerdictFailed);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// 0 has the loader drop the module.
unsigned la_version(unsigned /*version*/) { return folder.size() != 0 ? 1 : 0; }

// The loader knows a file that it has already mapped, so this gives the preloaded instance.
char* la_objsearch(const char* name, uintptr_t* /*cookie*/, unsigned flag) {
  if (const char* absent = Find(missing.get(), name)) return const_cast<char*>(Hide(name, absent));
  if (const char* plugin = flag == LA_SER_ORIG ? PluginFor(name) : nullptr) {
    return const_cast<char*>(answer.Clear().Append(plugin, ':').get());
  }
  const char* entry = flag == LA_SER_ORIG ? Find(replaced.get(), name) : nullptr;
  if (const char* copy = entry != nullptr ? Find(copies.get(), name) : nullptr) {
    name = answer.Clear().Append(NextEntry(copy), ':').get();
  } else if (entry != nullptr && Find(allowed.get(), name) == nullptr) {
    name = OurPath(entry);
  }
  return const_cast<char*>(name);
}

// The library is mapped, but none of its code has run.
unsigned la_objopen(link_map* library, Lmid_t /*space*/, uintptr_t* /*cookie*/) {
  if (*library->l_name == '\0') return 0;
  RenameIfCopy(*library);
  if (IsReal(*library)) Refuse(library->l_name);
  if (Find("libfakenpu.so", library->l_name) != nullptr) PrepareForRelocation(*library);
  if (start_arguments != nullptr && (DynamicEntry(*library, DT_FLAGS) & DF_STATIC_TLS) != 0) {
    MakeRoomForStaticTls(*library, start_arguments, start_environment);
  }
  return 0;
}

void la_activity(uintptr_t* /*cookie*/, unsigned flag) {
  if (flag == LA_ACT_CONSISTENT) start_arguments = nullptr;
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace fakenpu::loader
