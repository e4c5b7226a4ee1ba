#include "harness/stub/elf_file.h"

#include <cstring>
#include <stdexcept>

#include "tools/importer/files.h"

namespace fakenpu::stub {
namespace {

constexpr Elf64_Versym kNotDefault = 0x8000;

bool IsLinkersOwn(const std::string& name) {
  return name == "_init" || name == "_fini" || name == "_edata" || name == "_end" || name == "__bss_start";
}

}  // namespace

ElfFile::ElfFile(std::string path) : path_(std::move(path)), bytes_(importer::ReadFile(path_)) {
  if (bytes_.compare(0, SELFMAG, ELFMAG) != 0 || header().e_ident[EI_CLASS] != ELFCLASS64) {
    throw std::runtime_error(path_ + " is not a 64-bit shared library");
  }
  if (header().e_shnum == 0) throw std::runtime_error(path_ + " has been stripped of its section headers");
}

template <typename T>
T* ElfFile::At(uint64_t offset, uint64_t count) const {
  if (offset > bytes_.size() || count > (bytes_.size() - offset) / sizeof(T) || offset % alignof(T) != 0) {
    throw std::runtime_error(path_ + " is damaged or cut short");
  }
  return reinterpret_cast<T*>(const_cast<char*>(bytes_.data()) + offset);
}

template <typename T>
std::vector<T*> ElfFile::Entries(const Elf64_Shdr* section) const {
  std::vector<T*> entries;
  for (size_t index = 0; section != nullptr && index < section->sh_size / sizeof(T); ++index) {
    entries.push_back(At<T>(section->sh_offset + index * sizeof(T)));
  }
  return entries;
}

const Elf64_Shdr& ElfFile::SectionAt(size_t index) const {
  return *At<Elf64_Shdr>(header().e_shoff + index * sizeof(Elf64_Shdr));
}

const Elf64_Shdr* ElfFile::Section(uint32_t type) const {
  for (size_t index = 0; index < header().e_shnum; ++index) {
    if (SectionAt(index).sh_type == type) return &SectionAt(index);
  }
  return nullptr;
}

const char* ElfFile::Text(size_t section, uint64_t offset) const {
  return At<char>(SectionAt(section).sh_offset + offset);
}

bool ElfFile::HasSection(const std::string& name) const {
  for (size_t index = 0; index < header().e_shnum; ++index) {
    if (Text(header().e_shstrndx, SectionAt(index).sh_name) == name) return true;
  }
  return false;
}

std::map<unsigned, std::string> ElfFile::VersionsByIndex() const {
  std::map<unsigned, std::string> versions;
  const Elf64_Shdr* section = Section(SHT_GNU_verdef);
  if (section == nullptr) return versions;
  for (uint64_t offset = section->sh_offset;;) {
    const auto& version = *At<Elf64_Verdef>(offset);
    if ((version.vd_flags & VER_FLG_BASE) == 0) {
      versions[version.vd_ndx] = Text(section->sh_link, At<Elf64_Verdaux>(offset + version.vd_aux)->vda_name);
    }
    if (version.vd_next == 0) return versions;
    offset += version.vd_next;
  }
}

std::vector<std::string> ElfFile::Versions() const {
  std::vector<std::string> names;
  for (const auto& [index, name] : VersionsByIndex()) names.push_back(name);
  return names;
}

std::map<std::string, Symbol> ElfFile::Exports() const {
  const Elf64_Shdr* table = Section(header().e_type == ET_REL ? SHT_SYMTAB : SHT_DYNSYM);
  const auto symbols = Entries<Elf64_Sym>(table);
  const auto version_of = Entries<Elf64_Versym>(Section(SHT_GNU_versym));
  auto versions = VersionsByIndex();
  std::map<std::string, Symbol> exports;
  for (size_t index = 0; index < symbols.size(); ++index) {
    const Elf64_Sym& symbol = *symbols[index];
    const Elf64_Versym version = index < version_of.size() ? *version_of[index] : 0;
    if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx == SHN_ABS || ELF64_ST_BIND(symbol.st_info) == STB_LOCAL ||
        (version & kNotDefault) != 0) {
      continue;
    }
    const std::string name = Text(table->sh_link, symbol.st_name);
    const unsigned char type = ELF64_ST_TYPE(symbol.st_info);
    if (!IsLinkersOwn(name))
      exports[name] = {type, symbol.st_size, versions[version], ELF64_ST_BIND(symbol.st_info) == STB_WEAK};
  }
  return exports;
}

std::string ElfFile::DynamicText(int64_t tag) const {
  const Elf64_Shdr* section = Section(SHT_DYNAMIC);
  for (const Elf64_Dyn* entry : Entries<Elf64_Dyn>(section)) {
    if (entry->d_tag == tag) return Text(section->sh_link, entry->d_un.d_val);
  }
  return "";
}

void ElfFile::DropDynamic(int64_t tag) {
  const auto entries = Entries<Elf64_Dyn>(Section(SHT_DYNAMIC));
  size_t kept = 0;
  for (const Elf64_Dyn* entry : entries) {
    if (entry->d_tag != tag) *entries[kept++] = *entry;
  }
  while (kept < entries.size()) *entries[kept++] = {};
}

void ElfFile::BindToItself(const std::set<std::string>& functions) {
  const Elf64_Shdr* table = Section(SHT_DYNSYM);
  for (Elf64_Sym* symbol : Entries<Elf64_Sym>(table)) {
    if (symbol->st_shndx == SHN_UNDEF || functions.count(Text(table->sh_link, symbol->st_name)) == 0) continue;
    symbol->st_other |= STV_PROTECTED;
  }
}

void ElfFile::HideFromLoader(const std::set<std::string>& symbols) {
  struct HashHeader {
    uint32_t buckets, first_symbol, filter_words, shift;
  };
  const Elf64_Shdr* section = Section(SHT_GNU_HASH);
  if (section == nullptr) throw std::runtime_error("the linker made no GNU hash table");
  const auto& head = *At<HashHeader>(section->sh_offset);
  const uint64_t hashes =
      section->sh_offset + sizeof head + head.filter_words * sizeof(uint64_t) + head.buckets * sizeof(uint32_t);
  const Elf64_Shdr* table = Section(SHT_DYNSYM);
  const auto entries = Entries<Elf64_Sym>(table);
  for (size_t index = head.first_symbol; index < entries.size(); ++index) {
    if (symbols.count(Text(table->sh_link, entries[index]->st_name)) == 0) continue;
    *At<uint32_t>(hashes + (index - head.first_symbol) * sizeof(uint32_t)) ^= ~1U;  // The low bit ends a chain.
  }
}

}  // namespace fakenpu::stub
