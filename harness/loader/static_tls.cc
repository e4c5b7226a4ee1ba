#include "harness/loader/static_tls.h"

#include <fcntl.h>

#include "harness/loader/freestanding.h"

namespace fakenpu::loader {
namespace {

constexpr const char* kTunables = "GLIBC_TUNABLES=";
constexpr const char* kRoomTunable = "glibc.rtld.optional_static_tls=";

// The loader always has this much, beyond what the tunable asks for.
constexpr size_t kSpareRoom = 1024;

size_t needed = 0;
Text tunables;
char program[PATH_MAX];

size_t TlsSize(const link_map& library) {
  const auto& header = *reinterpret_cast<const ElfW(Ehdr)*>(library.l_addr);
  const auto* segments = reinterpret_cast<const ElfW(Phdr)*>(library.l_addr + header.e_phoff);
  for (int index = 0; index < header.e_phnum; ++index) {
    if (segments[index].p_type == PT_TLS) return segments[index].p_memsz + segments[index].p_align;
  }
  return 0;
}

// The last setting counts.
size_t RoomAskedFor(const char* settings) {
  size_t room = 0;
  for (; settings != nullptr && *settings != '\0'; ++settings) {
    const char* digit = After(kRoomTunable, settings);
    if (digit == nullptr) continue;
    for (room = 0; *digit >= '0' && *digit <= '9'; ++digit) room = room * 10 + (*digit - '0');
  }
  return room;
}

// As by ldd. The loader has then taken its own arguments away, so the same start cannot be made again.
bool WasStartedThroughLoader(char** environment) {
  while (*environment != nullptr) ++environment;
  for (const auto* entry = reinterpret_cast<const ElfW(auxv_t)*>(environment + 1); entry->a_type != AT_NULL; ++entry) {
    if (entry->a_type == AT_BASE) return entry->a_un.a_val == 0;
  }
  return true;
}

}  // namespace

void MakeRoomForStaticTls(const link_map& library, char** arguments, char** environment) {
  needed += TlsSize(library);
  const char* settings = ValueOf("GLIBC_TUNABLES", environment);
  if (needed <= kSpareRoom + RoomAskedFor(settings) || WasStartedThroughLoader(environment)) return;
  tunables.Clear().Append(kTunables).Append(settings).Append(settings != nullptr ? ":" : "");
  tunables.Append(kRoomTunable).AppendNumber(needed + kSpareRoom);
  if (RoomAskedFor(tunables.get()) < needed) return;  // It was cut short, and we would start again for ever.

  size_t count = 0;
  while (environment[count] != nullptr) ++count;
  auto* changed = static_cast<const char**>(__builtin_alloca((count + 2) * sizeof(char*)));
  const char** end = changed;
  for (; *environment != nullptr; ++environment) {
    if (After(kTunables, *environment) == nullptr) *end++ = *environment;
  }
  *end++ = tunables.get();
  *end = nullptr;
  SystemCall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", reinterpret_cast<int64_t>(program), sizeof program - 1);
  SystemCall(SYS_execve, reinterpret_cast<int64_t>(program), arguments, reinterpret_cast<int64_t>(changed));
}

}  // namespace fakenpu::loader
