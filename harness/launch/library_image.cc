// A symbol is hidden by pointing its name at a page of its own in a hole at the end of the copy, where it reads as "".
// The loader reads a name only when its hash is the one sought, and reading a hole in a memory file fills it. So the
// copy also tells which symbols were looked up, which the loader tells no audit module when it fails.
#include "harness/launch/library_image.h"

#include <link.h>

#include <algorithm>
#include <stdexcept>

#include "harness/launch/files.h"
#include "harness/launch/memory_file.h"
#include "stubs/core/mapping.h"

namespace fakenpu::harness {
namespace {

template <typename T>
struct Entries {
  T* first;
  T* last;
  const char* names;
  size_t names_address;

  T* begin() const { return first; }
  T* end() const { return last; }
};

}  // namespace

template <typename T>
T* LibraryImage::Array(size_t offset, size_t count) const {
  if (offset > bytes_.size() || count > (bytes_.size() - offset) / sizeof(T)) {
    throw std::runtime_error(path_ + " is damaged; install the toolkit again");
  }
  return reinterpret_cast<T*>(const_cast<char*>(bytes_.data()) + offset);
}

template <typename T>
auto LibraryImage::Section(uint32_t type) const {
  const auto& header = *Array<ElfW(Ehdr)>(0, 1);
  const auto* sections = Array<ElfW(Shdr)>(header.e_shoff, header.e_shnum);
  for (const auto* section = sections; section != sections + header.e_shnum; ++section) {
    if (section->sh_type != type || section->sh_link >= header.e_shnum) continue;
    const size_t count = section->sh_size / sizeof(T);
    T* first = Array<T>(section->sh_offset, count);
    const auto& names = sections[section->sh_link];
    return Entries<T>{first, first + count, Array<char>(names.sh_offset, names.sh_size), names.sh_addr};
  }
  throw std::runtime_error(path_ + " has lost its section headers; install the toolkit again");
}

LibraryImage::LibraryImage(std::string path)
    : path_(std::move(path)), bytes_(ReadWholeFile(path_)), size_(bytes_.size()) {}

std::vector<std::string> LibraryImage::Needs() const {
  std::vector<std::string> needs;
  const auto dynamic = Section<ElfW(Dyn)>(SHT_DYNAMIC);
  for (const auto& entry : dynamic) {
    if (entry.d_tag == DT_NEEDED) needs.emplace_back(dynamic.names + entry.d_un.d_val);
  }
  return needs;
}

void LibraryImage::DropNeed(std::string_view library) {
  const auto dynamic = Section<ElfW(Dyn)>(SHT_DYNAMIC);
  const auto names_it = [&](const ElfW(Dyn) & entry) {
    return entry.d_tag == DT_NEEDED && dynamic.names + entry.d_un.d_val == library;
  };
  std::fill(std::remove_if(dynamic.begin(), dynamic.end(), names_it), dynamic.end(), ElfW(Dyn){});
}

std::vector<LibraryImage::Hidden> LibraryImage::Hide(const std::function<bool(std::string_view)>& chosen) {
  const size_t page = getpagesize();
  const auto& header = *Array<ElfW(Ehdr)>(0, 1);
  auto* segments = Array<ElfW(Phdr)>(header.e_phoff, header.e_phnum);
  // The hole is mapped by the entry of a note that follows the loaded segments. The loader can do without it.
  ElfW(Phdr)* spare = nullptr;
  size_t address = 0;
  for (auto* segment = segments; segment != segments + header.e_phnum; ++segment) {
    if (segment->p_type == PT_NOTE) spare = segment;
    if (segment->p_type != PT_LOAD) continue;
    address = RoundUp(segment->p_vaddr + segment->p_memsz, page);
    spare = nullptr;
  }

  const size_t offset = RoundUp(bytes_.size(), page);
  const auto symbols = Section<ElfW(Sym)>(SHT_DYNSYM);
  std::vector<Hidden> hidden;
  for (auto& symbol : symbols) {
    if (symbol.st_shndx == SHN_UNDEF || !chosen(symbols.names + symbol.st_name)) continue;
    const size_t place = hidden.size() * page;
    hidden.push_back({symbols.names + symbol.st_name, offset + place});
    symbol.st_name = address + place - symbols.names_address;
  }
  if (hidden.empty()) return hidden;
  if (spare == nullptr) throw std::runtime_error(path_ + " has lost its build id; install the toolkit again");
  const size_t size = hidden.size() * page;
  *spare = {PT_LOAD, PF_R, offset, address, address, size, size, page};
  size_ = offset + size;
  return hidden;
}

Descriptor LibraryImage::WriteCopy() const {
  Descriptor copy = MemoryFile(path_.substr(path_.rfind('/') + 1).c_str());
  CheckSystem(WriteAll(copy.get(), bytes_) ? ftruncate(copy.get(), static_cast<off_t>(size_)) : -1,
              "cannot copy " + path_);
  return copy;
}

bool WasLookedUp(const Descriptor& copy, size_t page) {
  return lseek(copy.get(), static_cast<off_t>(page), SEEK_DATA) == static_cast<off_t>(page);
}

}  // namespace fakenpu::harness
